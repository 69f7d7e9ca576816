package layout

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

type (
	vec2 = [2]float32
	vec3 = [3]float32
)

// inBothDimensions runs a test in float32, which is all that the policy needs.
func inBothDimensions(t *testing.T, flat, deep func(*testing.T)) {
	t.Run("2D", flat)
	t.Run("3D", deep)
}

// crowd is unit boxes that bounce in a cube, with about one neighbour each. Their ids are their positions.
type crowd[V broadside.Vec[float32]] struct {
	random     *rand.Rand
	side       float32
	ids        []int32
	boxes      []broadside.Box[float32, V]
	velocities []V
}

func newCrowd[V broadside.Vec[float32]](n int, speed float32) *crowd[V] {
	var v V
	c := &crowd[V]{random: rand.New(rand.NewPCG(1, 2)), side: 2 * float32(math.Pow(float64(n), 1/float64(len(v))))}
	for id := range int32(n) {
		for k := range len(v) {
			v[k] = speed * (2*c.random.Float32() - 1)
		}
		c.ids = append(c.ids, id)
		c.boxes = append(c.boxes, c.anywhere())
		c.velocities = append(c.velocities, v)
	}
	return c
}

func (c *crowd[V]) anywhere() (b broadside.Box[float32, V]) {
	for k := range len(b.Min) {
		b.Min[k] = c.side * c.random.Float32()
		b.Max[k] = b.Min[k] + 1
	}
	return b
}

func (c *crowd[V]) bounce() {
	for i := range c.boxes {
		b, v := &c.boxes[i], &c.velocities[i]
		for k := range len(b.Min) {
			if next := b.Min[k] + (*v)[k]; next < 0 || next > c.side {
				(*v)[k] = -(*v)[k]
			}
			b.Min[k] += (*v)[k]
			b.Max[k] += (*v)[k]
		}
	}
}

// mapped returns the boxes with each lowest corner's coordinates put through f.
func (c *crowd[V]) mapped(f func(float32) float32) []broadside.Box[float32, V] {
	boxes := make([]broadside.Box[float32, V], len(c.boxes))
	for i, b := range c.boxes {
		for k := range len(b.Min) {
			boxes[i].Min[k] = f(b.Min[k])
			boxes[i].Max[k] = boxes[i].Min[k] + 1
		}
	}
	return boxes
}

func numbered[V broadside.Vec[float32]](boxes []broadside.Box[float32, V]) []broadside.Item[float32, V] {
	items := make([]broadside.Item[float32, V], len(boxes))
	for i, b := range boxes {
		items[i] = broadside.Item[float32, V]{ID: int32(i), Box: b, Category: 1}
	}
	return items
}

// surveyed returns the arguments of a Load.
func surveyed[V broadside.Vec[float32]](boxes []broadside.Box[float32, V]) ([]broadside.Item[float32, V], forest.Greatest[float32]) {
	items := numbered(boxes)
	longest, _ := forest.Gauge(items)
	return items, forest.Greatest[float32]{ID: int32(len(items) - 1), Side: longest}
}

// treeRig is the layout of a BVH.
type treeRig[V broadside.Vec[float32]] struct {
	*Layout[float32, V]
	tree *Tree[float32, V]
}

func emptyTree[V broadside.Vec[float32]](capacity int) treeRig[V] {
	l := New(forest.New[float32, V](1))
	return treeRig[V]{l, NewTree(l, capacity)}
}

func loadedTree[V broadside.Vec[float32]](boxes []broadside.Box[float32, V]) treeRig[V] {
	tree := emptyTree[V](0)
	tree.Load(surveyed(boxes))
	return tree
}

func moveAll[V broadside.Vec[float32]](tree treeRig[V], ids []int32, boxes []broadside.Box[float32, V]) {
	addrs, _ := tree.f.Locate(ids, boxes)
	tree.UpdateAll(addrs, boxes)
}

// visits counts the blocks that box queries open, for about 300 of the boxes.
func visits[V broadside.Vec[float32]](f *forest.Forest[float32, V], boxes []broadside.Box[float32, V]) (n int) {
	var open func(r block.Ref, query *broadside.Box[float32, V])
	open = func(r block.Ref, query *broadside.Box[float32, V]) {
		n++
		var box broadside.Box[float32, V]
		for lane := 0; lane < block.Lanes && !r.IsLeaf(); lane++ {
			f.BoxAt(r.Addr(lane), &box)
			if box.Overlaps(*query) {
				open(f.At(r.Addr(lane)), query)
			}
		}
	}
	for i := 0; i < len(boxes); i += len(boxes)/300 + 1 {
		open(f.Root, &boxes[i])
	}
	return n
}

// requireTight checks a tree, and that queries open at most some times the blocks of a loaded one.
func requireTight[V broadside.Vec[float32]](t *testing.T, tree treeRig[V], boxes []broadside.Box[float32, V], most float64) {
	t.Helper()
	require.NoError(t, tree.Validate())
	require.Equal(t, len(boxes), tree.f.Len)
	ratio := float64(visits(tree.f, boxes)) / float64(visits(loadedTree(boxes).f, boxes))
	require.LessOrEqual(t, ratio, most, "blocks opened, over those of a loaded tree")
}
