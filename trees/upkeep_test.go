package trees_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
)

// The other suites mostly stay within one chunk. This one has several, which split and merge.
func TestIndexesOfSeveralChunks(t *testing.T) {
	t.Run("2D-float64", func(t *testing.T) { severalChunks(t, kit.NewGen[float64, [2]float64](1)) })
	t.Run("3D-float32", func(t *testing.T) { severalChunks(t, kit.NewGen[float32, [3]float32](1)) })
}

func severalChunks[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	const n = 7000
	eachSubject(t, g, n, func(t *testing.T, sub subject[T, V]) {
		s := newSession(t, g, sub, arena(g))
		check := func() {
			s.structure()
			for _, shape := range s.shapes(kit.Scale(4, 1)) {
				require.Len(t, shape.Hits(s.items), s.index.Count(kit.Query(shape)))
			}
		}
		s.load(n / 2)
		s.insert(n / 2)
		check()
		for round := range kit.Scale(6, 2) {
			ids, boxes := make([]int32, len(s.items)), make([]broadside.Box[T, V], len(s.items))
			for i := range s.items {
				item := &s.items[i]
				if i%40 == round {
					item.Box = s.box()
				} else {
					item.Box = s.nearby(item.Box)
				}
				ids[i], boxes[i] = item.ID, item.Box
			}
			require.NoError(t, s.index.UpdateAll(ids, boxes))
		}
		check()

		full := s.index.Stats().Bytes
		for _, item := range s.items[n/20:] {
			s.index.Remove(item.ID)
		}
		s.items = s.items[:n/20]
		check()
		s.index.Shrink()
		check()
		require.Less(t, s.index.Stats().Bytes, full/8)
		s.insert(n / 20)
		check()
	})
}
