package main

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
)

// setup makes the trial of one operation on one structure.
type setup[T broadside.Float, V broadside.Vec[T]] func(*rig[T, V], structure) (measure.Trial, error)

// operation is a row of the matrix.
type operation[T broadside.Float, V broadside.Vec[T]] struct {
	name, unit, about string
	on                []structure
	setup             setup[T, V]
}

func operations[T broadside.Float, V broadside.Vec[T]]() []operation[T, V] {
	return slices.Concat(scans[T, V](), searches[T, V](), edits[T, V]())
}

func operationNamed[T broadside.Float, V broadside.Vec[T]](name string) operation[T, V] {
	all := operations[T, V]()
	return all[slices.IndexFunc(all, func(op operation[T, V]) bool { return op.name == name })]
}

// queryList returns a workload's queries of one shape.
type queryList[T broadside.Float, V broadside.Vec[T]] func(*rig[T, V]) []broadside.Query[T, V]

func listOf[T broadside.Float, V broadside.Vec[T]](query func(*rig[T, V], int) broadside.Query[T, V]) queryList[T, V] {
	return func(r *rig[T, V]) []broadside.Query[T, V] {
		queries := make([]broadside.Query[T, V], len(r.Points))
		for i := range queries {
			queries[i] = query(r, i)
		}
		return queries
	}
}

// flatQueries is how many queries make one pass of a flat scan.
const flatQueries = 2000

func scans[T broadside.Float, V broadside.Vec[T]]() []operation[T, V] {
	type query = broadside.Query[T, V]
	box := listOf(func(r *rig[T, V], i int) query { return broadside.InBox(r.QueryBoxes[i]) })
	sphere := listOf(func(r *rig[T, V], i int) query { return broadside.InSphere(r.Spheres[i]) })
	ray := listOf(func(r *rig[T, V], i int) query { return broadside.OnRay(r.Rays[i]) })
	count := func(columns *soa.Boxes[T, V], q query) { kernels.Count(columns, q) }
	ids, bits, distances := reusing(kernels.AppendIDs[T, V]), reusing(kernels.AppendBits[T, V]), reusing(kernels.AppendDistances[T, V])
	on := []structure{flat}
	return []operation[T, V]{
		{"scan-box", "box", "kernels.AppendIDs on the scene's first 768 boxes", on, scanning(box, ids)},
		{"scan-wrapped", "box", "the same on columns of the caller's own", on, scanningOf(wrapped[T, V], box, ids)},
		{"scan-sphere", "box", "scan-box for a sphere", on, scanning(sphere, ids)},
		{"scan-ray", "box", "the same for a ray", on, scanning(ray, ids)},
		{"scan-sweep", "box", "the same for a sweep", on, scanning(listOf((*rig[T, V]).sweep), ids)},
		{"scan-frustum", "box", "the same for a frustum", on, scanning((*rig[T, V]).frustums, ids)},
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

func (r *rig[T, V]) flatBoxes() []broadside.Box[T, V] {
	return r.Boxes[:min(len(r.Boxes), work.FlatBoxes)]
}

func scanning[T broadside.Float, V broadside.Vec[T]](list queryList[T, V], kernel scan[T, V]) setup[T, V] {
	return scanningOf(work.Columns[T, V], list, kernel)
}

func wrapped[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V]) (*soa.Boxes[T, V], error) {
	var v V
	mins, maxes, view := make([][]T, len(v)), make([][]T, len(v)), new(soa.Boxes[T, V])
	for _, b := range boxes {
		for k := range len(v) {
			mins[k], maxes[k] = append(mins[k], b.Min[k]), append(maxes[k], b.Max[k])
		}
	}
	return view, view.Wrap(mins, maxes, nil)
}

func scanningOf[T broadside.Float, V broadside.Vec[T]](
	store func([]broadside.Box[T, V]) (*soa.Boxes[T, V], error), list queryList[T, V], kernel scan[T, V],
) setup[T, V] {
	return func(r *rig[T, V], _ structure) (measure.Trial, error) {
		columns, err := store(r.flatBoxes())
		queries := list(r)[:flatQueries]
		return measure.Timed(len(r.flatBoxes())*len(queries), func() error {
			for i := range queries {
				kernel(columns, queries[i])
			}
			return nil
		}), err
	}
}

// search makes the trial of a query operation, given an asker of a loaded index.
type search[T broadside.Float, V broadside.Vec[T]] func(*rig[T, V], *work.Asker[T, V]) measure.Trial

func (s search[T, V]) setup(r *rig[T, V], of structure) (measure.Trial, error) {
	index, err := r.shared(of)
	if err != nil {
		return nil, err
	}
	return s(r, &work.Asker[T, V]{Of: index}), nil
}

func searches[T broadside.Float, V broadside.Vec[T]]() []operation[T, V] {
	op := func(name, unit, about string, s search[T, V]) operation[T, V] {
		return operation[T, V]{name, unit, about, indexes, s.setup}
	}
	return []operation[T, V]{
		op("box", "query", "AppendIDs in a box; about 8 hits in the uniform scene", boxes),
		op("box-batch", "query", "the same through AppendBatch", boxBatches),
		op("sphere", "query", "AppendIDs in a sphere", spheres),
		op("squads", "query", "AppendBatch of 64 spheres that lie close together", squads),
		op("ray", "query", "First on a ray as long as the world", rays),
		op("sweep", "query", "AppendIDs on a short sweep", listing(listOf((*rig[T, V]).sweep))),
		op("frustum", "query", "AppendIDs in a short frustum", listing((*rig[T, V]).frustums)),
		op("nearest", "query", "AppendNearest, k = 8", nearest),
		op("count", "query", "Count over most of the world", countMost),
		op("pairs", "item", "AppendPairs", pairs),
	}
}

// timed is the trial of a pass that cannot fail. Its result is dropped.
func timed[R any](units int, pass func() R) measure.Trial {
	return measure.Timed(units, func() error {
		pass()
		return nil
	})
}

func boxes[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	return timed(len(r.QueryBoxes), func() work.Tally { return a.Boxes(r.QueryBoxes) })
}

func boxBatches[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	return measure.Timed(len(r.QueryBoxes), func() error {
		_, err := a.BoxBatches(r.QueryBoxes)
		return err
	})
}

func spheres[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	return timed(len(r.Spheres), func() work.Tally { return a.Spheres(r.Spheres) })
}

func squads[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	queries := r.squads()
	return measure.Timed(len(queries), func() error {
		for squad := range slices.Chunk(queries, squadSize) {
			if _, err := a.Batch(squad); err != nil {
				return err
			}
		}
		return nil
	})
}

func rays[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	return timed(len(r.Rays), func() work.Tally { return a.Rays(r.Rays) })
}

func listing[T broadside.Float, V broadside.Vec[T]](list queryList[T, V]) search[T, V] {
	return func(r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
		queries := list(r)
		return timed(len(queries), func() (hits int) {
			for i := range queries {
				hits += a.List(queries[i])
			}
			return hits
		})
	}
}

func nearest[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	return timed(len(r.Points), func() work.Tally { return a.Nearest(r.Points) })
}

func countMost[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	q := broadside.InBox(r.most())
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

func pairs[T broadside.Float, V broadside.Vec[T]](r *rig[T, V], a *work.Asker[T, V]) measure.Trial {
	return timed(len(r.Boxes), a.Pairs)
}
