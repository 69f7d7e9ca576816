package trees_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func TestRandomEdits(t *testing.T) {
	kit.Everywhere(t, randomEdits, randomEdits, randomEdits, randomEdits)
}

func randomEdits[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	eachIndex(t, g, func(s *session[T, V]) {
		for g.Style = range kit.Styles {
			s.crowd, s.sparse = [...]int{200, 400, 30, 80}[g.Style], g.Style >= kit.Lattice
			s.run(kit.Scale(32, 8))
		}
	})
}

// One item at a time, through every count at which a block or a cell splits or merges.
func TestGrowAndShrink(t *testing.T) {
	kit.Spaces(t, growAndShrink, growAndShrink, growAndShrink, growAndShrink)
}

func growAndShrink[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	eachIndex(t, g, func(s *session[T, V]) {
		n := kit.Scale(90, 30)
		for _, edit := range []func(int){s.insert, s.remove} {
			for range n {
				edit(1)
				s.contents()
				s.pairs()
			}
		}
		for size := range n {
			s.load(size)
			s.contents()
			s.pairs()
		}
	})
}

// state hashes all that can be seen of an index.
func (s *session[T, V]) state() kit.Digest {
	d := fingerprint(*kit.NewGen[T, V](7), s.index)
	for item := range s.index.Items() {
		d.Add(uint64(item.ID))
	}
	for node := range s.index.Nodes() {
		d.Add(uint64(node.Depth<<16 + node.Items))
		for a := range s.g.Dim() {
			d.Add(kit.Bits(node.Box.Min[a]))
			d.Add(kit.Bits(node.Box.Max[a]))
		}
	}
	return d
}

// Ids that an error message would not hold by chance.
const presentID, absentID = 4242, 7777

func requireRefused(t *testing.T, err, want error, id int32) {
	t.Helper()
	require.ErrorIs(t, err, want)
	require.ErrorContains(t, err, fmt.Sprint(id), "the error must name the item")
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	kit.Spaces(t, refused, refused, refused, refused)
}

func refused[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	type item = broadside.Item[T, V]
	eachIndex(t, g, func(s *session[T, V]) {
		t, index, good := s.t, s.index, g.Cube(0, 1)
		s.insert(60)
		s.put(item{ID: presentID, Box: good, Category: 1})
		require.NoError(t, index.Insert(presentID, good, 1))
		twin, before := s.fork(clone(index)), s.state()

		// In a batch the flaw comes last, after work that must be undone or never begun.
		var sound []item
		var ids []int32
		var boxes []broadside.Box[T, V]
		for i, old := range s.items {
			sound = append(sound, item{ID: int32(1000 + i), Box: s.box(), Category: 1})
			ids, boxes = append(ids, old.ID), append(boxes, s.box())
		}
		refuseItem := func(bad broadside.Item[T, V], want error) {
			requireRefused(t, index.Insert(bad.ID, bad.Box, bad.Category), want, bad.ID)
			for _, n := range []int{1, len(sound)} {
				requireRefused(t, index.InsertAll(append(sound[:n:n], bad)), want, bad.ID)
				requireRefused(t, index.Load(append(sound[:n:n], bad, bad)), want, bad.ID)
			}
		}
		refuseMove := func(id int32, b broadside.Box[T, V], want error) {
			moved, err := index.Update(id, b)
			requireRefused(t, err, want, id)
			require.False(t, moved)
			for _, n := range []int{1, len(ids) - 1} {
				requireRefused(t, index.UpdateAll(append(ids[:n:n], id), append(boxes[:n:n], b)), want, id)
			}
		}
		for _, b := range g.BadBoxes() {
			refuseItem(item{ID: absentID, Box: b, Category: 1}, broadside.ErrInvalid)
			refuseMove(presentID, b, broadside.ErrInvalid)
		}
		refuseItem(item{ID: absentID, Box: good}, broadside.ErrInvalid)
		refuseItem(item{ID: -absentID, Box: good, Category: 1}, broadside.ErrInvalid)
		refuseItem(item{ID: presentID, Box: good, Category: 1}, broadside.ErrExists)
		refuseMove(absentID, good, broadside.ErrNotFound)
		if s.subject.bounded {
			refuseItem(item{ID: absentID, Box: g.Cube(500, 501), Category: 1}, broadside.ErrOutside)
			refuseMove(presentID, g.Cube(500, 501), broadside.ErrOutside)
		}
		requireRefused(t, index.InsertAll(append(slices.Clip(sound), sound[5])), broadside.ErrExists, sound[5].ID)
		requireRefused(t, index.SetCategory(presentID, 0), broadside.ErrInvalid, presentID)
		requireRefused(t, index.SetCategory(absentID, 1), broadside.ErrNotFound, absentID)
		require.ErrorIs(t, index.UpdateAll(ids, boxes[1:]), broadside.ErrInvalid)
		require.ErrorIs(t, index.UpdateAll(nil, boxes), broadside.ErrInvalid)
		require.Error(t, index.UpdateAll([]int32{-1}, boxes[:1]))
		require.Error(t, index.SetCategory(math.MinInt32, 1))
		require.Equal(t, before, s.state())

		// Nor may anything hidden have changed, which would show later.
		*twin.g = *g
		for _, each := range []*session[T, V]{s, twin} {
			require.NoError(t, each.index.InsertAll(sound))
			for _, item := range sound {
				each.put(item)
			}
			each.run(5)
		}
		require.Equal(t, twin.g.Log, g.Log)
	})
}

func TestCopiesReplay(t *testing.T) {
	kit.Spaces(t, copiesReplay, copiesReplay, copiesReplay, copiesReplay)
}

func copiesReplay[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	eachIndex(t, g, func(s *session[T, V]) {
		// The target has had another world and other contents.
		target := newSession(s.t, g, s.subject, g.Cube(-40, 50))
		target.sparse = true
		target.insert(150)
		spare := target.index
		for round := range kit.Scale(4, 2) {
			s.sparse = round == 2
			for range 8 * round {
				s.edit()
			}
			copyFrom(spare, s.index)
			copyFrom(spare, spare)
			copies := []*session[T, V]{s.fork(clone(s.index)), s.fork(spare)}
			// The copies run last, so they would also show any memory shared with the original.
			s.run(8)
			for _, c := range copies {
				c.run(8)
				require.Equal(s.t, g.Log, c.g.Log, "round %d", round)
				require.Equal(s.t, s.state(), c.state(), "round %d", round)
			}
			s.contents()
		}
	})
}

func TestCopyFromTakesTheOptions(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	for _, from := range subjects[float32, [2]float32]() {
		for _, to := range subjectsOf[float32, [2]float32](from.typeName()) {
			s := newSession(t, g, from, arena(g))
			s.insert(100)
			target := must(to.create(arena(g)))
			copyFrom(target, s.index)
			twin := s.fork(target)
			s.run(kit.Scale(12, 4))
			twin.run(kit.Scale(12, 4))
			require.Equal(t, g.Log, twin.g.Log, "%s into %s", from.name, to.name)
		}
	}
}

func TestEditInsideACallback(t *testing.T) {
	kit.Everywhere(t, editInCallback, editInCallback, editInCallback, editInCallback)
}

// callbackVerbs returns, for each verb that calls back, a way to have it call f for every hit of q.
func callbackVerbs[T broadside.Float, V broadside.Vec[T]](s trees.Searcher[T, V], q broadside.Query[T, V]) map[string]func(f func(id int32)) {
	return map[string]func(func(int32)){
		"Each": func(f func(int32)) { s.Each(q, func(h broadside.Hit[T, V]) bool { f(h.ID); return true }) },
		"Hits": func(f func(int32)) {
			for h := range s.Hits(q) {
				f(h.ID)
			}
		},
		"Ordered": func(f func(int32)) {
			for h := range s.Ordered(q) {
				f(h.ID)
			}
		},
		"First": func(f func(int32)) {
			s.First(q, func(h broadside.Hit[T, V], _ T) (T, bool) { f(h.ID); return 0, false })
		},
		"FirstBatch": func(f func(int32)) {
			reject := func(_ int, h broadside.Hit[T, V], _ T) (T, bool) { f(h.ID); return 0, false }
			if err := s.FirstBatch(make([]broadside.Hit[T, V], 1), []broadside.Query[T, V]{q}, reject); err != nil {
				panic(err)
			}
		},
		"EachBatch": func(f func(int32)) {
			if err := s.EachBatch([]broadside.Query[T, V]{q}, func(_ int, h broadside.Hit[T, V]) bool { f(h.ID); return true }); err != nil {
				panic(err)
			}
		},
	}
}

// indexVerbs adds the loops that only an index has. Nodes gives 0 for an id.
func indexVerbs[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], q broadside.Query[T, V]) map[string]func(f func(id int32)) {
	verbs := callbackVerbs(index, q)
	verbs["Items"] = func(f func(int32)) {
		for item := range index.Items() {
			f(item.ID)
		}
	}
	verbs["Nodes"] = func(f func(int32)) {
		for range index.Nodes() {
			f(0)
		}
	}
	return verbs
}

// panicText returns what f panics with, or "".
func panicText(f func()) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = fmt.Sprint(r)
		}
	}()
	f()
	return ""
}

func editInCallback[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	u := g.Cube(0, 2)
	items := numbered(slices.Repeat([]broadside.Box[T, V]{u}, 20))
	eachIndex(t, g, func(s *session[T, V]) {
		unlocked(s.index, func(index trees.Index[T, V]) {
			other := clone(index)
			verbs := indexVerbs(index, broadside.InBox(u))
			edits := map[string]func(int32){
				"Remove":      func(id int32) { index.Remove(id) },
				"Insert":      func(id int32) { _ = index.Insert(id+100, u, 1) },
				"InsertAll":   func(id int32) { _ = index.InsertAll([]broadside.Item[T, V]{{ID: id + 100, Box: u, Category: 1}}) },
				"Update":      func(id int32) { _, _ = index.Update(id, g.Cube(5, 6)) },
				"UpdateAll":   func(id int32) { _ = index.UpdateAll([]int32{id}, []broadside.Box[T, V]{g.Cube(5, 6)}) },
				"SetCategory": func(id int32) { _ = index.SetCategory(id, 2) },
				"Load":        func(int32) { _ = index.Load(items[:3]) },
				"Rebuild":     func(int32) { index.Rebuild() },
				"Shrink":      func(int32) { index.Shrink() },
				"Optimize":    func(int32) { index.Optimize() },
				"Clear":       func(int32) { index.Clear() },
				"CopyFrom":    func(int32) { copyFrom(index, other) },
			}
			switch x := index.(type) {
			case *trees.BVH[T, V]:
				edits["Move"] = func(id int32) { _, _ = x.Move(id, g.Cube(5, 6), g.At(1)) }
				edits["Shift"] = func(int32) { _ = x.Shift(g.At(1)) }
			case *trees.Loose[T, V]:
				edits["Expand"] = func(int32) { _ = x.Expand(g.At(99)) }
			case *trees.Grid[T, V]:
				edits["InsertStatic"] = func(int32) { _ = x.InsertStatic(broadside.Item[T, V]{ID: 100, Box: u, Category: 1}) }
			}
			_, allowed := index.(*trees.RTree[T, V])
			for verb, visit := range verbs {
				for name, edit := range edits {
					require.NoError(s.t, index.Load(items))
					var usual, visits int
					visit(func(int32) { usual++ })
					text := panicText(func() { visit(func(id int32) { visits++; edit(id) }) })
					if allowed {
						require.Empty(s.t, text, "%s in %s", name, verb)
						require.Equal(s.t, usual, visits, "%s in %s", name, verb)
					} else {
						require.Contains(s.t, text, "callback", "%s in %s", name, verb)
						require.ElementsMatch(s.t, items, slices.Collect(index.Items()), "%s in %s", name, verb)
					}
					require.NoError(s.t, index.Validate())
				}
			}
		})
	})
}
