package main_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/trees"
)

// bvhPlayer is the game as a careful programmer would write it without package mesh. Each mesh has an optimized
// BVH, and one more has the bounds of the props. It takes props to be turned and evenly scaled, and its rays can leak.
type bvhPlayer struct {
	level  *triangleTree
	shapes []*triangleTree
	props  trees.BVH3[float32]
	places *[gameProps]transform

	ids, nearProps, nearFaces []int32
	boxes                     []broadside.Box3[float32]
	near                      []triangle
	queries                   [max(gameShots, gameSights)]broadside.Query3[float32]
	hits                      [max(gameShots, gameSights)]boxHit
	open                      []int // the sight lines that the level does not block
}

type boxHit = broadside.Hit3[float32]

type triangleTree struct {
	triangles []triangle
	bounds    broadside.Box3[float32]
	tree      trees.BVH3[float32]
}

func newTriangleTree(tb testing.TB, m scene.Mesh) *triangleTree {
	t := new(triangleTree)
	for _, corners := range m {
		t.triangles = append(t.triangles, triangle{vectorOf(&corners[0]), vectorOf(&corners[1]), vectorOf(&corners[2])})
	}
	require.NoError(tb, t.tree.Load(scene.Items(m.Boxes())))
	t.tree.Optimize()
	t.bounds, _ = t.tree.Bounds()
	return t
}

func newBVHPlayer(tb testing.TB, level scene.Mesh, props []scene.Mesh, first *gameFrame) *bvhPlayer {
	p := &bvhPlayer{level: newTriangleTree(tb, level)}
	for _, m := range props {
		p.shapes = append(p.shapes, newTriangleTree(tb, m))
	}
	for id := range int32(gameProps) {
		p.ids, p.boxes = append(p.ids, id), append(p.boxes, p.shape(id).bounds.Transformed(first.places[id]))
	}
	require.NoError(tb, p.props.Load(scene.Items(p.boxes)))
	return p
}

func (p *bvhPlayer) shape(prop int32) *triangleTree { return p.shapes[int(prop)%len(p.shapes)] }

func (p *bvhPlayer) moveProps(f *gameFrame) error {
	p.places = &f.places
	for _, id := range p.ids {
		at, local := &f.places[id], &p.shape(id).bounds
		half := vectorOf(&local.Max).minus(vectorOf(&local.Min)).times(0.5)
		center := turn(at, vectorOf(&local.Min).plus(half)).plus(vectorOf(&at.Origin))
		half = vectorOf(&at.X).abs().times(half.x).plus(vectorOf(&at.Y).abs().times(half.y)).plus(vectorOf(&at.Z).abs().times(half.z))
		p.boxes[id].Min, p.boxes[id].Max = center.minus(half).array(), center.plus(half).array()
	}
	return p.props.UpdateAll(p.ids, p.boxes)
}

func (p *bvhPlayer) play(f *gameFrame, a *gameAnswers) error {
	if err := p.moveProps(f); err != nil {
		return err
	}
	for i := range f.walkers {
		a.moved[i] = p.slide(&f.walkers[i], f.steps[i])
	}
	if err := p.shoot(f, a); err != nil {
		return err
	}
	return p.look(f, a)
}

// shoot casts a batch at the level, and then what is left of each ray at the props.
func (p *bvhPlayer) shoot(f *gameFrame, a *gameAnswers) error {
	err := p.level.tree.FirstBatch(p.hits[:], onRays(p.queries[:], f.shots[:]), func(i int, h boxHit, best float32) (float32, bool) {
		return p.level.triangles[h.ID].crossing(&f.shots[i], best)
	})
	if err != nil {
		return err
	}
	for i, shot := range &f.shots {
		a.entries[i], a.normals[i] = -1, vector{}
		if h := &p.hits[i]; h.ID >= 0 {
			shot.TMax, a.entries[i], a.normals[i] = h.Entry, h.Entry, p.level.triangles[h.ID].normal()
		}
		p.queries[i] = broadside.OnRay(shot)
	}
	err = p.props.FirstBatch(p.hits[:], p.queries[:gameShots], func(i int, prop boxHit, best float32) (float32, bool) {
		shape, local := p.shape(prop.ID), p.localRay(prop.ID, &f.shots[i], best)
		h, ok := shape.tree.First(broadside.OnRay(local), func(h boxHit, best float32) (float32, bool) {
			return shape.triangles[h.ID].crossing(&local, best)
		})
		if ok {
			a.entries[i], a.normals[i] = h.Entry, turn(&p.places[prop.ID], shape.triangles[h.ID].normal())
		}
		return h.Entry, ok
	})
	for i, normal := range &a.normals {
		if a.entries[i] >= 0 {
			a.normals[i] = normal.times(float32(math.Copysign(1, float64(-normal.dot(vectorOf(&f.shots[i].Dir))))) / normal.length())
		}
	}
	return err
}

// look gives a crossed triangle the distance of its box, so that the first one ends the search.
func (p *bvhPlayer) look(f *gameFrame, a *gameAnswers) error {
	err := p.level.tree.FirstBatch(p.hits[:], onRays(p.queries[:], f.sights[:]), func(i int, h boxHit, _ float32) (float32, bool) {
		_, ok := p.level.triangles[h.ID].crossing(&f.sights[i], 1)
		return 0, ok
	})
	if err != nil {
		return err
	}
	p.open = p.open[:0]
	for i := range a.blocked {
		if a.blocked[i] = p.hits[i].ID >= 0; !a.blocked[i] {
			p.queries[len(p.open)] = p.queries[i]
			p.open = append(p.open, i)
		}
	}
	return p.props.FirstBatch(p.hits[:], p.queries[:len(p.open)], func(member int, prop boxHit, _ float32) (float32, bool) {
		i := p.open[member]
		shape, local := p.shape(prop.ID), p.localRay(prop.ID, &f.sights[i], 1)
		_, ok := shape.tree.First(broadside.OnRay(local), func(h boxHit, _ float32) (float32, bool) {
			_, ok := shape.triangles[h.ID].crossing(&local, 1)
			return 0, ok
		})
		a.blocked[i] = a.blocked[i] || ok
		return 0, ok
	})
}

func turn(at *transform, v vector) vector {
	return vectorOf(&at.X).times(v.x).plus(vectorOf(&at.Y).times(v.y)).plus(vectorOf(&at.Z).times(v.z))
}

func turnBack(at *transform, v vector) vector {
	x := vectorOf(&at.X)
	return vector{x.dot(v), vectorOf(&at.Y).dot(v), vectorOf(&at.Z).dot(v)}.times(1 / x.dot(x))
}

func (p *bvhPlayer) localRay(prop int32, r *ray, tMax float32) ray {
	at := &p.places[prop]
	return ray{Origin: turnBack(at, vectorOf(&r.Origin).minus(vectorOf(&at.Origin))).array(), Dir: turnBack(at, vectorOf(&r.Dir)).array(), TMax: tMax}
}

// gather lists the triangles whose boxes are within reach of a segment's box, in the world.
func (p *bvhPlayer) gather(a, b vector, reach float32) {
	around := func(a, b vector, reach float32) broadside.Query3[float32] {
		return broadside.InBox(broadside.Box3[float32]{
			Min: [3]float32{min(a.x, b.x) - reach, min(a.y, b.y) - reach, min(a.z, b.z) - reach},
			Max: [3]float32{max(a.x, b.x) + reach, max(a.y, b.y) + reach, max(a.z, b.z) + reach},
		})
	}
	q := around(a, b, reach)
	p.near, p.nearFaces = p.near[:0], p.level.tree.AppendIDs(p.nearFaces[:0], q)
	for _, face := range p.nearFaces {
		p.near = append(p.near, p.level.triangles[face])
	}
	p.nearProps = p.props.AppendIDs(p.nearProps[:0], q)
	for _, prop := range p.nearProps {
		at, shape := &p.places[prop], p.shape(prop)
		origin := vectorOf(&at.Origin)
		p.nearFaces = shape.tree.AppendIDs(p.nearFaces[:0], around(turnBack(at, a.minus(origin)), turnBack(at, b.minus(origin)), reach/vectorOf(&at.X).length()))
		for _, face := range p.nearFaces {
			t := &shape.triangles[face]
			p.near = append(p.near, triangle{turn(at, t[0]).plus(origin), turn(at, t[1]).plus(origin), turn(at, t[2]).plus(origin)})
		}
	}
}

// slide is the usual loop: cast, stop a skin short, and clip what is left of the move. It searches the trees once.
func (p *bvhPlayer) slide(c *capsule, step vector) (moved vector) {
	a, b := vectorOf(&c.A), vectorOf(&c.B)
	p.gather(a, b, c.Radius+walkerSkin+step.length())
	var before vector // the normal of the last hit
	for range 4 {
		t, normal := float32(1), vector{}
		for i := range p.near {
			if at, n, ok := p.near[i].cast(a.plus(moved), b.plus(moved), c.Radius, step, t); ok {
				t, normal = at, n
			}
		}
		if normal == (vector{}) {
			return moved.plus(step)
		}
		t = max(t+walkerSkin/normal.dot(step), 0)
		moved, step = moved.plus(step.times(t)), step.times(1-t)
		clipped := step.minus(normal.times(normal.dot(step)))
		if crease := before.cross(normal); clipped.dot(before) < 0 && crease != (vector{}) {
			clipped = crease.times(crease.dot(step) / crease.dot(crease))
		}
		step, before = clipped, normal
	}
	return moved
}

// vector is a struct, since Go keeps no array in registers.
type vector struct{ x, y, z float32 }

func vectorOf(v *[3]float32) vector { return vector{v[0], v[1], v[2]} }

func (a vector) array() [3]float32      { return [3]float32{a.x, a.y, a.z} }
func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(s float32) vector { return vector{a.x * s, a.y * s, a.z * s} }
func (a vector) dot(b vector) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) length() float32        { return float32(math.Sqrt(float64(a.dot(a)))) }
func (a vector) abs() vector            { return vector{max(a.x, -a.x), max(a.y, -a.y), max(a.z, -a.z)} }
func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

type triangle [3]vector

func (t *triangle) normal() vector { return t[1].minus(t[0]).cross(t[2].minus(t[0])) }

// crossing is the test of Möller and Trumbore.
func (t *triangle) crossing(r *ray, tMax float32) (at float32, ok bool) {
	ab, ac, dir, from := t[1].minus(t[0]), t[2].minus(t[0]), vectorOf(&r.Dir), vectorOf(&r.Origin).minus(t[0])
	p, q := dir.cross(ac), from.cross(ab)
	inverse := 1 / ab.dot(p)
	u, v, at := from.dot(p)*inverse, dir.dot(q)*inverse, ac.dot(q)*inverse
	return at, min(u, v, 1-u-v, at, tMax-at) >= 0
}

// cast moves a capsule by conservative advancement, to its first touch before a limit.
func (t *triangle) cast(a, b vector, radius float32, step vector, limit float32) (at float32, normal vector, ok bool) {
	// Most triangles fail here: the capsule stays on one side of their plane.
	plane := t.normal()
	overA, overB, rise := plane.dot(a.minus(t[0])), plane.dot(b.minus(t[0])), limit*plane.dot(step)
	if reach := radius * plane.length(); min(overA, overB)+min(rise, 0) > reach || max(overA, overB)+max(rise, 0) < -reach {
		return 0, normal, false
	}
	for range 16 {
		way := t.wayTo(a.plus(step.times(at)), b.plus(step.times(at)), plane)
		gap := way.length()
		normal = way.times(1 / gap)
		approach := -normal.dot(step)
		if gap == 0 || approach <= 1e-6 {
			return 0, normal, false
		}
		if gap < radius+walkerSkin/100 {
			break
		}
		if at += (gap - radius) / approach; at >= limit {
			return 0, normal, false
		}
	}
	return at, normal, at < limit
}

// wayTo returns the shortest way from the triangle to a segment that does not pass through it.
func (t *triangle) wayTo(a, b, plane vector) (way vector) {
	axis, end := b.minus(a), a
	overA, overB := plane.dot(a.minus(t[0])), plane.dot(b.minus(t[0]))
	over := overA
	if overB*overB < overA*overA {
		end, over = b, overB
	}
	inside := func(from, to vector) bool { return plane.dot(to.minus(from).cross(end.minus(from))) >= 0 }
	if overA*overB > 0 && inside(t[0], t[1]) && inside(t[1], t[2]) && inside(t[2], t[0]) {
		return plane.times(over / plane.dot(plane))
	}
	least, axisSq := float32(math.MaxFloat32), axis.dot(axis)
	for i, from := range t {
		// The nearest points of two segments, by Ericson's method.
		edge, apart := t[(i+1)%3].minus(from), a.minus(from)
		edgeSq, both, onAxis, onEdge := edge.dot(edge), axis.dot(edge), axis.dot(apart), edge.dot(apart)
		var s float32
		if det := axisSq*edgeSq - both*both; det > 0 {
			s = min(max((both*onEdge-onAxis*edgeSq)/det, 0), 1)
		}
		u := min(max((both*s+onEdge)/edgeSq, 0), 1)
		s = min(max((both*u-onAxis)/axisSq, 0), 1)
		if between := apart.plus(axis.times(s)).minus(edge.times(u)); between.dot(between) < least {
			way, least = between, between.dot(between)
		}
	}
	return way
}
