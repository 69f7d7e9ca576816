package work

import (
	"math"
	"math/rand/v2"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// Motion moves some of a workload's boxes, and keeps their centres in its world.
type Motion[T broadside.Float, V broadside.Vec[T]] struct {
	IDs        []int32
	Boxes      []broadside.Box[T, V]
	Velocities []V

	from *scene.Workload[T, V]
	rand *rand.Rand
}

// NewMotion returns the motion of one box in every stride, from where w has them.
func NewMotion[T broadside.Float, V broadside.Vec[T]](w *scene.Workload[T, V], stride int) *Motion[T, V] {
	m := &Motion[T, V]{from: w, rand: rand.New(rand.NewPCG(1, 2))}
	for i := min(stride, len(w.Boxes)) - 1; i < len(w.Boxes); i += stride {
		m.IDs = append(m.IDs, int32(i))
		m.Boxes = append(m.Boxes, w.Boxes[i])
		m.Velocities = append(m.Velocities, w.Velocities[i])
	}
	return m
}

// Bounce advances one frame. A box turns back at the world's walls.
func (m *Motion[T, V]) Bounce() {
	world := &m.from.World
	for i := range m.Boxes {
		b, v := &m.Boxes[i], &m.Velocities[i]
		for k := range len(b.Min) {
			if next := (b.Min[k]+b.Max[k])/2 + (*v)[k]; next < world.Min[k] || next > world.Max[k] {
				(*v)[k] = -(*v)[k]
			}
			b.Min[k] += (*v)[k]
			b.Max[k] += (*v)[k]
		}
	}
}

// Teleport sends each box near where a random one began, which keeps the scene's distribution.
func (m *Motion[T, V]) Teleport() {
	for i, id := range m.IDs {
		b, to := m.from.Boxes[id], m.from.Boxes[m.rand.IntN(len(m.from.Boxes))]
		for k := range len(b.Min) {
			shift := (to.Min[k]+to.Max[k]-b.Min[k]-b.Max[k])/2 + T(m.from.Scale*(m.rand.Float64()-0.5))
			if math.Abs(float64(shift)) < math.Inf(1) { // an endless axis has no centre, and stays
				b.Min[k] += shift
				b.Max[k] += shift
			}
		}
		m.Boxes[i] = b
	}
}

// InsertEach inserts items one by one.
func InsertEach[T broadside.Float, V broadside.Vec[T]](index trees.Index[T, V], items []broadside.Item[T, V]) error {
	for i := range items {
		if err := index.Insert(items[i].ID, items[i].Box, items[i].Category); err != nil {
			return err
		}
	}
	return nil
}
