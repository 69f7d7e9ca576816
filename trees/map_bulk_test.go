package trees_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

type (
	nameMap  = trees.Map2[string, float32]
	nameBox  = broadside.Box2[float32]
	nameItem = broadside.Item2[float32]
)

// randomEntries returns keys, some of them twice, with a box and a category for each.
func randomEntries(s *session[float32, [2]float32], n int) (keys []string, boxes []nameBox, categories []uint32) {
	for range n {
		keys = append(keys, fmt.Sprint("key", s.g.Intn(80)))
		boxes = append(boxes, s.box())
		categories = append(categories, s.g.Category())
	}
	return keys, boxes, categories
}

func TestMapBulkCallsEqualSingleOnes(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	eachIndex(t, g, func(s *session[float32, [2]float32]) {
		t := s.t
		bulk, single := must(trees.NewMap[string](s.index)), must(trees.NewMap[string](index2(new(trees.BVH2[float32]))))
		for round := range kit.Scale(30, 12) {
			keys, boxes, categories := randomEntries(s, g.Intn(40))
			require.NoError(t, bulk.SetAll(keys, boxes, categories))
			for i, key := range keys {
				must(single.Set(key, boxes[i], categories[i]))
			}
			require.Equal(t, maps.Collect(single.All()), maps.Collect(bulk.All()), "after SetAll")

			slices.Reverse(boxes)
			require.NoError(t, bulk.MoveAll(keys, boxes))
			for i, key := range keys {
				must(single.Move(key, boxes[i]))
			}
			for key, item := range bulk.All() {
				if item.ID%4 == int32(round%4) {
					require.True(t, bulk.Delete(key) && single.Delete(key))
				}
			}
			if round%10 == 9 {
				bulk.Clear()
				single = must(trees.NewMap[string](index2(new(trees.BVH2[float32]))))
			}
			s.items = nil
			for key, item := range bulk.All() {
				id, _ := bulk.ID(key)
				require.Equal(t, id, item.ID)
				s.items = append(s.items, item)
			}
			require.Len(t, s.items, bulk.Len())
			require.Equal(t, maps.Collect(single.All()), maps.Collect(bulk.All()))
			s.contents()
		}
	})
}

func TestRefusedMapBulkCallsChangeNothing(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	eachIndex(t, g, func(s *session[float32, [2]float32]) {
		t, m := s.t, must(trees.NewMap[string](s.index))
		require.NoError(t, m.SetAll(randomEntries(s, 30)))
		good := s.box()
		must(m.Set("old", good, 1))
		must(m.Set("last", good, 1))
		freed := must(m.Set("freed", good, 1))
		m.Delete("freed")
		asker := *g
		contents, order := maps.Collect(m.All()), fingerprint(asker, s.searcher)
		refused := func(err, want error, text string) {
			t.Helper()
			require.ErrorIs(t, err, want)
			require.ErrorContains(t, err, text)
		}
		keys, boxes := []string{"old", "new", "last"}, []nameBox{s.box(), good, good}
		refused(m.SetAll(keys, boxes[:2], []uint32{1, 1, 1}), broadside.ErrInvalid, "2 boxes")
		refused(m.SetAll(keys, boxes, nil), broadside.ErrInvalid, "0 categories")
		refused(m.SetAll(keys, boxes, []uint32{1, 1, 0}), broadside.ErrInvalid, "key last")
		refused(m.MoveAll(keys, boxes[:2]), broadside.ErrInvalid, "2 boxes")
		refused(m.MoveAll(keys, boxes), broadside.ErrNotFound, "key new")
		bad := map[error]nameBox{broadside.ErrInvalid: g.BadBoxes()[0]}
		if s.subject.bounded {
			bad[broadside.ErrOutside] = g.Cube(500, 501)
		}
		for want, box := range bad {
			boxes[2] = box
			refused(m.SetAll(keys, boxes, []uint32{1, 1, 1}), want, "key last")
			refused(m.MoveAll([]string{"old", "old", "last"}, boxes), want, "key last")
		}
		if typ := s.subject.typeName(); typ != "RTree" && typ != "Locked" {
			for range s.index.Items() {
				require.Panics(t, func() { _ = m.SetAll([]string{"a", "b"}, boxes[:2], []uint32{1, 1}) }, "inside a loop over the index")
				break
			}
		}
		require.Len(t, contents, m.Len())
		require.Equal(t, contents, maps.Collect(m.All()))
		require.Equal(t, order, fingerprint(asker, s.searcher))
		require.Equal(t, freed, must(m.Set("next", good, 1)))
	})
	floats := must(trees.NewMap[float64](index2(new(trees.BVH2[float32]))))
	require.ErrorIs(t, floats.SetAll([]float64{1, math.NaN()}, make([]nameBox, 2), []uint32{1, 1}), broadside.ErrInvalid)
	require.Zero(t, floats.Len())
}

func TestMapCloneKeepsItsKeys(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	eachIndex(t, g, func(s *session[float32, [2]float32]) {
		t, m := s.t, must(trees.NewMap[string](s.index))
		box := g.Cube(0, 1)
		require.NoError(t, m.SetAll([]string{"gone", "old"}, []nameBox{box, box}, []uint32{1, 2}))
		m.Delete("gone")
		saved := m.Clone()
		require.True(t, sameType(s.index, saved.Index()))
		m.Delete("old")
		require.EqualValues(t, 1, must(m.Set("new", box, 1)))
		require.Equal(t, []string{"old"}, saved.AppendKeys(nil, broadside.InBox(box)))

		must(saved.Set("other", box, 4))
		require.Equal(t, map[string]nameItem{"other": {Box: box, Category: 4}, "old": {ID: 1, Box: box, Category: 2}}, maps.Collect(saved.All()))
		require.Equal(t, []string{"new"}, m.AppendKeys(nil, broadside.InBox(box)))
	})
	require.Empty(t, maps.Collect(new(nameMap).All()))
	require.PanicsWithValue(t, "broadside: a zero Map has no index; make one with NewMap", func() { new(nameMap).Clone() })
}

func TestMapBulkCallsDoNotAllocate(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	m := must(trees.NewMap[string](index2(new(trees.BVH2[float32]))))
	keys, boxes, categories := []string{"a", "b", "a"}, []nameBox{g.Cube(0, 1), g.Cube(2, 3), g.Cube(4, 5)}, []uint32{1, 2, 4}
	visits := 0
	kit.NoAllocs(t, "Clear, SetAll, MoveAll and All", func() {
		m.Clear()
		must(0, m.SetAll(keys, boxes, categories))
		must(0, m.MoveAll(keys, boxes))
		for range m.All() {
			visits++
		}
	})
	require.Equal(t, 8*2, visits)
}
