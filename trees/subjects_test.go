package trees_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
	"github.com/broadside/broadside/trees"
)

// subject is a kind of index under test. To put a new index through every shared test, list it in
// subjects, and in clone and copyFrom.
type subject[T broadside.Float, V broadside.Vec[T]] struct {
	name    string
	variant bool // only other options for a kind listed already; left out under -short
	bounded bool // refuses boxes outside its world
	create  func(world broadside.Box[T, V]) (trees.Index[T, V], error)
}

// typeName returns the name of the subject's type.
func (s subject[T, V]) typeName() string {
	typ, _, _ := strings.Cut(s.name, "-")
	return typ
}

func subjects[T broadside.Float, V broadside.Vec[T]]() []subject[T, V] {
	type box = broadside.Box[T, V]
	type index = trees.Index[T, V]
	return []subject[T, V]{
		{name: "BVH", create: func(box) (index, error) { return trees.NewBVH[T, V](trees.BVHOptions{}) }},
		{name: "BVH-margin", create: func(box) (index, error) { return trees.NewBVH[T, V](trees.BVHOptions{Margin: 0.3}) }},
		{name: "BVH-options", variant: true, create: func(box) (index, error) {
			return trees.NewBVH[T, V](trees.BVHOptions{Margin: 0.1, Stretch: 2, Capacity: 100, Workers: 3})
		}},
		{name: "BVH-zero", variant: true, create: func(box) (index, error) { return new(trees.BVH[T, V]), nil }},
		{name: "Loose", bounded: true, create: func(w broadside.Box[T, V]) (index, error) { return newLoose(w, trees.LooseOptions{}) }},
		{name: "Loose-deep", bounded: true, variant: true, create: func(w broadside.Box[T, V]) (index, error) {
			return newLoose(w, trees.LooseOptions{MaxDepth: 12, MaxItems: 2, Looseness: 1, Capacity: 100})
		}},
		{name: "Grid", create: func(w broadside.Box[T, V]) (index, error) { return trees.NewGrid(w, trees.GridOptions{}) }},
		{name: "Grid-coarse", variant: true, create: func(w broadside.Box[T, V]) (index, error) {
			longest := 0.0
			for a := range len(w.Min) {
				w.Max[a] = T(w.Min[a]*0.25) + T(w.Max[a]*0.75) // leaves some items outside
				longest = max(longest, float64(w.Max[a])-float64(w.Min[a]))
			}
			return trees.NewGrid(w, trees.GridOptions{CellSize: longest / 4.5, Capacity: 100})
		}},
		{name: "RTree", create: func(box) (index, error) { return trees.NewRTree[T, V](trees.RTreeOptions{}) }},
		{name: "RTree-margin", variant: true, create: func(box) (index, error) {
			return trees.NewRTree[T, V](trees.RTreeOptions{Margin: 0.3, Capacity: 100})
		}},
		{name: "Locked", create: func(box) (index, error) { return trees.NewLocked[T, V](new(trees.BVH[T, V])), nil }},
	}
}

// subjectsOf returns the subjects of one kind, and subjectsBut the others.
func subjectsOf[T broadside.Float, V broadside.Vec[T]](typ string) []subject[T, V] {
	return slices.DeleteFunc(subjects[T, V](), func(s subject[T, V]) bool { return s.typeName() != typ })
}

func subjectsBut[T broadside.Float, V broadside.Vec[T]](typ string) []subject[T, V] {
	return slices.DeleteFunc(subjects[T, V](), func(s subject[T, V]) bool { return s.typeName() == typ })
}

// newLoose is NewQuadtree or NewOctree, as V demands.
func newLoose[T broadside.Float, V broadside.Vec[T]](world broadside.Box[T, V], o trees.LooseOptions) (*trees.Loose[T, V], error) {
	if flat, ok := any(world).(broadside.Box2[T]); ok {
		tree, err := trees.NewQuadtree(flat, o)
		return any(tree).(*trees.Loose[T, V]), err
	}
	tree, err := trees.NewOctree(any(world).(broadside.Box3[T]), o)
	return any(tree).(*trees.Loose[T, V]), err
}

func clone[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V]) trees.Index[T, V] {
	switch x := index.(type) {
	case *trees.BVH[T, V]:
		return x.Clone()
	case *trees.Loose[T, V]:
		return x.Clone()
	case *trees.Grid[T, V]:
		return x.Clone()
	case *trees.RTree[T, V]:
		return x.Clone()
	}
	return index.(*trees.Locked[T, V]).Clone()
}

func copyFrom[T broadside.Float, V broadside.Vec[T]](dst, src trees.Index[T, V]) {
	switch x := dst.(type) {
	case *trees.BVH[T, V]:
		x.CopyFrom(src.(*trees.BVH[T, V]))
	case *trees.Loose[T, V]:
		x.CopyFrom(src.(*trees.Loose[T, V]))
	case *trees.Grid[T, V]:
		x.CopyFrom(src.(*trees.Grid[T, V]))
	case *trees.RTree[T, V]:
		x.CopyFrom(src.(*trees.RTree[T, V]))
	default:
		x.(*trees.Locked[T, V]).CopyFrom(src.(*trees.Locked[T, V]))
	}
}

func sameType[T broadside.Float, V broadside.Vec[T]](a, b trees.Index[T, V]) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b)
}

// unlocked calls f with index, or with what it wraps if it is a Locked, whose lock is not re-entrant.
func unlocked[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], f func(trees.Index[T, V])) {
	if l, ok := index.(*trees.Locked[T, V]); ok {
		l.Write(f)
		return
	}
	f(index)
}

// must unwraps the result of a call that cannot fail unless the library is wrong.
func must[R any](result R, err error) R {
	if err != nil {
		panic(err)
	}
	return result
}

// admits reports whether the subject is sure to accept b.
func (s subject[T, V]) admits(world, b broadside.Box[T, V]) bool {
	for a := range len(b.Min) {
		lo, hi := float64(world.Min[a]), float64(world.Max[a])
		rim := (hi - lo) / 128
		// The centre of an axis that is endless both ways is NaN here, and counts as inside.
		if centre := float64(b.Min[a]/2) + float64(b.Max[a]/2); s.bounded && (centre < lo+rim || centre > hi-rim) {
			return false
		}
	}
	return true
}

// arena is a world for the ordinary boxes of g.
func arena[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V]) broadside.Box[T, V] {
	return g.Cube(-T(g.Span+4), T(g.Span+4))
}

// around is a world for finite items.
func around[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) broadside.Box[T, V] {
	w, _ := oracle.Bounds(items)
	for a := range len(w.Min) {
		pad := T(math.Max(1, float64(w.Max[a]-w.Min[a])/8))
		w.Min[a], w.Max[a] = w.Min[a]-pad, w.Max[a]+pad
	}
	return w
}

// eachSubject runs body as a subtest for each subject, with the same inputs for all. To save time,
// variants are left out if there will be more than a few hundred items.
func eachSubject[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], items int, body func(*testing.T, subject[T, V])) {
	eachOf(t, g, subjects[T, V](), items, body)
}

// eachOf is eachSubject for some subjects.
func eachOf[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], some []subject[T, V], items int, body func(*testing.T, subject[T, V])) {
	require.NotEmpty(t, some)
	start := *g
	for _, s := range some {
		if !s.variant || !testing.Short() && items < 300 {
			start.Log = g.Log
			*g = start
			t.Run(s.name, func(t *testing.T) { body(t, s) })
		}
	}
}

// eachIndex runs body with a new, empty index of each subject.
func eachIndex[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], body func(*session[T, V])) {
	eachSubject(t, g, 0, func(t *testing.T, s subject[T, V]) { body(newSession(t, g, s, arena(g))) })
}

// eachSearcher runs body with each kind of Searcher, holding those of items that it admits.
// The items must be in order of id. Most are loaded in bulk, and the last few inserted one by one.
func eachSearcher[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V], world broadside.Box[T, V], items []broadside.Item[T, V], body func(checker[T, V])) {
	eachSubject(t, g, len(items), func(t *testing.T, s subject[T, V]) {
		held := slices.DeleteFunc(slices.Clone(items), func(item broadside.Item[T, V]) bool { return !s.admits(world, item.Box) })
		index, bulk := must(s.create(world)), len(held)*7/8
		require.NoError(t, index.Load(held[:bulk]))
		if len(held)%2 == len(s.name)%2 { // about half of the subjects
			index.Optimize()
		}
		for _, item := range held[bulk:] {
			require.NoError(t, index.Insert(item.ID, item.Box, item.Category))
		}
		require.NoError(t, index.Validate())
		body(checker[T, V]{t, g, index, held})
	})
	start := *g
	t.Run("Snapshot", func(t *testing.T) {
		tree := must(trees.NewRTree[T, V](trees.RTreeOptions{}))
		require.NoError(t, tree.InsertAll(items))
		snapshot := tree.Snapshot()
		tree.Clear()
		body(checker[T, V]{t, g, snapshot, items})
	})
	start.Log = g.Log
	*g = start
	t.Run("Broadphase", func(t *testing.T) {
		p := must(trees.NewBroadphase[T, V](trees.BVHOptions{Margin: 0.2}))
		for i, item := range items {
			// Filters apply to pairs, and to no other query.
			body := trees.Body[T, V]{Box: item.Box, Category: item.Category, Ignore: uint32(i % 4), Group: int32(i % 2), Static: i%3 == 1}
			require.NoError(t, p.Add(item.ID, body))
		}
		body(checker[T, V]{t, g, p, items})
	})
}
