package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func touch(a, b box) bool {
	return a.Min[0] <= b.Max[0] && b.Min[0] <= a.Max[0] && a.Min[1] <= b.Max[1] && b.Min[1] <= a.Max[1]
}

func TestEveryIndexShowsTheContactsAndHits(t *testing.T) {
	var w World
	for i, name := range Indexes {
		for _, shape := range Shapes {
			f, err := w.Advance(Settings{Bodies: 400 + i/2, Index: name, Shape: shape, Pointer: vec{100, 100}, Nodes: true})
			require.NoError(t, err)
			var contacts int
			var inBounds []box
			bounds := box{Min: f.Query.Min, Max: f.Query.Min}.Union(box{Min: f.Query.Max, Max: f.Query.Max})
			for id, b := range f.Bodies {
				for _, other := range f.Bodies[:id] {
					if touch(b, other) {
						contacts++
					}
				}
				if touch(b, bounds.Expand(0.01)) {
					inBounds = append(inBounds, b)
				}
			}
			require.Positive(t, contacts)
			assert.Len(t, f.Contacts, contacts, name)
			assert.NotEmpty(t, f.Leaves, name)
			assert.NotEmpty(t, f.Hits, "%s, %s", name, shape)
			assert.Subset(t, inBounds, f.Hits, "%s, %s", name, shape)
		}
	}
}

func TestBadSettingsAreRefusedAndLeaveTheWorldUsable(t *testing.T) {
	var w World
	for want, s := range map[string]Settings{
		"0 bodies":      {Index: "BVH", Shape: "box"},
		"unknown index": {Bodies: 20, Index: "heap", Shape: "box"},
		"unknown shape": {Bodies: 10, Index: "BVH", Shape: "cone"},
	} {
		_, err := w.Advance(s)
		require.ErrorContains(t, err, want)
		f, err := w.Advance(Settings{Bodies: 20, Index: "BVH", Shape: "nearest"})
		require.NoError(t, err)
		assert.Len(t, f.Hits, nearest)
		assert.Empty(t, f.Leaves)
	}
}
