package trees_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/trees"
)

// swarm is boxes that bounce within a Gen's span.
type swarm[T broadside.Float, V broadside.Vec[T]] struct {
	ids        []int32
	boxes      []broadside.Box[T, V]
	velocities []V
	wall       T
}

func newSwarm[T broadside.Float, V broadside.Vec[T]](g *kit.Gen[T, V], n int, speed T) *swarm[T, V] {
	w := &swarm[T, V]{ids: firstIDs(n), wall: T(g.Span)}
	for range n {
		w.boxes = append(w.boxes, kit.Shifted(g.Cube(0, g.Between(0.5, 1.5)), g.Vec(w.wall)))
		w.velocities = append(w.velocities, g.Vec(speed))
	}
	return w
}

func (w *swarm[T, V]) advance() {
	for i := range w.boxes {
		b, v := &w.boxes[i], w.velocities[i]
		for a := range len(v) {
			if b.Min[a] > w.wall && v[a] > 0 || b.Min[a] < -w.wall && v[a] < 0 {
				v[a] = -v[a]
			}
		}
		*b, w.velocities[i] = kit.Shifted(*b, v), v
	}
}

// update gives all boxes to index, in bulk or one by one, and returns how many single moves were real.
func (w *swarm[T, V]) update(t *testing.T, index trees.Index[T, V], bulk bool) (moved uint64) {
	if bulk {
		require.NoError(t, index.UpdateAll(w.ids, w.boxes))
		return 0
	}
	for i, id := range w.ids {
		if must(index.Update(id, w.boxes[i])) {
			moved++
		}
	}
	return moved
}
