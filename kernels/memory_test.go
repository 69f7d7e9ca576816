package kernels_test

import (
	"testing"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
)

func beside[E any](t *testing.T, front bool, n int) []E {
	if front {
		return kit.GuardedFront[E](t, n)
	}
	return kit.Guarded[E](t, n)
}

func TestGuardPages(t *testing.T) { kit.Everywhere(t, guarded, guarded, guarded, guarded) }

func guarded[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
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
			c := kit.PlaceColumns(items, func() []T { return beside[T](t, front, n) }, beside[uint32](t, front, n))
			ids, bits, distances := beside[int32](t, front, n), beside[uint64](t, front, (n+63)/64), beside[T](t, front, n)
			for _, c.Categories = range [][]uint32{c.Categories, nil} {
				boxes := c.Wrap(t)
				for _, s := range g.Everything() {
					q := kit.Query(s)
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
	kit.Observed(t, func() { kit.Everywhere(t, observed, observed, observed, observed) })
}

func observed[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := g.Items(kit.Scale(20_000, 2_000))
	boxes := misaligned(t, g, items, true)
	for _, s := range g.Everything() {
		want := expected(len(items), s.Hits(items))
		for range kit.Scale(10, 2) {
			requireAnswer(t, want, scan(t, g, boxes, kit.Query(s)), s)
		}
	}
}

func TestHugeScanBesideTheCollector(t *testing.T) {
	n := kit.Scale(1<<22, 1<<18)
	zeros := make([]float32, n)
	boxes := (&kit.Columns[float32, [2]float32]{Min: [][]float32{zeros, zeros}, Max: [][]float32{zeros, zeros}}).Wrap(t)
	want := make([]int32, n-1)
	for i := range want {
		want[i] = int32(i)
	}
	kit.Observed(t, func() {
		kit.Backends(t, func(t *testing.T) {
			q := broadside.Near2([2]float32{1, 1}).Except(int32(n - 1))
			kit.Equal(t, want, kernels.AppendIDs(nil, boxes, q), "ids")
		})
	})
}
