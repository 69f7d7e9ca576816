package kernels_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

// world draws boxes of the generator's style, scaled and then shifted.
type world[T broadside.Float, V broadside.Vec[T]] struct {
	*kit.Gen[T, V]
	scale, shift T
}

func (w world[T, V]) box() broadside.Box[T, V] {
	for {
		b := w.Box()
		for a := range w.Dim() {
			b.Min[a], b.Max[a] = T(b.Min[a]*w.scale)+w.shift, T(b.Max[a]*w.scale)+w.shift
		}
		if oracle.Storable(b) {
			return b
		}
	}
}

// grazer returns a box query with one face on a face of b, or just to either side of it.
func (w world[T, V]) grazer(b broadside.Box[T, V]) *oracle.Shape[T, V] {
	q, a, inf := b, w.Intn(w.Dim()), kit.Inf[T]()
	if w.OneIn(2) {
		q.Min[a], q.Max[a] = kit.Nudge(b.Max[a], [...]T{-inf, b.Max[a], inf}[w.Intn(3)]), inf
	} else {
		q.Min[a], q.Max[a] = -inf, kit.Nudge(b.Min[a], [...]T{-inf, b.Min[a], inf}[w.Intn(3)])
	}
	return &oracle.Shape[T, V]{Type: oracle.Box, Box: q}
}

// The world jumps between edits, so that codes are at times well chosen, and at times of no use.
func TestSketchedScansEqualBruteForce(t *testing.T) {
	kit.Everywhere(t, sketched, sketched, sketched, sketched)
}

func sketched[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	var boxes soa.Boxes[T, V]
	var items []broadside.Item[T, V]
	for range kit.Scale(150, 20) {
		g.Style = kit.Style(g.Intn(int(kit.Styles)))
		w := world[T, V]{g, [...]T{1, 1, 1, 0x1p-135, 1e-9, 1e9, 0x1p123}[g.Intn(7)], [...]T{0, 0, 1e4, -1e9}[g.Intn(4)]}
		switch g.Intn(5) {
		case 0, 1:
			boxes.Reset()
			items = nil
		case 2:
			boxes = *kit.NewColumns(items).Wrap(t)
			boxes.Grow(1 + g.Intn(3000))
		}
		for range g.Intn([...]int{600, 600, 5000}[g.Intn(3)]) {
			item := broadside.Item[T, V]{ID: int32(len(items)), Box: w.box(), Category: g.Category()}
			switch op := g.Intn(10); {
			case op < 6 || len(items) == 0:
				require.NoError(t, boxes.Append(item.Box, item.Category))
				items = append(items, item)
			case op < 9:
				item.ID = int32(g.Intn(len(items)))
				require.NoError(t, boxes.Set(int(item.ID), item.Box, item.Category))
				items[item.ID] = item
			default:
				i, last := g.Intn(len(items)), len(items)-1
				boxes.SwapRemove(i)
				items[last].ID = int32(i)
				items[i], items = items[last], items[:last]
			}
		}
		for range min(4, len(items)) {
			check(t, g, &boxes, items, g.Filter(&oracle.Shape[T, V]{Type: oracle.Box, Box: w.box()}, items))
			check(t, g, &boxes, items, w.grazer(items[g.Intn(len(items))].Box))
		}
	}
}

// A sketch that always ties gives right answers too. So this spoils the coordinates behind its back,
// and sees how often the answer changes.
func TestSketchDecidesMostScans(t *testing.T) {
	kit.Everywhere(t, decides, decides, decides, decides)
}

func decides[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const n, queries = 1024, 100
	g.Style, g.Span = kit.Smooth, 30
	plain := world[T, V]{g, 1, 0}
	scenes := map[string]func(i int) broadside.Box[T, V]{
		"plain": func(int) broadside.Box[T, V] { return plain.box() },
		"far":   func(int) broadside.Box[T, V] { return world[T, V]{g, 100, 1e6}.box() },
		"tiny":  func(int) broadside.Box[T, V] { return world[T, V]{g, 1e-9, 0}.box() },
		"sorted": func(i int) broadside.Box[T, V] {
			return kit.Shifted(plain.box(), g.At(T(i), 0, 0))
		},
		"pillars": func(int) broadside.Box[T, V] {
			b := plain.box()
			b.Min[1], b.Max[1] = -kit.Inf[T](), kit.Inf[T]()
			return b
		},
		"grounds": func(i int) broadside.Box[T, V] {
			if i < 2 {
				reach := [...]T{1e9, kit.Inf[T]()}[i]
				return g.Cube(-reach, reach)
			}
			return plain.box()
		},
	}
	for _, name := range slices.Sorted(maps.Keys(scenes)) {
		scene := scenes[name]
		for _, refill := range []string{"Append", "Set"} {
			var boxes soa.Boxes[T, V]
			for range n {
				require.NoError(t, boxes.Append(world[T, V]{g, 1e6, -1e9}.box(), 1))
			}
			if refill == "Append" {
				boxes.Reset()
				for i := range n {
					require.NoError(t, boxes.Append(scene(i), 1))
				}
			} else {
				for i := range 3 * n {
					require.NoError(t, boxes.Set(i%n, scene(i%n), 1))
				}
			}
			asked, want := make([]broadside.Query[T, V], queries), make([]int, queries)
			for i := range asked {
				asked[i] = broadside.InBox(scene(2 + g.Intn(n-2)))
				want[i] = kernels.Count(&boxes, asked[i])
			}
			for row, column := range unwrap.Boxes(&boxes).Rows[:2*g.Dim()] {
				for i := range column {
					column[i] = T(math.Inf(row/g.Dim()*2 - 1)) // matches every query
				}
			}
			decided := 0
			for i, q := range asked {
				// The scalar back end reads the coordinates of any eight boxes that hold a match.
				if got := kernels.Count(&boxes, q); got == want[i] || kernels.Active() == kernels.Scalar && got <= 8*want[i] {
					decided++
				}
			}
			assert.GreaterOrEqual(t, decided, queries*2/3, "%s, by %s", name, refill)
		}
	}
}

// Copies share columns and codes until one of them grows, and each may have another length.
func TestScansOfCopiesAgreeWithAt(t *testing.T) {
	kit.Backends(t, func(t *testing.T) {
		g := kit.NewGen[float32, [2]float32](1)
		g.Style = kit.Smooth
		copies := []*soa.Boxes2[float32]{{}}
		for round := range 60 {
			boxes := copies[g.Intn(len(copies))]
			if round%3 == 1 {
				boxes = byAssignment(boxes)
				copies = append(copies, boxes)
			}
			if round%2 == 1 {
				boxes.Reset()
			}
			w := world[float32, [2]float32]{g, 1, float32(1000 * g.Intn(5))}
			for range [...]int{1000, 200, 7, 130}[round%4] {
				require.NoError(t, boxes.Append(w.box(), 1))
			}
			for _, c := range copies {
				around, _ := c.At(g.Intn(c.Len()))
				around = around.Expand(5)
				var want []int32
				for i := range c.Len() {
					if b, _ := c.At(i); b.Overlaps(around) {
						want = append(want, int32(i))
					}
				}
				kit.Equal(t, want, kernels.AppendIDs(nil, c, broadside.InBox(around)), "round %d", round)
			}
		}
	})
}

// byAssignment makes the copy that go vet warns of.
func byAssignment[X any](x *X) *X {
	copied := *x
	return &copied
}
