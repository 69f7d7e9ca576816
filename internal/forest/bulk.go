package forest

import (
	"math"
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// Locate returns the address of each id, and whether all are present and all boxes can be stored.
// The addresses are valid until the next edit.
func (f *Forest[T, V]) Locate(ids []int32, boxes []broadside.Box[T, V]) ([]block.Addr, bool) {
	f.scratch.measure(0, len(ids))
	f.scratch.lastMove = len(ids)
	addrs := reuse.Resize(f.scratch.moves.addrs, len(ids))
	f.scratch.moves.addrs = addrs
	if parts := par.Parts(f.Workers, len(ids), itemGrain); parts > 1 {
		var failed atomic.Bool
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(ids), parts, i)
			if !f.locate(addrs[from:to], ids[from:to], boxes[from:to]) {
				failed.Store(true)
			}
		})
		return addrs, !failed.Load()
	}
	return addrs, f.locate(addrs, ids, boxes)
}

func (f *Forest[T, V]) locate(addrs []block.Addr, ids []int32, boxes []broadside.Box[T, V]) bool {
	addrs = addrs[:len(ids)]
	dense := f.addrs.Dense()
	for i, id := range ids {
		if uint(id) < uint(len(dense)) {
			addrs[i] = dense[id]
		} else {
			addrs[i] = f.addrs.Get(id)
		}
		if addrs[i] == 0 {
			return false
		}
	}
	return allStorable(boxes[:len(ids)])
}

// Moved is what a bulk move has refitted. The lists are valid until the next bulk move or Refit,
// but any edit may free the blocks that they name.
type Moved struct {
	Leaves []abi.Link   // in the order of a walk
	Chunks []MovedChunk // those of more than one leaf
}

// MovedChunk is a chunk, and how many of its leaves were refitted.
type MovedChunk struct {
	Root   block.Ref
	Leaves int32
}

// MoveAll writes boxes to their addresses in order, and refits all that lies above them.
func (f *Forest[T, V]) MoveAll(addrs []block.Addr, boxes []broadside.Box[T, V]) Moved {
	if f.journal != nil {
		for _, s := range addrs {
			f.touch(s.Index())
			f.touch(f.meta[s.Index()].parent.Index())
		}
	}
	// Both ways give the same result. A gather passes over the whole slab, free blocks included.
	if len(addrs)/gatherMoves < len(f.Blocks) || uint64(len(addrs)) >= math.MaxUint32 {
		f.scatter(addrs, boxes)
	} else {
		f.gatherAll(addrs, boxes)
	}
	f.refitAbove()
	return Moved{f.scratch.moves.leaves, f.scratch.moves.chunks}
}

// scatter writes each box to its leaf, and then refits those.
func (f *Forest[T, V]) scatter(addrs []block.Addr, boxes []broadside.Box[T, V]) {
	leaves := reuse.Resize(f.scratch.moves.leaves, len(addrs))
	n := 0
	for i, s := range addrs {
		f.Blocks[s.Index()].SetBox(s.Lane(), &boxes[i])
		// Whether the leaf is listed already cannot be predicted, so there is no branch on it.
		m := &f.meta[s.Index()]
		leaves[n] = abi.Link{Child: s.Leaf(), Addr: m.parent}
		n += int(m.stale ^ 1)
		m.stale = 1
	}
	f.scratch.moves.leaves = leaves[:n]
	for _, link := range leaves[:n] {
		f.meta[link.Child.Index()].stale = 0
	}
	f.refitLeaves(leaves[:n])
}

// gatherAll goes through the blocks in order, and fetches each lane's box. When many items move, that
// beats scatter: writing a box at random touches several cache lines, and reading one touches only one.
func (f *Forest[T, V]) gatherAll(addrs []block.Addr, boxes []broadside.Box[T, V]) {
	s := &f.scratch.moves
	blocks := len(f.Blocks)
	// With room for the whole slab, these need not grow when it fills.
	s.sources = reuse.Resize(s.sources, cap(f.Blocks))[:blocks]
	s.leaves = reuse.Resize(s.leaves, cap(f.Blocks))[:blocks]
	sources := s.sources
	parts := par.Parts(f.Workers, len(addrs), itemGrain)
	if parts == 1 {
		for i, addr := range addrs {
			sources[addr.Index()][addr.Lane()] = uint32(i) + 1
		}
		s.leaves = s.leaves[:len(f.gather(0, blocks, boxes))]
		return
	}
	lists := make([][]abi.Link, parts)
	par.Do(parts, parts, func(i int) {
		from, to := par.Range(blocks, parts, i)
		noteSources(sources, addrs, uint32(from), uint32(to))
		lists[i] = f.gather(from, to, boxes)
	})
	s.leaves = s.leaves[:0]
	for _, list := range lists {
		s.leaves = append(s.leaves, list...)
	}
}

// noteSources fills in the sources of some blocks. Each worker reads all addresses, so an id's last box wins.
func noteSources(sources [][block.Lanes]uint32, addrs []block.Addr, from, to uint32) {
	var own [256]uint32
	for start := 0; start < len(addrs); start += len(own) {
		n := 0
		for i, addr := range addrs[start:min(start+len(own), len(addrs))] {
			// Whose block it is cannot be predicted, so there is no branch on it.
			own[uint8(n)] = uint32(start + i)
			n += query.Bit(addr.Index()-from < to-from)
		}
		for _, i := range own[:n] {
			sources[addrs[i].Index()][addrs[i].Lane()] = i + 1
		}
	}
}

// gather writes and refits the leaves among some blocks, and zeroes their sources for the next
// call. It returns the leaves that it refitted, in the part of scratch.leaves that has the same range.
func (f *Forest[T, V]) gather(from, to int, boxes []broadside.Box[T, V]) []abi.Link {
	s := abi.Gather{Sources: f.scratch.moves.sources}
	leaves := f.scratch.moves.leaves[from:from:to]
	for ; from < to; from += gatherRun {
		end := min(from+gatherRun, to)
		s.Leaves = leaves[len(leaves):]
		for i := from; i < end; i++ {
			if at := &s.Sources[i]; at[0]|at[1]|at[2]|at[3]|at[4]|at[5]|at[6]|at[7] != 0 {
				s.Leaves = append(s.Leaves, abi.Link{Child: block.Addr(i * block.Lanes).Leaf(), Addr: f.meta[i].parent})
			}
		}
		if len(s.Leaves) == 0 {
			continue
		}
		dispatch.Gather(&s, boxes, f.Blocks)
		clear(s.Sources[from:end])
		f.refitInOrder(s.Leaves)
		leaves = leaves[:len(leaves)+len(s.Leaves)]
	}
	return leaves
}
