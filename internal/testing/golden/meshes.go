package main

import (
	"math/rand/v2"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/mesh"
)

// simulateMeshes slides capsules through a closed room, in which heaps of loose faces move.
func simulateMeshes[T broadside.Float, V broadside.Vec[T]](d *digest) {
	w := world[T, V]{random: rand.NewPCG(2, 1), wall: 6}
	room, heap := w.room(), w.heap()
	var scene mesh.Scene[T, V]
	var ids []int32
	places := transforms[T, V]()
	check(scene.Place(9, room, places[0], 1))
	for id, at := range places {
		ids = append(ids, int32(id))
		check(scene.Place(int32(id), heap, at, 1<<(id%3)))
	}
	walkers := []broadside.Capsule[T, V]{{Radius: 0.3}, {B: w.vec(1), Radius: 0.2}, {B: w.vec(0.5)}}

	for frame := range 48 {
		if frame%8 == 0 {
			for i := range places {
				places[i].Origin = w.vec(w.wall)
			}
			check(scene.MoveAll(ids, places))
			d.addBool(scene.Remove(2))
			check(scene.Place(2, heap, places[2], 4))
			for _, s := range []mesh.Searcher[T, V]{room, heap, &scene} {
				w.observeFaces(d, s)
			}
		}
		for i := range walkers {
			c := &walkers[i]
			delta := w.vec([]T{0.3, 0.3, 20}[frame%3])
			delta[1] -= 0.1
			moved, hits, err := scene.Slide(nil, *c, delta, T(i)/64, broadside.All)
			check(err)
			addFaces(d, hits...)
			addVec[T](d, moved)
			for k := range len(moved) {
				c.A[k], c.B[k] = c.A[k]+moved[k], c.B[k]+moved[k]
			}
			d.addBool(room.Contains(c.A))
			d.addIDs(scene.AppendContaining(nil, c.B)...)
		}
	}
	for _, h := range heap.AppendHits(nil, broadside.InSphere(broadside.Sphere[T, V]{Center: w.vec(1), Radius: 2})) {
		addVec[T](d, heap.Weights(h.Face, h.Point))
	}
}

// transforms returns a shift, a turn, a turned mirror that scales evenly, an uneven scale and one that is nearly flat.
func transforms[T broadside.Float, V broadside.Vec[T]]() (all []broadside.Transform[T, V]) {
	for _, columns := range [][3][3]T{
		{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
		{{0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, 1}},
		{{0.42, 0.56, 0}, {0.56, -0.42, 0}, {0, 0, 0.7}},
		{{1.3, 0.1, 0}, {0.2, 0.4, 0.3}, {0, -0.5, 0.9}},
		{{0.5, 0.5, 0}, {0.5, 0.49, 0}, {0, 0.3, 1}},
	} {
		var at broadside.Transform[T, V]
		for k := range len(at.X) {
			at.X[k], at.Y[k], at.Z[k] = columns[0][k], columns[1][k], columns[2][k]
		}
		all = append(all, at)
	}
	return all
}

// newMesh takes each face's corners in turn.
func newMesh[T broadside.Float, V broadside.Vec[T]](corners []V, categories []uint32) *mesh.Mesh[T, V] {
	indices := make([]int, len(corners))
	for i := range indices {
		indices[i] = i
	}
	var m any
	switch corners := any(corners).(type) {
	case [][2]T:
		m = must(mesh.New2(corners, indices, categories))
	case [][3]T:
		m = must(mesh.New3(corners, indices, categories))
	}
	return m.(*mesh.Mesh[T, V])
}

// room returns a closed surface with a vertex on each side of each axis.
func (w *world[T, V]) room() *mesh.Mesh[T, V] {
	var tips [3][2]V
	dims := len(tips[0][0])
	for k := range dims {
		tips[k] = [2]V{w.vec(1), w.vec(1)}
		tips[k][0][k], tips[k][1][k] = -2*w.wall, 2*w.wall
	}
	var corners []V
	for sides := range 1 << dims {
		for k := range dims {
			corners = append(corners, tips[k][sides>>k&1])
		}
	}
	return newMesh[T](corners, nil)
}

// heap returns loose faces, of which some have no area.
func (w *world[T, V]) heap() *mesh.Mesh[T, V] {
	var corners []V
	var categories []uint32
	for face := range 150 {
		at := w.vec(2)
		for range len(at) {
			corner := w.vec(T(min(face%20, 1)) / 2)
			for k := range len(at) {
				corner[k] += at[k]
			}
			corners = append(corners, corner)
		}
		categories = append(categories, 1<<w.intn(3)|2)
	}
	return newMesh[T](corners, categories)
}

// observeFaces hashes what every verb says to some queries and capsules.
func (w *world[T, V]) observeFaces(d *digest, s mesh.Searcher[T, V]) {
	qs := w.queries()
	for range 12 {
		qs = append(qs, broadside.OnRay(broadside.Ray[T, V]{Origin: w.vec(3), Dir: w.vec(1), TMax: 20}))
	}
	hits, found := make([]mesh.Hit[T, V], len(qs)), make([]bool, len(qs))
	check(s.FirstBatch(hits, qs))
	check(s.AnyBatch(found, qs))
	for i, q := range qs {
		first, _ := s.First(q)
		addFaces(d, s.AppendHits([]mesh.Hit[T, V]{first, hits[i]}, q)...)
		d.addBool(found[i])
		d.addBool(s.Any(q))
	}
	for i := range 8 {
		c := broadside.Capsule[T, V]{A: w.vec(4), B: w.vec(4), Radius: T(i) / 8}
		if i%2 == 0 {
			c.B = c.A
		}
		hit, _ := s.Cast(c, w.vec(12), 3)
		addFaces(d, s.AppendOverlaps([]mesh.Hit[T, V]{hit}, c, 5)...)
	}
}

func addFaces[T broadside.Float, V broadside.Vec[T]](d *digest, hits ...mesh.Hit[T, V]) {
	d.add(uint64(len(hits)))
	for _, h := range hits {
		d.addIDs(h.ID, h.Face)
		d.add(query.Bits(h.Entry), query.Bits(h.DistSq), query.Bits(h.Depth), uint64(query.Bit(h.Back)))
		addVec[T](d, h.Point)
		addVec[T](d, h.Normal)
	}
}

func addVec[T broadside.Float, V broadside.Vec[T]](d *digest, v V) {
	for k := range len(v) {
		d.add(query.Bits(v[k]))
	}
}
