package trees_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

func TestMapFollowsItsKeys(t *testing.T) {
	type vec = [2]float32
	const keys = 60
	g := kit.NewGen[float32, vec](1)
	eachIndex(t, g, func(s *session[float32, vec]) {
		t, m := s.t, must(trees.NewMap[string](s.index))
		require.Same(t, s.index, m.Index())
		ids := map[string]int32{}
		for range kit.Scale(600, 150) {
			key := fmt.Sprint("key", g.Intn(keys))
			if g.OneIn(keys) {
				key = "" // the zero key is a key
			}
			id, present := ids[key]
			switch item := (broadside.Item2[float32]{Box: s.box(), Category: g.Category()}); g.Intn(5) {
			case 0:
				require.Equal(t, present, m.Delete(key))
				if delete(ids, key); present {
					s.drop(id)
					_, ok := m.Key(id)
					require.False(t, ok)
				}
			case 1:
				_, err := m.Move(key, item.Box)
				if !present {
					require.ErrorIs(t, err, broadside.ErrNotFound)
					break
				}
				require.NoError(t, err)
				i, _ := s.find(id)
				s.items[i].Box = item.Box
			case 2:
				_, err := m.Set(key, g.BadBoxes()[0], item.Category)
				require.ErrorIs(t, err, broadside.ErrInvalid)
				_, err = m.Set(key, item.Box, 0)
				require.ErrorIs(t, err, broadside.ErrInvalid)
				if s.subject.bounded {
					_, err = m.Set(key, g.Cube(500, 501), item.Category)
					require.ErrorIs(t, err, broadside.ErrOutside)
				}
			default:
				item.ID = must(m.Set(key, item.Box, item.Category))
				_, taken := s.find(item.ID)
				require.True(t, present && item.ID == id || !present && !taken, "%q got id %d", key, item.ID)
				require.LessOrEqual(t, item.ID, int32(keys), "freed ids must be reused")
				ids[key] = item.ID
				s.put(item)
			}

			s.contents()
			require.Equal(t, len(ids), m.Len())
			id, ok := m.ID(key)
			require.Equal(t, slices.Contains(slices.Collect(maps.Keys(ids)), key), ok)
			if ok {
				back, _ := m.Key(id)
				require.Equal(t, key, back)
			}
			q := kit.Query(g.AnyShape(s.items))
			var found []int32
			for _, key := range kit.Appended(t, g.Spare(len(ids)), "filler", func(dst []string) []string { return m.AppendKeys(dst, q) }) {
				found = append(found, ids[key])
			}
			kit.Equal(t, s.index.AppendIDs(nil, q), found, "AppendKeys")
		}
		for _, id := range []int32{-1, 1 << 30} {
			_, ok := m.Key(id)
			require.False(t, ok)
		}
	})
}

func TestMap(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	var index trees.Index2[float32] = must(trees.NewBVH2[float32](trees.BVHOptions{Margin: 1}))
	m := must(trees.NewMap[string](index))

	first := must(m.Set("a", g.Cube(0, 1), 1))
	must(m.Set("b", g.Cube(0, 1), 1))
	require.False(t, must(m.Move("a", g.Cube(0.5, 1.5))))
	require.True(t, must(m.Move("a", g.Cube(5, 6))))
	require.True(t, m.Delete("a"))
	_, err := m.Set("refused", g.Cube(1, 0), 1)
	require.ErrorIs(t, err, broadside.ErrInvalid)
	require.Equal(t, first, must(m.Set("c", g.Cube(0, 1), 1)), "a refused Set must not use up the freed id")

	_, err = trees.NewMap[string](index)
	require.ErrorIs(t, err, broadside.ErrInvalid, "the index is not empty")
	_, err = trees.NewMap[string, float32, [2]float32](nil)
	require.ErrorIs(t, err, broadside.ErrInvalid)
}

func TestMapDoesNotAllocate(t *testing.T) {
	g := kit.NewGen[float32, [2]float32](1)
	m := must(trees.NewMap[string](index2(must(trees.NewBVH2[float32](trees.BVHOptions{Margin: 1})))))
	must(m.Set("b", g.Cube(0, 1), 1))
	must(m.Set("c", g.Cube(0, 1), 1))
	var keys []string
	kit.NoAllocs(t, "AppendKeys and Move", func() {
		keys = m.AppendKeys(keys[:0], broadside.Near2(g.At()))
		must(m.Move("b", kit.Shifted(g.Cube(0, 1), g.Vec(9))))
	})
	require.ElementsMatch(t, []string{"b", "c"}, keys)
}
