package work

import (
	"math"
	"math/rand/v2"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
)

// CalmSpeed is the most that a scene's own velocities move a box in a frame, on each axis, in typical boxes.
const CalmSpeed = 0.05

// Motion moves some of a scene's boxes, and keeps their centres in its world.
type Motion[T broadside.Float, V broadside.Vec[T]] struct {
	IDs        []int32
	Boxes      []broadside.Box[T, V]
	Velocities []V

	from *scene.Workload[T, V]
	rand *rand.Rand
}

// NewMotion returns the calm motion of one box in every stride, from where w has them.
func NewMotion[T broadside.Float, V broadside.Vec[T]](w *scene.Workload[T, V], stride int) *Motion[T, V] {
	m := &Motion[T, V]{from: w, rand: rand.New(rand.NewPCG(1, 2))}
	for i := min(stride, len(w.Boxes)) - 1; i < len(w.Boxes); i += stride {
		m.IDs = append(m.IDs, int32(i))
		m.Boxes = append(m.Boxes, w.Boxes[i])
		m.Velocities = append(m.Velocities, w.Velocities[i])
	}
	return m
}

// Hasten scales a calm motion, so that speed takes the place of CalmSpeed. It returns m.
func (m *Motion[T, V]) Hasten(speed float64) *Motion[T, V] {
	for i := range m.Velocities {
		for k := range len(m.Velocities[i]) {
			m.Velocities[i][k] *= T(speed / CalmSpeed)
		}
	}
	return m
}

// Bounce advances one frame. A box keeps its course until it turns back at a wall of the world.
func (m *Motion[T, V]) Bounce() {
	world := m.from.World
	for i := range m.Boxes {
		b, v := &m.Boxes[i], &m.Velocities[i]
		for k := range len(b.Min) {
			centre := (b.Min[k] + b.Max[k]) / 2
			step := (*v)[k]
			if centre+step < world.Min[k] || centre+step > world.Max[k] {
				(*v)[k] = -step
				step = rebound(-step, world.Min[k]-centre, world.Max[k]-centre)
			}
			b.Min[k] += step
			b.Max[k] += step
		}
	}
}

// rebound shortens a step that would cross the opposite wall. The walls are relative to the box.
func rebound[T broadside.Float](step, low, high T) T {
	if math.IsInf(float64(low), 0) {
		return step // the centre of a half-endless box is outside every world
	}
	return min(max(step, low), high)
}

// Teleport sends every box away, as Send does.
func (m *Motion[T, V]) Teleport() {
	for i := range m.IDs {
		m.Send(i)
	}
}

// Send puts box i near where a random one began, which keeps the scene's distribution.
func (m *Motion[T, V]) Send(i int) {
	b := m.from.Boxes[m.IDs[i]]
	to := m.from.Boxes[m.rand.IntN(len(m.from.Boxes))]
	for k := range len(b.Min) {
		shift := (to.Min[k]+to.Max[k]-b.Min[k]-b.Max[k])/2 + T(m.from.Scale*(m.rand.Float64()-0.5))
		if math.Abs(float64(shift)) < math.Inf(1) { // an endless axis has no centre, and stays
			b.Min[k] += shift
			b.Max[k] += shift
		}
	}
	m.Boxes[i] = b
}

// Next bounces, and returns that as a frame's change.
func (m *Motion[T, V]) Next() Change[T, V] {
	m.Bounce()
	return Change[T, V]{IDs: m.IDs, Boxes: m.Boxes}
}
