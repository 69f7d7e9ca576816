package meshes

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/unwrap"
)

// CheckBatch refuses a batch that has an invalid query, or too little room for its results.
func CheckBatch[T broadside.Float, V broadside.Vec[T]](results int, qs []broadside.Query[T, V]) error {
	if results < len(qs) {
		return fmt.Errorf("%w: %d results for %d queries", broadside.ErrInvalid, results, len(qs))
	}
	return unwrap.Check(qs)
}

// Batch sets hits[i] to the First of qs[i], or if hits is nil, found[i] to its Any. The queries are valid.
// A miss has Face -1.
func (m *Mesh[T, V]) Batch(hits []Hit[T, V], found []bool, qs []query.Params[T, V]) {
	runBatch(hits, found, targets[T, V]{mesh: m}, qs)
}

// targets is what the queries of a batch search: all one mesh, or else each an instance.
type targets[T broadside.Float, V broadside.Vec[T]] struct {
	mesh   *Mesh[T, V]
	worlds []worldRay[T, V]
}

// of returns the mesh and the world of query i.
func (t *targets[T, V]) of(i int) (*Mesh[T, V], *worldRay[T, V]) {
	if t.mesh != nil {
		return t.mesh, nil
	}
	return t.worlds[i].instance.mesh, &t.worlds[i]
}

// oneByOne is runBatch for queries that are too few to take turns.
func oneByOne[T broadside.Float, V broadside.Vec[T]](hits []Hit[T, V], found []bool, all targets[T, V], qs []query.Params[T, V]) {
	for i := range qs {
		m, world := all.of(i)
		if hits == nil {
			found[i] = m.Any(&qs[i], world)
		} else if !m.First(&qs[i], world, &hits[i]) {
			hits[i] = Hit[T, V]{Face: -1}
		}
	}
}

// crew is the memory of a batch. It is too large for the stack, where each call would clear it.
type crew[T broadside.Float, V broadside.Vec[T]] struct {
	walkers  [abi.Members]abi.Walker[T, V]
	slabs    [abi.Members]*abi.Word
	searches [abi.Members]abi.Search
	batches  [abi.EachPoint + 1]abi.Batch
}

// runBatch fills in hits, or if that is nil, found. Queries of the same search take turns in the kernel,
// which takes each to its end or to its first stop. The rest of a walk runs alone.
func runBatch[T broadside.Float, V broadside.Vec[T]](hits []Hit[T, V], found []bool, all targets[T, V], qs []query.Params[T, V]) {
	if len(qs) < abi.FewestMembers {
		oneByOne(hits, found, all, qs)
		return
	}
	loan := borrow[T, V]()
	if loan.crew == nil {
		loan.crew = new(crew[T, V])
	}
	c := loan.crew
	for from := 0; from < len(qs); from += abi.Members {
		group := qs[from:min(from+abi.Members, len(qs))]
		some := targets[T, V]{all.mesh, all.worlds[min(from, len(all.worlds)):]}
		c.run(&some, group, hits != nil)
		if hits != nil {
			c.finishFirst(hits[from:], &some, group)
		} else {
			c.finishAny(found[from:], &some, group)
		}
	}
	clear(c.slabs[:min(len(qs), abi.Members)]) // the crew must not keep a mesh alive
	loan.giveBack()
}

func (c *crew[T, V]) run(some *targets[T, V], qs []query.Params[T, V], first bool) {
	for i := range qs {
		if qs[i].Shape == query.Planes {
			continue
		}
		m, world := some.of(i)
		w := &c.walkers[i]
		search := m.start(w, &qs[i], world, first)
		c.slabs[i], c.searches[i] = m.slab, search
		if search <= abi.EachPoint {
			c.batches[search].Add(uint32(i), w.Next)
		}
	}
	sample, _ := some.of(0) // the first mesh stands for all
	for search := range c.batches {
		for b := &c.batches[search]; b.Nodes+b.Leaves > 0; {
			b.Prefetch = uint32(query.Bit(sample.Len() >= abi.PrefetchFaces))
			dispatch.SeekBatch(abi.Search(search), b, c.walkers[:], c.slabs[:])
		}
	}
}

func (c *crew[T, V]) finishFirst(hits []Hit[T, V], some *targets[T, V], qs []query.Params[T, V]) {
	for i := range qs {
		m, world := some.of(i)
		w, q, hit := &c.walkers[i], &qs[i], &hits[i]
		*hit = Hit[T, V]{Face: -1}
		switch {
		case q.Shape == query.Planes:
			m.First(q, nil, hit)
		case c.searches[i] != abi.FirstRay || !w.Ended():
			m.finishFirst(c.searches[i], w, q, world, hit)
		case w.Face != abi.NoFace:
			describeRay(hit, w, q, m.leaf(w.Addr.Leaf()), w.Addr.Lane(), w.Best)
		}
	}
}

func (c *crew[T, V]) finishAny(found []bool, some *targets[T, V], qs []query.Params[T, V]) {
	for i := range qs {
		m, world := some.of(i)
		switch w, q := &c.walkers[i], &qs[i]; {
		case q.Shape == query.Planes:
			found[i] = m.Any(q, nil)
		case w.Settled():
			found[i] = w.Lanes != 0
		default:
			found[i] = m.finishAny(c.searches[i], w, q, world)
		}
	}
}
