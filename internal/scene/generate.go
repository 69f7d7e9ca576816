package scene

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/broadside/broadside"
)

// Workload is boxes, their motion, and queries that suit them. The same arguments give the same
// workload, and generated ones have the same values in float32 and float64.
type Workload[T broadside.Float, V broadside.Vec[T]] struct {
	Boxes      []broadside.Box[T, V]
	Velocities []V                 // each box's move in one frame
	World      broadside.Box[T, V] // finite, with volume, and around the centres of the boxes
	Scale      float64             // the side of a typical box

	// The queries at one position share a centre.
	QueryBoxes []broadside.Box[T, V]
	Spheres    []broadside.Sphere[T, V]
	Points     []V
	Rays       []broadside.Ray[T, V] // of unit direction, and as long as the world
}

// Uniform returns n boxes with sides from 0.5 to 1.5, spread so that each has about one neighbour,
// and box queries with about eight hits.
func Uniform[T broadside.Float, V broadside.Vec[T]](n, queries int) *Workload[T, V] {
	g := newGenerator[T, V](n)
	for range n {
		g.addBox(g.anywhere(), 1)
	}
	return g.finish(queries, g.anywhere)
}

// Clustered returns Uniform's boxes in Gaussian clumps of unequal size, in a world that is mostly
// empty. Queries fall where the boxes are.
func Clustered[T broadside.Float, V broadside.Vec[T]](n, queries int) *Workload[T, V] {
	g := newGenerator[T, V](n)
	g.side *= 4
	for len(g.Boxes) < n {
		count := min(n-len(g.Boxes), 1+int(g.ExpFloat64()*4*math.Sqrt(float64(n))))
		centre, spread := g.anywhere(), sideFor(count, dims[T, V]())/5
		for range count {
			g.addBox(g.around(centre, spread), 1)
		}
	}
	return g.finish(queries, g.nearBox)
}

// Mixed returns n boxes: the first is a still ground, a thousand worlds wide, and the others lie
// over it with sizes on a power law, from a third of Uniform's up to a quarter of the world.
func Mixed[T broadside.Float, V broadside.Vec[T]](n, queries int) *Workload[T, V] {
	g := newGenerator[T, V](n)
	for range n {
		// Each doubling of size holds the same share of the volume.
		size := math.Pow(1-g.Float64(), -1/float64(dims[T, V]())) / 3
		g.addBox(g.anywhere(), min(size, g.side/4))
	}
	if n > 0 {
		ground := &g.Boxes[0]
		for k := range len(ground.Min) {
			ground.Min[k], ground.Max[k] = round[T](-500*g.side), round[T](500*g.side)
		}
		ground.Min[1], ground.Max[1] = -1, 1
	}
	w := g.finish(queries, g.anywhere)
	clear(w.Velocities[:min(n, 1)])
	return w
}

// Around returns a workload on the given boxes, such as a file's. Motion and queries are scaled to
// the median box, and queries fall where the boxes are. There must be at least one box.
func Around[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V], queries int) *Workload[T, V] {
	g := newGenerator[T, V](len(boxes))
	g.Boxes = boxes
	g.measureWorld()
	var sides []float64
	for _, b := range boxes {
		if side := meanSide(b); side > 0 && !math.IsInf(side, 1) {
			sides = append(sides, side)
		}
	}
	if len(sides) > 0 {
		slices.Sort(sides)
		g.Scale = sides[len(sides)/2]
	} else {
		g.Scale = meanSide(g.World) / g.side // points: space them as Uniform does
	}
	return g.finish(queries, g.nearBox)
}

type point = [3]float64

// generator wraps its products in conversions, so that no CPU fuses them and makes another scene.
type generator[T broadside.Float, V broadside.Vec[T]] struct {
	Workload[T, V]
	*rand.Rand
	side float64
}

func newGenerator[T broadside.Float, V broadside.Vec[T]](n int) *generator[T, V] {
	d := dims[T, V]()
	return &generator[T, V]{
		Workload: Workload[T, V]{Scale: 1},
		Rand:     rand.New(rand.NewPCG(uint64(n), uint64(d))),
		side:     sideFor(n, d),
	}
}

// sideFor is the side of a world in which each of n unit boxes has about one neighbour.
func sideFor(n, dims int) float64 { return 2 * math.Pow(float64(max(n, 1)), 1/float64(dims)) }

func round[T broadside.Float](x float64) T { return T(float32(x)) }

func (g *generator[T, V]) between(low, high float64) float64 {
	return low + float64((high-low)*g.Float64())
}

func (g *generator[T, V]) anywhere() (p point) {
	for k := range dims[T, V]() {
		p[k] = g.between(0, g.side)
	}
	return p
}

func (g *generator[T, V]) around(p point, spread float64) point {
	for k := range dims[T, V]() {
		p[k] += float64(spread * g.NormFloat64())
	}
	return p
}

func (g *generator[T, V]) nearBox() point {
	if len(g.Boxes) == 0 {
		return point{}
	}
	return g.around(centreOf(g.Boxes[g.IntN(len(g.Boxes))]), 2*g.Scale)
}

func (g *generator[T, V]) addBox(centre point, size float64) {
	var b broadside.Box[T, V]
	for k := range len(b.Min) {
		half := float64(size * g.between(0.25, 0.75))
		b.Min[k], b.Max[k] = round[T](centre[k]-half), round[T](centre[k]+half)
	}
	g.Boxes = append(g.Boxes, b)
}

// centreOf takes 0 for the centre of an endless axis.
func centreOf[T broadside.Float, V broadside.Vec[T]](b broadside.Box[T, V]) (p point) {
	for k := range len(b.Min) {
		if c := (float64(b.Min[k]) + float64(b.Max[k])) / 2; !math.IsInf(c, 0) && !math.IsNaN(c) {
			p[k] = c
		}
	}
	return p
}

func meanSide[T broadside.Float, V broadside.Vec[T]](b broadside.Box[T, V]) (sum float64) {
	for k := range len(b.Min) {
		sum += float64(b.Max[k]) - float64(b.Min[k])
	}
	return sum / float64(len(b.Min))
}

// measureWorld pads the bounds of the centres, so that a flat scene too has a world with volume.
func (g *generator[T, V]) measureWorld() {
	var low, high point
	for i, b := range g.Boxes {
		c := centreOf(b)
		if i == 0 {
			low, high = c, c
		}
		for k := range c {
			low[k], high[k] = min(low[k], c[k]), max(high[k], c[k])
		}
	}
	for k := range dims[T, V]() {
		pad := max(g.Scale, max(-low[k], high[k])/(1<<20))
		g.World.Min[k], g.World.Max[k] = round[T](low[k]-pad), round[T](high[k]+pad)
	}
}

func (g *generator[T, V]) finish(queries int, place func() point) *Workload[T, V] {
	g.measureWorld()
	g.Velocities = make([]V, len(g.Boxes))
	for i := range g.Velocities {
		for k := range dims[T, V]() {
			g.Velocities[i][k] = round[T](g.Scale * g.between(-0.05, 0.05))
		}
	}
	for range queries {
		g.addQuery(place())
	}
	return &g.Workload
}

func (g *generator[T, V]) addQuery(centre point) {
	reach, radius := float64(2.3*g.Scale), 2.5*g.Scale
	if dims[T, V]() == 3 {
		reach, radius = float64(1.5*g.Scale), 2*g.Scale
	}
	toward := g.around(point{}, 1)
	length := math.Sqrt(float64(toward[0]*toward[0]) + float64(toward[1]*toward[1]) + float64(toward[2]*toward[2]))
	var box broadside.Box[T, V]
	var ray broadside.Ray[T, V]
	for k := range len(box.Min) {
		box.Min[k], box.Max[k] = round[T](centre[k]-reach), round[T](centre[k]+reach)
		ray.Origin[k], ray.Dir[k] = round[T](centre[k]), round[T](toward[k]/length)
		ray.TMax = max(ray.TMax, round[T](float64(g.World.Max[k])-float64(g.World.Min[k])))
	}
	g.QueryBoxes = append(g.QueryBoxes, box)
	g.Spheres = append(g.Spheres, broadside.Sphere[T, V]{Center: ray.Origin, Radius: round[T](radius)})
	g.Points = append(g.Points, ray.Origin)
	g.Rays = append(g.Rays, ray)
}
