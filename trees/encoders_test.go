package trees_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/soa"
	"github.com/broadside/broadside/trees"
)

// byValue returns what p points to, which an encoder then cannot take the address of.
func byValue(p any) any { return reflect.ValueOf(p).Elem().Interface() }

func TestJSONSavesEveryIndex(t *testing.T) {
	for _, s := range samples[float64, [3]float64](t) {
		for _, given := range []any{s, byValue(s)} {
			opened := zeroLike(s)
			require.NoError(t, json.Unmarshal(must(json.Marshal(given)), opened))
			for _, text := range []string{`{"broadside": "?"}`, `{"broadside": "AAAA"}`} {
				require.ErrorIs(t, json.Unmarshal([]byte(text), opened), broadside.ErrInvalid)
			}
			requireSaves(t, must(s.MarshalBinary()), opened)
		}
	}
}

func TestJSONKeepsTheFieldsBesideAnIndex(t *testing.T) {
	type level struct {
		trees.BVH2[float32]
		Name   string
		Unused trees.Broadphase2[float32]
	}
	saved, opened := &level{Name: "cave"}, new(level)
	require.NoError(t, saved.Insert(7, crowdWorld, 1))
	require.NoError(t, json.Unmarshal(must(json.Marshal(saved)), opened))
	require.Equal(t, "cave", opened.Name)
	require.Equal(t, []int32{7}, opened.AppendIDs(nil, broadside.InBox(crowdWorld)))
	require.NoError(t, json.Unmarshal([]byte(`{"Name": "hill", "Unused": {}}`), opened))
}

func TestJSONRefusesWhatItCannotSave(t *testing.T) {
	index := index2(new(trees.BVH2[float32]))
	for _, p := range []any{
		must(trees.NewMap[string](index)), trees.NewLocked(index), new(trees.Watch2[float32]), new(soa.Boxes2[float32]),
		new(trees.RTree2[float32]).Snapshot(), new(trees.Grid2[float32]),
	} {
		for _, given := range []any{p, byValue(p)} {
			_, err := json.Marshal(given)
			require.ErrorIs(t, err, broadside.ErrInvalid, "%T", given)
		}
	}
}

func TestGobSavesKeysWithPointers(t *testing.T) {
	type unit struct{ Number int }
	type squad struct{ Units [1]*unit }
	gobKeys(t, func(i int) *unit { return &unit{i} })
	gobKeys(t, func(i int) squad { return squad{[1]*unit{{i}}} })
}

// gobKeys saves a Map after each of its keys is deleted.
func gobKeys[K comparable](t *testing.T, newKey func(int) K) {
	m := must(trees.NewMap[K](index2(new(trees.BVH2[float32]))))
	for i := range 3 {
		must(m.Set(newKey(i+1), crowdWorld, 1))
	}
	for _, deleted := range []int32{0, 2, 1} {
		key, _ := m.Key(deleted)
		require.True(t, m.Delete(key))
		var file bytes.Buffer
		var keys trees.MapKeys[K]
		require.NoError(t, gob.NewEncoder(&file).Encode(m.Keys()))
		require.NoError(t, gob.NewDecoder(&file).Decode(&keys))
		opened := must(trees.OpenMap(m.Clone().Index(), keys))
		require.Equal(t, m.Keys(), opened.Keys())
		require.Equal(t, deleted, must(opened.Set(newKey(9), crowdWorld, 1)))
	}
}
