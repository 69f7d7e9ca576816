package main

import (
	"errors"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/mesh"
)

// The measures of a capsule and of its move, as parts of a mesh's diagonal. In the building it is about the size of a person.
const (
	capsuleRadius = 0.008
	capsuleLength = 0.025
	moveLength    = 0.1
)

// level is a mesh, and queries that start at random points within its bounds.
type level[T broadside.Float] struct {
	vertices [][3]T
	indices  []int32
	mesh     *mesh.Mesh3[T]

	rays     []broadside.Ray3[T]     // each passes another such point at t = 1
	capsules []broadside.Capsule3[T] // upright
	moves    [][3]T
}

func widened[T broadside.Float](p [3]float32) [3]T { return [3]T{T(p[0]), T(p[1]), T(p[2])} }

func length[T broadside.Float](v [3]T) T {
	return T(math.Sqrt(float64(v[0]*v[0] + v[1]*v[1] + v[2]*v[2])))
}

func newLevel[T broadside.Float](triangles scene.Mesh) (*level[T], error) {
	vertices, indices := triangles.Indexed()
	l := &level[T]{indices: indices}
	for _, v := range vertices {
		l.vertices = append(l.vertices, widened[T](v))
	}
	if err := l.build(); err != nil {
		return nil, err
	}
	b, _ := l.mesh.Bounds()
	diagonal := length([3]T{b.Max[0] - b.Min[0], b.Max[1] - b.Min[1], b.Max[2] - b.Min[2]})
	if diagonal == 0 {
		return nil, errors.New("the mesh is a single point")
	}
	for _, r := range triangles.Rays(queryCount, 1, 1) {
		from, dir := widened[T](r.Origin), widened[T](r.Dir)
		top := from
		top[1] += capsuleLength * diagonal
		scale := moveLength * diagonal / length(dir)
		l.rays = append(l.rays, broadside.Ray3[T]{Origin: from, Dir: dir, TMax: 1})
		l.capsules = append(l.capsules, broadside.Capsule3[T]{A: from, B: top, Radius: capsuleRadius * diagonal})
		l.moves = append(l.moves, [3]T{dir[0] * scale, dir[1] * scale, dir[2] * scale})
	}
	return l, nil
}

func (l *level[T]) build() (err error) {
	l.mesh, err = mesh.New3(l.vertices, l.indices, nil)
	return err
}

func (l *level[T]) endlessRay(i int) broadside.Query3[T] {
	return broadside.Toward3(l.rays[i].Origin, l.rays[i].Dir)
}

func meshOperations[T broadside.Float]() []operation[*level[T]] {
	on := []work.Structure{work.Mesh}
	var hits []mesh.Hit3[T]
	return []operation[*level[T]]{
		{"mesh-ray", "query", "First on an endless ray", on, asking(1, func(l *level[T], i int) { l.mesh.First(l.endlessRay(i)) })},
		{"mesh-ray-batch", "query", "the same through FirstBatch", on, raysInBatches[T]},
		{"mesh-any", "query", "Any between two points", on, asking(1, func(l *level[T], i int) { l.mesh.Any(broadside.OnRay(l.rays[i])) })},
		{"mesh-point", "query", "First for the closest point", on, asking(4, func(l *level[T], i int) { l.mesh.First(near[T](l.rays[i].Origin)) })},
		{"capsule-cast", "query", "Cast by a tenth of the mesh's diagonal", on, asking(4, func(l *level[T], i int) {
			l.mesh.Cast(l.capsules[i], l.moves[i], broadside.All)
		})},
		{"capsule-overlaps", "query", "AppendOverlaps", on, asking(4, func(l *level[T], i int) {
			hits = l.mesh.AppendOverlaps(hits[:0], l.capsules[i], broadside.All)
		})},
		{"mesh-build", "face", "New3", on, func(l *level[T], _ work.Structure) (measure.Trial, error) {
			return measure.Timed(l.mesh.Len(), l.build), nil
		}},
	}
}

// asking is the setup of a query. A slow one takes only one in so many of a level's queries.
func asking[T broadside.Float](share int, ask func(l *level[T], i int)) func(*level[T], work.Structure) (measure.Trial, error) {
	return func(l *level[T], _ work.Structure) (measure.Trial, error) {
		return repeated(len(l.rays)/share, func(i int) { ask(l, i) }), nil
	}
}

func raysInBatches[T broadside.Float](l *level[T], _ work.Structure) (measure.Trial, error) {
	const size = 1000
	queries, hits := make([]broadside.Query3[T], size), make([]mesh.Hit3[T], size)
	batches := len(l.rays) / size
	return measure.Timed(batches*size, func() error {
		for batch := range batches {
			for i := range queries {
				queries[i] = l.endlessRay(batch*size + i)
			}
			if err := l.mesh.FirstBatch(hits, queries); err != nil {
				return err
			}
		}
		return nil
	}), nil
}
