package kernels_test

import (
	"testing"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testkit"
	"github.com/broadside/broadside/kernels"
)

func beside[E any](t *testing.T, front bool, n int) []E {
	if front {
		return testkit.GuardedFront[E](t, n)
	}
	return testkit.Guarded[E](t, n)
}

func TestGuardPages(t *testing.T) { testkit.Everywhere(t, guarded, guarded, guarded, guarded) }

func guarded[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *testkit.Gen[T, V]) {
	lengths := []int{63, 64, 65, 1025}
	for n := range 34 {
		lengths = append(lengths, n)
	}
	for _, n := range lengths {
		items := g.Items(n)
		for i := range items {
			items[i].Box = g.Cube(0, 2)
		}
		for _, front := range []bool{false, true} {
			c := testkit.PlaceColumns(items, func() []T { return beside[T](t, front, n) }, beside[uint32](t, front, n))
			ids, bits, distances := beside[int32](t, front, n), beside[uint64](t, front, (n+63)/64), beside[T](t, front, n)
			for _, c.Categories = range [][]uint32{c.Categories, nil} {
				boxes := c.Wrap(t)
				for _, s := range g.Everything() {
					q := testkit.Query(s)
					kernels.AppendIDs(ids[:0], boxes, q)
					kernels.AppendBits(bits[:0], boxes, q)
					kernels.AppendDistances(distances[:0], boxes, q)
					// There is just enough room, so the answer must be in the guarded memory itself.
					requireAnswer(t, expected(n, s.Hits(items)), answer[T]{ids, bits, distances, kernels.Count(boxes, q)}, s)
					clear(ids)
					clear(bits)
					clear(distances)
				}
			}
		}
	}
}

func TestUnderTracerProfilerAndCollector(t *testing.T) {
	testkit.Observed(t, func() { testkit.Everywhere(t, observed, observed, observed, observed) })
}

func observed[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *testkit.Gen[T, V]) {
	items := g.Items(testkit.Scale(20_000, 2_000))
	boxes := misaligned(t, g, items, true)
	for _, s := range g.Everything() {
		want := expected(len(items), s.Hits(items))
		for range testkit.Scale(10, 2) {
			requireAnswer(t, want, scan(t, g, boxes, testkit.Query(s)), s)
		}
	}
}

func TestHugeScanBesideTheCollector(t *testing.T) {
	n := testkit.Scale(1<<22, 1<<18)
	zeros := make([]float32, n)
	boxes := (&testkit.Columns[float32, [2]float32]{Min: [][]float32{zeros, zeros}, Max: [][]float32{zeros, zeros}}).Wrap(t)
	want := make([]int32, n-1)
	for i := range want {
		want[i] = int32(i)
	}
	testkit.Observed(t, func() {
		testkit.Backends(t, func(t *testing.T) {
			q := broadside.Near2([2]float32{1, 1}).Except(int32(n - 1))
			testkit.Equal(t, want, kernels.AppendIDs(nil, boxes, q), "ids")
		})
	})
}
