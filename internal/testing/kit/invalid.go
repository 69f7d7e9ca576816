package kit

import (
	"fmt"

	"github.com/broadside/broadside"
)

// BadBoxes returns a box for each way and axis in which one can be unfit to store.
func (g *Gen[T, V]) BadBoxes() (boxes []broadside.Box[T, V]) {
	nan, inf := NaN[T](), Inf[T]()
	for a := range g.Dim() {
		for _, ends := range [][2]T{{nan, 1}, {0, nan}, {1, 0}, {Nudge[T](1, 2), 1}, {inf, -inf}, {inf, inf}, {-inf, -inf}} {
			b := g.Cube(0, 1)
			b.Min[a], b.Max[a] = ends[0], ends[1]
			boxes = append(boxes, b)
		}
	}
	return boxes
}

// BadVecs returns a vector for each way and axis in which one can fail to be finite.
func (g *Gen[T, V]) BadVecs() (vecs []V) {
	for a := range g.Dim() {
		for _, x := range []T{NaN[T](), Inf[T](), -Inf[T]()} {
			v := g.At(1, 1, 1)
			v[a] = x
			vecs = append(vecs, v)
		}
	}
	return vecs
}

// BadQuery is an invalid query, and the error that it must wrap.
type BadQuery[T broadside.Float, V broadside.Vec[T]] struct {
	Name  string
	Query broadside.Query[T, V]
	Err   error
}

// BadQueries returns a query for each way in which one can be invalid. But for its one flaw, each
// would match boxes around the origin.
func (g *Gen[T, V]) BadQueries() []BadQuery[T, V] {
	bad := []BadQuery[T, V]{
		{"zero", broadside.Query[T, V]{}, broadside.ErrInvalid},
		{"zero, filtered", broadside.Query[T, V]{}.Only(broadside.All).Except(1), broadside.ErrInvalid},
		{"33 planes", broadside.InFrustum(make([]broadside.Plane[T, V], 33)), broadside.ErrLimit},
	}
	add := func(shape any, q broadside.Query[T, V]) {
		bad = append(bad, BadQuery[T, V]{fmt.Sprintf("%T%+v", shape, shape), q, broadside.ErrInvalid})
	}
	sphere := func(s broadside.Sphere[T, V]) { add(s, broadside.InSphere(s)) }
	ray := func(r broadside.Ray[T, V]) { add(r, broadside.OnRay(r)) }
	sweep := func(s broadside.Sweep[T, V]) { add(s, broadside.OnSweep(s)) }
	plane := func(p broadside.Plane[T, V]) { add(p, broadside.InFrustum([]broadside.Plane[T, V]{{Offset: 1}, p})) }

	nan, inf, one := NaN[T](), Inf[T](), g.At(1, 1, 1)
	for _, b := range g.BadBoxes() {
		sweep(broadside.Sweep[T, V]{Box: b, Delta: one})
		for a := range g.Dim() {
			if ordered := b.Min[a] <= b.Max[a]; !ordered { // a query may lie at infinity
				add(b, broadside.InBox(b))
			}
		}
	}
	sweep(broadside.Sweep[T, V]{Box: g.Cube(0, inf), Delta: one})
	sweep(broadside.Sweep[T, V]{Box: g.Cube(-inf, 0), Delta: one})
	for _, v := range g.BadVecs() {
		sphere(broadside.Sphere[T, V]{Center: v, Radius: inf})
		ray(broadside.Ray[T, V]{Origin: v, Dir: one, TMax: inf})
		ray(broadside.Ray[T, V]{Dir: v, TMax: inf})
		sweep(broadside.Sweep[T, V]{Delta: v})
		plane(broadside.Plane[T, V]{Normal: v})
	}
	for _, x := range []T{nan, -1, -inf, Nudge[T](0, -1)} {
		sphere(broadside.Sphere[T, V]{Radius: x})
		ray(broadside.Ray[T, V]{Dir: one, TMin: x, TMax: 1})
		ray(broadside.Ray[T, V]{Dir: one, TMax: x})
	}
	ray(broadside.Ray[T, V]{Dir: one, TMin: Nudge[T](1, 2), TMax: 1})
	for _, x := range []T{nan, inf, -inf} {
		plane(broadside.Plane[T, V]{Normal: one, Offset: x})
	}
	return bad
}
