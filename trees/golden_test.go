package trees_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testkit"
	"github.com/broadside/broadside/trees"
)

// golden is the hash of the simulation below. It must be the same on every platform and back end.
// A change to how trees are built may change the order of results, and with it this value.
const golden = testkit.Digest(0xb03534e8fe3a3159)

// swarm is boxes that bounce within a Gen's span. It only adds, so every platform moves them alike.
type swarm[T broadside.Float, V broadside.Vec[T]] struct {
	ids        []int32
	boxes      []broadside.Box[T, V]
	velocities []V
	wall       T
}

func newSwarm[T broadside.Float, V broadside.Vec[T]](g *testkit.Gen[T, V], n int, speed T) *swarm[T, V] {
	w := &swarm[T, V]{ids: firstIDs(n), wall: T(g.Span)}
	for range n {
		w.boxes = append(w.boxes, testkit.Shifted(g.Cube(0, g.Between(0.5, 1.5)), g.Vec(w.wall)))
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
		*b, w.velocities[i] = testkit.Shifted(*b, v), v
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

func TestGolden(t *testing.T) {
	testkit.Backends(t, func(t *testing.T) {
		var hash testkit.Digest
		hash.Add(simulate(t, testkit.NewGen[float32, [2]float32](1)))
		hash.Add(simulate(t, testkit.NewGen[float32, [3]float32](2)))
		hash.Add(simulate(t, testkit.NewGen[float64, [2]float64](3)))
		hash.Add(simulate(t, testkit.NewGen[float64, [3]float64](4)))
		if hash != golden {
			t.Errorf("the hash is %#x, but golden is %#x", hash, golden)
		}
	})
}

func simulate[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *testkit.Gen[T, V]) uint64 {
	const bodies, frames = 200, 60
	w := newSwarm(g, bodies, 0.5)
	items := numbered(w.boxes)
	ground := g.Cube(-testkit.Inf[T](), testkit.Inf[T]())
	ground.Min[1], ground.Max[1] = -8, -7.5
	items = append(items, broadside.Item[T, V]{ID: 1 << 30, Box: ground, Category: 2})

	var indexes []trees.Index[T, V]
	for _, s := range slices.DeleteFunc(subjects[T, V](), func(s subject[T, V]) bool { return s.variant }) {
		index := must(s.create(arena(g)))
		require.NoError(t, index.Load(items))
		indexes = append(indexes, index)
	}
	p := must(trees.NewBroadphase[T, V](trees.BVHOptions{Margin: 0.1}))
	for _, item := range items {
		require.NoError(t, p.Add(item.ID, trees.Body[T, V]{Box: item.Box, Category: item.Category, Group: item.ID % 4, Static: item.ID >= bodies}))
	}

	for frame := range frames {
		w.advance()
		id, category := int32(g.Intn(bodies)), g.Category()
		for i, index := range indexes {
			g.Log.Add(w.update(t, index, frame%4 != 0))
			index.Remove(id)
			require.NoError(t, index.Insert(id, w.boxes[id], category))
			if frame%3 == 0 {
				g.Log.Add(uint64(fingerprint(*g, index)))
				g.Log.AddPairs(index.AppendPairsWith(nil, indexes[(i+frame)%(i+1)]))
			}
		}

		if frame%4 != 0 {
			require.NoError(t, p.MoveAll(w.ids, w.boxes))
		}
		for i := frame % 7; i < bodies; i += 7 {
			require.NoError(t, p.Move(w.ids[i], w.boxes[i], w.velocities[i]))
		}
		p.Remove(id)
		require.NoError(t, p.Add(id, trees.Body[T, V]{Box: w.boxes[id], Category: category, Ignore: 2}))
		began, ended := p.Step()
		g.Log.AddPairs(began)
		g.Log.AddPairs(ended)
		g.Log.Add(uint64(fingerprint(*g, p)))
		// Contacts steer the bodies, so that one wrong event changes all that follows.
		for _, pair := range began {
			if pair.B < bodies {
				w.velocities[pair.A], w.velocities[pair.B] = w.velocities[pair.B], w.velocities[pair.A]
			}
		}
	}
	return uint64(g.Log)
}
