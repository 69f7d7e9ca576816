package kernels_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

// answer is what the four scans give.
type answer[T broadside.Float] struct {
	ids       []int32
	bits      []uint64
	distances []T
	count     int
}

// expected returns the answer over n boxes that has these hits.
func expected[T broadside.Float, V broadside.Vec[T]](n int, hits []broadside.Hit[T, V]) answer[T] {
	want := answer[T]{oracle.IDs(hits), make([]uint64, (n+63)/64), make([]T, n), len(hits)}
	for i := range want.distances {
		want.distances[i] = -1
	}
	for _, h := range hits {
		want.bits[h.ID/64] |= 1 << (h.ID % 64)
		want.distances[h.ID] = oracle.Distance(h)
	}
	return want
}

// scan runs all four scans, into slices with all sorts of room.
func scan[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], boxes *soa.Boxes[T, V], q broadside.Query[T, V]) answer[T] {
	count, n := kernels.Count(boxes, q), boxes.Len()
	return answer[T]{
		kit.Appended(t, g.Spare(count), -7, func(dst []int32) []int32 { return kernels.AppendIDs(dst, boxes, q) }),
		kit.Appended(t, g.Spare((n+63)/64), 0xa5a5a5a5a5a5a5a5, func(dst []uint64) []uint64 { return kernels.AppendBits(dst, boxes, q) }),
		kit.Appended(t, g.Spare(n), -7, func(dst []T) []T { return kernels.AppendDistances(dst, boxes, q) }),
		count,
	}
}

func requireAnswer[T broadside.Float](t *testing.T, want, got answer[T], query any) {
	t.Helper()
	const format = "%s on %v, %d boxes, %v"
	backend, n := kernels.Active(), len(want.distances)
	kit.Equal(t, want.ids, got.ids, format, "AppendIDs", backend, n, query)
	kit.Equal(t, want.bits, got.bits, format, "AppendBits", backend, n, query)
	kit.Equal(t, want.distances, got.distances, format, "AppendDistances", backend, n, query)
	require.Equal(t, want.count, got.count, format, "Count", backend, n, query)
	for i, d := range got.distances {
		if kit.Bits(d) != kit.Bits(want.distances[i]) {
			require.FailNowf(t, "zero has the wrong sign", format, "AppendDistances", backend, n, query)
		}
	}
}

func check[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], boxes *soa.Boxes[T, V], items []broadside.Item[T, V], s *oracle.Shape[T, V]) {
	t.Helper()
	requireAnswer(t, expected(len(items), s.Hits(items)), scan(t, g, boxes, kit.Query(s)), s)
}

// misaligned wraps items in columns that each start at another offset, amid boxes that would match.
func misaligned[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], items []broadside.Item[T, V], categories bool) *soa.Boxes[T, V] {
	n := len(items)
	masks := make([]uint32, n+16)
	for i := range masks {
		masks[i] = broadside.All
	}
	c := kit.PlaceColumns(items, func() []T { return make([]T, n+16)[g.Intn(8):][:n] }, masks[g.Intn(8):][:n])
	if !categories {
		c.Categories = nil
		for i := range items {
			items[i].Category = broadside.All
		}
	}
	return c.Wrap(t)
}

func TestScansEqualBruteForce(t *testing.T) { kit.Everywhere(t, scans, scans, scans, scans) }

func scans[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	g.Span = 3
	lengths := []int{127, 128, 129, 255, 256, 257, 1023, 1024, 1025}
	for n := range 74 {
		lengths = append(lengths, n)
	}
	for _, n := range lengths {
		for range kit.Scale(8, 1) {
			g.Style = kit.Style(g.Intn(int(kit.Styles)))
			items := g.Items(n)
			boxes := misaligned(t, g, items, !g.OneIn(3))
			for typ := range oracle.Types {
				check(t, g, boxes, items, g.Filter(g.Shape(typ), items))
			}
		}
	}
}

// A long scan is cut into many calls, and nothing may be lost or doubled at the cuts.
func TestLongScans(t *testing.T) { kit.Everywhere(t, longScans, longScans, longScans, longScans) }

func longScans[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := g.Items(kit.Scale(70_003, 9_001))
	boxes := misaligned(t, g, items, true)
	for typ, all := range g.Everything() {
		all.HasExcept, all.Except = true, int32(len(items)-1-g.Intn(100))
		check(t, g, boxes, items, all)
		check(t, g, boxes, items, g.Filter(g.Shape(oracle.Type(typ)), items))
	}
}

// A scan skips the last axis of boxes that the others rule out, until that fails too often.
func TestSparseScans(t *testing.T) { kit.Everywhere(t, sparse, sparse, sparse, sparse) }

func sparse[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	shapes := []*oracle.Shape[T, V]{{Type: oracle.Box, Box: g.Cube(-1, 0)}, {Type: oracle.Sphere, Sphere: broadside.Sphere[T, V]{Radius: 1}}}
	for rarity := 2; rarity < 3000; rarity += rarity/kit.Scale(4, 1) + 1 {
		items := g.Items(1000 + g.Intn(1200))
		for i := range items {
			axis := g.Intn(2)
			items[i].Box = g.Cube(0, 1)
			if g.OneIn(rarity) {
				axis = g.Dim() - 1 + g.Intn(2)
			}
			if axis < g.Dim() {
				items[i].Box.Min[axis], items[i].Box.Max[axis] = 2, 3
			}
		}
		boxes := misaligned(t, g, items, g.OneIn(2))
		for _, s := range shapes {
			check(t, g, boxes, items, s)
			filtered := *s
			check(t, g, boxes, items, g.Filter(&filtered, items))
		}
	}
}

func TestFiltersInEveryLane(t *testing.T) { kit.Everywhere(t, filters, filters, filters, filters) }

func filters[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := g.Items(67)
	for i := range items {
		items[i].Box, items[i].Category = g.Cube(0, 2), 1<<(i%32)
	}
	items[40].Category = 0 // possible in wrapped columns, and shares a bit with no mask
	boxes := misaligned(t, g, items, true)
	for _, s := range g.Everything() {
		for i := range 70 {
			s.Hidden, s.HasExcept, s.Except = 0, true, int32(i-1)
			check(t, g, boxes, items, s)
			s.Hidden = ^(uint32(1) << (i % 33)) // the 33rd is the empty mask
			check(t, g, boxes, items, s)
		}
	}
}

func TestInvalidQueriesMatchNothing(t *testing.T) {
	kit.Everywhere(t, invalid, invalid, invalid, invalid)
}

func invalid[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := g.Items(70)
	items[3].Box = g.Cube(-kit.Inf[T](), kit.Inf[T]())
	boxes := misaligned(t, g, items, true)
	for _, bad := range g.BadQueries() {
		requireAnswer(t, expected[T, V](len(items), nil), scan(t, g, boxes, bad.Query), bad.Name)
	}
}

func TestGrazingRays(t *testing.T) { kit.Everywhere(t, grazing, grazing, grazing, grazing) }

func grazing[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	for _, scale := range g.WatertightScales() {
		items := g.ScaledItems(27, scale)
		boxes := misaligned(t, g, items, true)
		for i := range kit.Scale(400, 40) {
			check(t, g, boxes, items, g.Graze(items[i%len(items)].Box, scale))
		}
	}
}

func TestScansDoNotAllocate(t *testing.T) {
	kit.Everywhere(t, noAllocs, noAllocs, noAllocs, noAllocs)
}

func noAllocs[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	items := g.Items(kit.Scale(5003, 503))
	own := misaligned(t, g, items, true)
	own.Grow(1)
	for _, boxes := range []*soa.Boxes[T, V]{own, misaligned(t, g, items, true), misaligned(t, g, items, false)} {
		var a answer[T]
		for typ, all := range g.Everything() {
			for _, s := range []*oracle.Shape[T, V]{all, g.Shape(oracle.Type(typ))} {
				kit.NoAllocs(t, s.String(), func() {
					q := kit.Query(s).Except(3)
					a.ids = kernels.AppendIDs(a.ids[:0], boxes, q)
					a.bits = kernels.AppendBits(a.bits[:0], boxes, q)
					a.distances = kernels.AppendDistances(a.distances[:0], boxes, q)
					a.count = kernels.Count(boxes, q)
				})
			}
		}
	}
}
