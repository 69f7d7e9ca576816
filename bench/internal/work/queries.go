package work

import (
	"errors"
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/soa"
	"github.com/broadside/broadside/trees"
)

const (
	// Neighbours is the k of nearest-neighbour queries.
	Neighbours = 8
	// FlatBoxes is the length of a flat scan: few enough boxes to stay in the nearest cache.
	FlatBoxes = 768

	flatQueries = 2000
	batchSize   = 1024
)

// Tally sums up answers, so that two libraries can be seen to do the same work.
type Tally struct {
	Hits     int
	Distance float64 // to each ray's hit, or to each point's farthest neighbour
}

// Asker runs queries as a program would: it makes each from its shape, and reuses its buffers.
type Asker[T broadside.Float, V broadside.Vec[T]] struct {
	Of trees.Searcher[T, V]

	ids     []int32
	hits    []broadside.Hit[T, V]
	pairs   []broadside.Pair
	batch   []broadside.Query[T, V]
	matches []broadside.Match
}

// List lists the ids that match one query, and returns their number.
func (a *Asker[T, V]) List(q broadside.Query[T, V]) int {
	a.ids = a.Of.AppendIDs(a.ids[:0], q)
	return len(a.ids)
}

// Boxes lists the ids in each box.
func (a *Asker[T, V]) Boxes(boxes []broadside.Box[T, V]) (t Tally) {
	for i := range boxes {
		a.ids = a.Of.AppendIDs(a.ids[:0], broadside.InBox(boxes[i]))
		t.Hits += len(a.ids)
	}
	return t
}

// Spheres lists the ids in each sphere.
func (a *Asker[T, V]) Spheres(spheres []broadside.Sphere[T, V]) (t Tally) {
	for i := range spheres {
		a.ids = a.Of.AppendIDs(a.ids[:0], broadside.InSphere(spheres[i]))
		t.Hits += len(a.ids)
	}
	return t
}

// BoxBatches is Boxes in batches.
func (a *Asker[T, V]) BoxBatches(boxes []broadside.Box[T, V]) (t Tally, err error) {
	for chunk := range slices.Chunk(boxes, batchSize) {
		a.batch = a.batch[:0]
		for i := range chunk {
			a.batch = append(a.batch, broadside.InBox(chunk[i]))
		}
		hits, err := a.Batch(a.batch)
		if err != nil {
			return t, err
		}
		t.Hits += hits
	}
	return t, nil
}

// Batch lists the matches of one batch, and returns their number.
func (a *Asker[T, V]) Batch(queries []broadside.Query[T, V]) (hits int, err error) {
	a.matches, err = a.Of.AppendBatch(a.matches[:0], queries)
	return len(a.matches), err
}

// Rays finds the closest box on each ray.
func (a *Asker[T, V]) Rays(rays []broadside.Ray[T, V]) (t Tally) {
	for i := range rays {
		if hit, ok := a.Of.First(broadside.OnRay(rays[i]), nil); ok {
			t.Hits++
			t.Distance += float64(hit.Entry)
		}
	}
	return t
}

// Nearest finds the nearest boxes to each point.
func (a *Asker[T, V]) Nearest(points []V) (t Tally) {
	for _, p := range points {
		endless := broadside.Sphere[T, V]{Center: p, Radius: T(math.Inf(1))}
		a.hits = a.Of.AppendNearest(a.hits[:0], broadside.InSphere(endless), Neighbours)
		if n := len(a.hits); n > 0 {
			t.Hits += n
			t.Distance += math.Sqrt(float64(a.hits[n-1].DistSq))
		}
	}
	return t
}

// Pairs lists all overlapping pairs. The next call reuses the slice.
func (a *Asker[T, V]) Pairs() []broadside.Pair {
	a.pairs = a.Of.AppendPairs(a.pairs[:0])
	return a.pairs
}

// Columns returns boxes as the flat kernels take them.
func Columns[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V]) (*soa.Boxes[T, V], error) {
	columns := new(soa.Boxes[T, V])
	for _, b := range boxes {
		if err := columns.Append(b, broadside.All); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// KernelScan counts the boxes in each query box with the flat kernel.
func KernelScan[T broadside.Float, V broadside.Vec[T]](columns *soa.Boxes[T, V], queries []broadside.Box[T, V]) (t Tally) {
	for i := range queries {
		t.Hits += kernels.Count(columns, broadside.InBox(queries[i]))
	}
	return t
}

// PlainScan is KernelScan as one writes it without a library.
func PlainScan[T broadside.Float, V broadside.Vec[T]](boxes, queries []broadside.Box[T, V]) (t Tally) {
	for _, q := range queries {
		z := len(q.Min) - 1
		for i := range boxes {
			b := &boxes[i]
			if b.Min[0] <= q.Max[0] && b.Max[0] >= q.Min[0] && b.Min[1] <= q.Max[1] && b.Max[1] >= q.Min[1] &&
				(z == 1 || b.Min[z] <= q.Max[z] && b.Max[z] >= q.Min[z]) {
				t.Hits++
			}
		}
	}
	return t
}

// On runs f on the given back end, and then goes back to the one before.
func On(backend kernels.Backend, f func() error) error {
	before := kernels.Active()
	if err := kernels.Use(backend); err != nil {
		return err
	}
	return errors.Join(f(), kernels.Use(before))
}
