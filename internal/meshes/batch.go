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
	for i := range qs {
		if !unwrap.Query(&qs[i]).Valid() {
			return fmt.Errorf("query %d: %w", i, qs[i].Err())
		}
	}
	return nil
}

// FirstOfEach is First for valid queries: query i on mesh i, or all on one mesh. A miss has Face -1.
func FirstOfEach[T broadside.Float, V broadside.Vec[T]](hits []Hit[T, V], ms []*Mesh[T, V], qs []query.Params[T, V]) {
	if len(qs) >= fewestMembers {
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
	if len(qs) >= fewestMembers {
		runBatch(nil, found, ms, qs)
		return
	}
	for i := range qs {
		found[i] = meshOf(ms, i).Any(&qs[i])
	}
}

// fewestMembers is the queries that repay the clearing of a batch's walkers.
const fewestMembers = 8

func meshOf[T broadside.Float, V broadside.Vec[T]](ms []*Mesh[T, V], i int) *Mesh[T, V] {
	return ms[min(i, len(ms)-1)]
}

// runBatch fills in hits, or if that is nil, found. Queries of the same search take turns in the kernel,
// which takes each to its end or to its first stop. The rest of a walk runs alone.
func runBatch[T broadside.Float, V broadside.Vec[T]](hits []Hit[T, V], found []bool, ms []*Mesh[T, V], qs []query.Params[T, V]) {
	var walkers [abi.Members]abi.Walker[T, V]
	var slabs [abi.Members]*abi.Word
	var searches [abi.Members]abi.Search
	for from := 0; from < len(qs); from += abi.Members {
		group := qs[from:min(from+abi.Members, len(qs))]
		var batches [abi.EachPoint + 1]abi.Batch
		for member := range group {
			m, w, q := meshOf(ms, from+member), &walkers[member], &group[member]
			if q.Kind == query.Planes {
				continue
			}
			search := m.start(w, q, hits != nil)
			slabs[member], searches[member] = m.slab, search
			if search <= abi.EachPoint {
				batches[search].Add(uint8(member), w.Next)
			}
		}
		for search := range batches {
			for b := &batches[search]; b.Nodes+b.Leaves > 0; {
				dispatch.SeekBatch(abi.Search(search), b, walkers[:], slabs[:])
			}
		}
		for member := range group {
			i := from + member
			m, w, q := meshOf(ms, i), &walkers[member], &group[member]
			switch frustum := q.Kind == query.Planes; {
			case hits == nil && frustum:
				found[i] = m.Any(q)
			case hits == nil:
				found[i] = m.finishAny(searches[member], w, q)
			case frustum && m.First(q, &hits[i]):
			case frustum || !m.finishFirst(searches[member], w, q, &hits[i]):
				hits[i] = Hit[T, V]{Face: -1}
			}
		}
	}
}
