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

// FirstOfEach is First for valid queries: query i on mesh i, or all on one mesh. A miss has Face -1.
func FirstOfEach[T broadside.Float, V broadside.Vec[T]](hits []Hit[T, V], ms []*Mesh[T, V], qs []query.Params[T, V]) {
	if len(qs) >= abi.FewestMembers {
		runBatch(hits, nil, ms, qs)
		return
	}
	for i := range qs {
		if !meshOf(ms, i).First(&qs[i], &hits[i]) {
			hits[i] = Hit[T, V]{Face: -1}
		}
	}
}

// AnyOfEach is Any for valid queries: query i on mesh i, or all on one mesh.
func AnyOfEach[T broadside.Float, V broadside.Vec[T]](found []bool, ms []*Mesh[T, V], qs []query.Params[T, V]) {
	if len(qs) >= abi.FewestMembers {
		runBatch(nil, found, ms, qs)
		return
	}
	for i := range qs {
		found[i] = meshOf(ms, i).Any(&qs[i])
	}
}

func meshOf[T broadside.Float, V broadside.Vec[T]](ms []*Mesh[T, V], i int) *Mesh[T, V] {
	return ms[min(i, len(ms)-1)]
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
func runBatch[T broadside.Float, V broadside.Vec[T]](hits []Hit[T, V], found []bool, ms []*Mesh[T, V], qs []query.Params[T, V]) {
	loan := borrow[T, V]()
	if loan.crew == nil {
		loan.crew = new(crew[T, V])
	}
	c := loan.crew
	for from := 0; from < len(qs); from += abi.Members {
		group, meshes := qs[from:min(from+abi.Members, len(qs))], ms[min(from, len(ms)-1):]
		c.run(meshes, group, hits != nil)
		if hits != nil {
			c.finishFirst(hits[from:], meshes, group)
		} else {
			c.finishAny(found[from:], meshes, group)
		}
	}
	clear(c.slabs[:min(len(qs), abi.Members)]) // the crew must not keep a mesh alive
	loan.giveBack()
}

func (c *crew[T, V]) run(ms []*Mesh[T, V], qs []query.Params[T, V], first bool) {
	for i := range qs {
		m, w := meshOf(ms, i), &c.walkers[i]
		if qs[i].Shape == query.Planes {
			continue
		}
		search := m.start(w, &qs[i], first)
		c.slabs[i], c.searches[i] = m.slab, search
		if search <= abi.EachPoint {
			c.batches[search].Add(uint32(i), w.Next)
		}
	}
	for search := range c.batches {
		for b := &c.batches[search]; b.Nodes+b.Leaves > 0; {
			b.Prefetch = uint32(query.Bit(ms[0].Len() >= abi.PrefetchFaces)) // the first mesh stands for all
			dispatch.SeekBatch(abi.Search(search), b, c.walkers[:], c.slabs[:])
		}
	}
}

func (c *crew[T, V]) finishFirst(hits []Hit[T, V], ms []*Mesh[T, V], qs []query.Params[T, V]) {
	for i := range qs {
		m, w, q, hit := meshOf(ms, i), &c.walkers[i], &qs[i], &hits[i]
		*hit = Hit[T, V]{Face: -1}
		switch {
		case q.Shape == query.Planes:
			m.First(q, hit)
		case c.searches[i] != abi.FirstRay || !w.Ended():
			m.finishFirst(c.searches[i], w, q, hit)
		case w.Face != abi.NoFace:
			describeRay(hit, w, q, m.leaf(w.Addr.Leaf()), w.Addr.Lane(), w.Best)
		}
	}
}

func (c *crew[T, V]) finishAny(found []bool, ms []*Mesh[T, V], qs []query.Params[T, V]) {
	for i := range qs {
		switch w, q := &c.walkers[i], &qs[i]; {
		case q.Shape == query.Planes:
			found[i] = meshOf(ms, i).Any(q)
		case w.Settled():
			found[i] = w.Lanes != 0
		default:
			found[i] = meshOf(ms, i).finishAny(c.searches[i], w, q)
		}
	}
}
