package main

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
	"github.com/broadside/broadside/trees"
)

var (
	indexes  = []work.Structure{work.BVH, work.Loose, work.Grid, work.RTree}
	onlyNone = []work.Structure{work.None}
)

// queryCount is enough queries that the branch predictor cannot learn them.
const queryCount = 10_000

// setup makes the trial of one operation on one structure.
type setup[T broadside.Float, V broadside.Vec[T]] func(*work.Fixture[T, V], work.Structure) (measure.Trial, error)

// operation is a row of the matrix. It works on a fixture of type F.
type operation[F any] struct {
	name, unit, about string
	on                []work.Structure
	setup             func(F, work.Structure) (measure.Trial, error)
}

func operations[T broadside.Float, V broadside.Vec[T]]() []operation[*work.Fixture[T, V]] {
	return slices.Concat(scans[T, V](), searches[T, V](), edits[T, V]())
}

// doing is the setup of a verb, which bench/peers times in the same way.
func doing[T broadside.Float, V broadside.Vec[T]](v work.Verb) setup[T, V] {
	return func(f *work.Fixture[T, V], s work.Structure) (measure.Trial, error) {
		pass, err := f.Pass(v, s)
		units := f.Units(v)
		return measure.Timed(units, func() error {
			_, err := pass(units)
			return err
		}), err
	}
}

func scans[T broadside.Float, V broadside.Vec[T]]() []operation[*work.Fixture[T, V]] {
	box, sphere, ray := listOf(boxAt[T, V]), listOf(sphereAt[T, V]), listOf(rayAt[T, V])
	count := func(columns *soa.Boxes[T, V], q broadside.Query[T, V]) { kernels.Count(columns, q) }
	ids := reusing(kernels.AppendIDs[T, V])
	bits := reusing(kernels.AppendBits[T, V])
	distances := reusing(kernels.AppendDistances[T, V])
	on := []work.Structure{work.Flat}
	return []operation[*work.Fixture[T, V]]{
		{"scan-box", "box", "kernels.AppendIDs on the scene's first 768 boxes", on, scanning(box, ids)},
		{"scan-wrapped", "box", "the same on columns of the caller's own", on, scanningOf(wrapped[T, V], box, ids)},
		{"scan-sphere", "box", "scan-box for a sphere", on, scanning(sphere, ids)},
		{"scan-ray", "box", "the same for a ray", on, scanning(ray, ids)},
		{"scan-sweep", "box", "the same for a sweep", on, scanning(listOf(sweepAt[T, V]), ids)},
		{"scan-frustum", "box", "the same for a frustum", on, scanning(listOf(frustumAt[T, V]), ids)},
		{"scan-count", "box", "kernels.Count for a box", on, scanning(box, count)},
		{"scan-bits", "box", "kernels.AppendBits for a box", on, scanning(box, bits)},
		{"scan-distances", "box", "kernels.AppendDistances for a sphere", on, scanning(sphere, distances)},
	}
}

// scan is one call of a flat kernel.
type scan[T broadside.Float, V broadside.Vec[T]] func(*soa.Boxes[T, V], broadside.Query[T, V])

func reusing[E any, T broadside.Float, V broadside.Vec[T]](kernel func([]E, *soa.Boxes[T, V], broadside.Query[T, V]) []E) scan[T, V] {
	var buffer []E
	return func(columns *soa.Boxes[T, V], q broadside.Query[T, V]) { buffer = kernel(buffer[:0], columns, q) }
}

func scanning[T broadside.Float, V broadside.Vec[T]](list queryList[T, V], kernel scan[T, V]) setup[T, V] {
	return scanningOf(work.Columns[T, V], list, kernel)
}

func wrapped[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V]) (*soa.Boxes[T, V], error) {
	var v V
	mins, maxes := make([][]T, len(v)), make([][]T, len(v))
	for _, b := range boxes {
		for k := range len(v) {
			mins[k] = append(mins[k], b.Min[k])
			maxes[k] = append(maxes[k], b.Max[k])
		}
	}
	view := new(soa.Boxes[T, V])
	return view, view.Wrap(mins, maxes, nil)
}

func scanningOf[T broadside.Float, V broadside.Vec[T]](
	store func([]broadside.Box[T, V]) (*soa.Boxes[T, V], error), list queryList[T, V], kernel scan[T, V],
) setup[T, V] {
	return func(f *work.Fixture[T, V], _ work.Structure) (measure.Trial, error) {
		columns, err := store(f.FlatBoxes())
		queries := list(f)[:f.Units(work.Scan)]
		return measure.Timed(len(f.FlatBoxes())*len(queries), func() error {
			for i := range queries {
				kernel(columns, queries[i])
			}
			return nil
		}), err
	}
}

// search makes the trial of a query operation, given an asker of a loaded index.
type search[T broadside.Float, V broadside.Vec[T]] func(*work.Fixture[T, V], *work.Asker[T, V]) measure.Trial

func (s search[T, V]) setup(f *work.Fixture[T, V], of work.Structure) (measure.Trial, error) {
	index, err := f.Shared(of)
	if err != nil {
		return nil, err
	}
	return s(f, &work.Asker[T, V]{Of: index}), nil
}

func searches[T broadside.Float, V broadside.Vec[T]]() []operation[*work.Fixture[T, V]] {
	return []operation[*work.Fixture[T, V]]{
		{"box", "query", "AppendIDs in a box; about 8 hits in the uniform scene", indexes, doing[T, V](work.Box)},
		{"box-batch", "query", "the same through AppendBatch", indexes, doing[T, V](work.Batch)},
		{"sphere", "query", "AppendIDs in a sphere", indexes, doing[T, V](work.Sphere)},
		{"sphere-each", "query", "the same by Each, which reads each hit", indexes, search[T, V](eachHit[T, V]).setup},
		{"squads", "query", "AppendBatch of 64 spheres that lie close together", indexes, search[T, V](squads[T, V]).setup},
		{"ray", "query", "First on a ray as long as the world", indexes, doing[T, V](work.Ray)},
		{"sweep", "query", "AppendIDs on a short sweep", indexes, listing(listOf(sweepAt[T, V])).setup},
		{"frustum", "query", "AppendIDs in a short frustum", indexes, listing(listOf(frustumAt[T, V])).setup},
		{"nearest", "query", "AppendNearest, k = 8", indexes, doing[T, V](work.Nearest)},
		{"nearest-32", "query", "AppendNearest, k = 32", indexes, manyNearest[T, V](32).setup},
		{"nearest-64", "query", "AppendNearest, k = 64", indexes, manyNearest[T, V](64).setup},
		{"ray-exact", "query", "First on such a ray, with a test that rejects every other box", indexes, search[T, V](exactRays[T, V]).setup},
		{"count", "query", "Count over most of the world", indexes, search[T, V](countMost[T, V]).setup},
		{"pairs", "item", "AppendPairs", indexes, doing[T, V](work.Pairs)},
		{"lone-pairs", "box", "trees.AppendPairs on moving boxes", onlyNone, lonePairs[T, V]},
	}
}

// timed is the trial of a pass that cannot fail. Its result is dropped.
func timed[R any](units int, pass func() R) measure.Trial {
	return measure.Timed(units, func() error {
		pass()
		return nil
	})
}

func squads[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
	queries := listOf(squadMemberAt[T, V])(f)
	return measure.Timed(len(queries), func() error {
		for squad := range slices.Chunk(queries, squadSize) {
			if _, err := a.Batch(squad); err != nil {
				return err
			}
		}
		return nil
	})
}

func listing[T broadside.Float, V broadside.Vec[T]](list queryList[T, V]) search[T, V] {
	return func(f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
		queries := list(f)
		return timed(len(queries), func() (hits int) {
			for i := range queries {
				hits += a.List(queries[i])
			}
			return hits
		})
	}
}

func eachHit[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
	var sum T
	add := func(h broadside.Hit[T, V]) bool {
		sum += h.DistSq
		return true
	}
	return repeated(len(f.Spheres), func(i int) { a.Of.Each(broadside.InSphere(f.Spheres[i]), add) })
}

func manyNearest[T broadside.Float, V broadside.Vec[T]](k int) search[T, V] {
	return func(f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
		var hits []broadside.Hit[T, V]
		return repeated(len(f.Points)/8+1, func(i int) { hits = a.Of.AppendNearest(hits[:0], near[T](f.Points[i]), k) })
	}
}

func near[T broadside.Float, V broadside.Vec[T]](p V) broadside.Query[T, V] {
	return broadside.InSphere(broadside.Sphere[T, V]{Center: p, Radius: T(math.Inf(1))})
}

func exactRays[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
	even := func(h broadside.Hit[T, V], _ T) (T, bool) { return h.Entry, h.ID%2 == 0 }
	return repeated(len(f.Rays), func(i int) { a.Of.First(broadside.OnRay(f.Rays[i]), even) })
}

// lonePairs moves the boxes between passes, so that the branch predictor cannot learn a small scene.
func lonePairs[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], _ work.Structure) (measure.Trial, error) {
	m := work.NewMotion(f.Workload, 1).Hasten(0.25)
	var pairs []broadside.Pair
	return measure.Timed(len(m.Boxes), func() (err error) {
		pairs, err = trees.AppendPairs(pairs[:0], m.Boxes)
		return err
	}).After(m.Bounce), nil
}

func countMost[T broadside.Float, V broadside.Vec[T]](f *work.Fixture[T, V], a *work.Asker[T, V]) measure.Trial {
	q := broadside.InBox(most(f))
	return repeated(16, func(int) { a.Of.Count(q) })
}

// repeated is the trial of a call too short to time alone.
func repeated(times int, call func(i int)) measure.Trial {
	return measure.Timed(times, func() error {
		for i := range times {
			call(i)
		}
		return nil
	})
}
