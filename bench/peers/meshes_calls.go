package main

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/mesh"
)

// The passes of this file work as a program would: each makes its queries from shapes, and reuses its buffers.

const queriesInBatch = 256

// tallyOf counts a hit at a distance, or a miss at none.
func tallyOf(sum *work.Tally, hit bool, distance float32) {
	sum.Hits += query.Bit(hit)
	sum.Distance += float64(distance)
}

func firstRays[V broadside.Vec[float32]](s mesh.Searcher[float32, V], rays []broadside.Ray[float32, V]) work.Pass {
	if m, ok := s.(*mesh.Mesh[float32, V]); ok { // through an interface, each query and hit is copied once more
		return func(int) (sum work.Tally, _ error) {
			for i := range rays {
				h, ok := m.First(broadside.OnRay(rays[i]))
				tallyOf(&sum, ok, h.Entry)
			}
			return sum, nil
		}
	}
	return func(int) (sum work.Tally, _ error) {
		for i := range rays {
			h, ok := s.First(broadside.OnRay(rays[i]))
			tallyOf(&sum, ok, h.Entry)
		}
		return sum, nil
	}
}

func anyRays[V broadside.Vec[float32]](s mesh.Searcher[float32, V], rays []broadside.Ray[float32, V]) work.Pass {
	if m, ok := s.(*mesh.Mesh[float32, V]); ok { // through an interface, each query and hit is copied once more
		return func(int) (sum work.Tally, _ error) {
			for i := range rays {
				sum.Hits += query.Bit(m.Any(broadside.OnRay(rays[i])))
			}
			return sum, nil
		}
	}
	return func(int) (sum work.Tally, _ error) {
		for i := range rays {
			sum.Hits += query.Bit(s.Any(broadside.OnRay(rays[i])))
		}
		return sum, nil
	}
}

func firstPoints[V broadside.Vec[float32]](s *mesh.Mesh[float32, V], spheres []broadside.Sphere[float32, V]) work.Pass {
	return func(int) (sum work.Tally, _ error) {
		for i := range spheres {
			h, ok := s.First(broadside.InSphere(spheres[i]))
			tallyOf(&sum, ok, h.DistSq)
		}
		return sum, nil
	}
}

// inBatches returns the pass that asks about the queries of some shapes, a batch at a time.
func inBatches[V broadside.Vec[float32], S any](shapes []S, fill func([]broadside.Query[float32, V], []S),
	ask func(*work.Tally, []broadside.Query[float32, V]) error,
) work.Pass {
	queries := make([]broadside.Query[float32, V], queriesInBatch)
	return func(int) (sum work.Tally, _ error) {
		for some := range slices.Chunk(shapes, queriesInBatch) {
			fill(queries, some)
			if err := ask(&sum, queries[:len(some)]); err != nil {
				return sum, err
			}
		}
		return sum, nil
	}
}

func onRays[V broadside.Vec[float32]](queries []broadside.Query[float32, V], rays []broadside.Ray[float32, V]) {
	for i := range rays {
		queries[i] = broadside.OnRay(rays[i])
	}
}

func inSpheres[V broadside.Vec[float32]](queries []broadside.Query[float32, V], spheres []broadside.Sphere[float32, V]) {
	for i := range spheres {
		queries[i] = broadside.InSphere(spheres[i])
	}
}

func askFirst[V broadside.Vec[float32]](s mesh.Searcher[float32, V]) func(*work.Tally, []broadside.Query[float32, V]) error {
	hits := make([]mesh.Hit[float32, V], queriesInBatch)
	return func(sum *work.Tally, queries []broadside.Query[float32, V]) error {
		err := s.FirstBatch(hits, queries)
		for i := range queries {
			tallyOf(sum, hits[i].Face >= 0, hits[i].Entry+hits[i].DistSq)
		}
		return err
	}
}

func askAny[V broadside.Vec[float32]](s mesh.Searcher[float32, V]) func(*work.Tally, []broadside.Query[float32, V]) error {
	found := make([]bool, queriesInBatch)
	return func(sum *work.Tally, queries []broadside.Query[float32, V]) error {
		err := s.AnyBatch(found, queries)
		for i := range queries {
			sum.Hits += query.Bit(found[i])
		}
		return err
	}
}

// closestCalls, anyCalls and pointCalls return a loop and a batch.
func closestCalls[V broadside.Vec[float32]](s mesh.Searcher[float32, V], rays []broadside.Ray[float32, V]) []meshCall {
	return []meshCall{{"First", firstRays(s, rays)}, {"FirstBatch", inBatches(rays, onRays[V], askFirst(s))}}
}

func anyCalls[V broadside.Vec[float32]](s mesh.Searcher[float32, V], rays []broadside.Ray[float32, V]) []meshCall {
	return []meshCall{{"Any", anyRays(s, rays)}, {"AnyBatch", inBatches(rays, onRays[V], askAny(s))}}
}

func pointCalls[V broadside.Vec[float32]](s *mesh.Mesh[float32, V], spheres []broadside.Sphere[float32, V]) []meshCall {
	return []meshCall{{"First", firstPoints(s, spheres)}, {"FirstBatch", inBatches(spheres, inSpheres[V], askFirst(s))}}
}

// endlessSpheres returns a sphere of infinite radius around the origin of each ray.
func endlessSpheres[V broadside.Vec[float32]](rays []broadside.Ray[float32, V]) (spheres []broadside.Sphere[float32, V]) {
	for _, r := range rays {
		spheres = append(spheres, broadside.Sphere[float32, V]{Center: r.Origin, Radius: endless})
	}
	return spheres
}
