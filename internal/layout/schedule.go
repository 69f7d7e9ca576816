package layout

import (
	"math"
	"slices"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
)

// Upkeep has one scheduler. It counts in items, since a clock would not be deterministic.
//
// Each chunk has a rate, which says how much worse it is than a rebuilt one would be. An edit adds its
// chunk's rate to the credit of the layer (charge), and ends by rebuilding the worst chunks that the credit
// covers (spend). So a tree in good shape pays nothing. And since chunks share the credit, they are rebuilt
// one after another even if they all age together.

// schedule is the scheduler's state for one layer.
type schedule struct {
	credit int      // in items times rateUnit
	worst  dueChunk // of the chunks that were charged since the last rebuild
}

// price returns the credit that rebuilding some items takes. fewItems stands for the fixed cost.
func price(items int) int { return (items + fewItems) * rateUnit }

// covers reports whether a rebuild of some items can be paid for, on behalf of a due chunk.
func (s *schedule) covers(c dueChunk, items int) bool {
	return s.credit >= price(items) || c.rate() == overRoom
}

// dueChunk names a chunk that has a rate, and 0 names none. It packs the rate, the size and the root
// from the high bits down, so the worst chunk has the greatest value.
type dueChunk uint64

func newDueChunk(root block.Ref, rate uint8, size int) dueChunk {
	return dueChunk(rate)<<48 | dueChunk(min(size, math.MaxUint16))<<32 | dueChunk(root)
}

// root returns the chunk's root when it was charged. Since then, the block may have been freed or reused.
func (c dueChunk) root() block.Ref { return block.Ref(c) }
func (c dueChunk) size() int       { return int(uint16(c >> 32)) }
func (c dueChunk) rate() uint8     { return uint8(c >> 48) }

// chunkState is what the scheduler knows of a chunk. It is kept as the note of the chunk's root.
type chunkState struct {
	rate   uint8
	edits  int // since the last survey; 0 only if there were none since the chunk was built
	blocks int // of the chunk, less one, so that a new leaf has the state 0
}

// A note has 12 bits for each count.
const maxCount = 1<<12 - 1

func (l *Layout[T, V]) stateOf(root block.Ref) chunkState {
	note := l.f.Note(root)
	return chunkState{rate: uint8(note), edits: int(note >> 8 & maxCount), blocks: int(note >> 20)}
}

func (c chunkState) note() uint32 {
	return uint32(c.rate) | uint32(c.edits)<<8 | uint32(min(max(c.blocks, 0), maxCount))<<20
}

// needsSurvey reports whether, after some more edits, three quarters of a chunk's items have had one.
func (c chunkState) needsSurvey(size, edits int) bool {
	return 4*(c.edits+edits) >= 3*min(size, maxChunk)+fewItems/2
}

// markBuilt gives a new chunk of so many blocks its state.
func (l *Layout[T, V]) markBuilt(root block.Ref, blocks int) {
	l.f.SetNote(root, chunkState{blocks: blocks - 1}.note())
}

// markDue gives a chunk the highest rate, which it keeps until it is rebuilt.
func (l *Layout[T, V]) markDue(root block.Ref) {
	state := l.stateOf(root)
	state.rate = max(state.rate, maxRate)
	l.f.SetNote(root, state.note())
}

// edits is some edits of one chunk.
type edits struct {
	count  int
	blocks int // that they have added, or if negative freed
}

// charge accounts for some edits of the chunk at an anchor. It returns the chunk if that is due.
func (l *Layout[T, V]) charge(anchor block.Addr, e edits) dueChunk {
	root := l.f.At(anchor)
	invariant.Assert(root != 0 && e.count > 0, "a charge is for edits of a chunk")
	size := int(l.f.Sizes[root.Index()])
	wrongSize := size > maxChunk || size < minChunk && l.underCanopy(anchor)
	if root.IsLeaf() && !wrongSize {
		l.f.SetNote(root, 0) // a rebuild could not improve a single leaf
		return 0
	}
	state := l.stateOf(root)
	state.blocks += e.blocks
	if state.needsSurvey(size, e.count) {
		state.edits = 1
		if state.rate < maxRate {
			state.rate = l.survey(anchor, state.blocks+1)
		}
	} else {
		state.edits += e.count
	}
	switch {
	case state.blocks >= maxBlocks(size):
		state.rate = overRoom
	case wrongSize:
		state.rate = max(state.rate, maxRate)
	}
	l.f.SetNote(root, state.note())
	if state.rate == 0 {
		return 0
	}

	due := newDueChunk(root, state.rate, size)
	s := &l.schedules[LayerOf(l.f, anchor)]
	s.credit += min(e.count*int(min(state.rate, maxRate)), price(size))
	s.worst = max(s.worst, due)
	return due
}

// maxBlocks returns the most blocks that a chunk of some items may have before it is rebuilt at once.
// So the blocks that an index needs follow from its items alone, whatever the edits were.
func maxBlocks(items int) int { return items*chunkBlocks/perItems + spareBlocks }

// spend ends every call that has edited so many items of a layer. It rebuilds the due chunks, worst
// first, for as long as the credit lasts. It knows of the worst one that was charged, and after a bulk
// move also of the others in scratch.due.
func (l *Layout[T, V]) spend(layer Layer, edited int) {
	if s := &l.schedules[layer]; s.worst != 0 && s.covers(s.worst, s.worst.size()) {
		l.rebuildDue(layer, edited)
	}
	l.scratch.due = l.scratch.due[:0]
}

func (l *Layout[T, V]) rebuildDue(layer Layer, edited int) {
	s := &l.schedules[layer]
	l.scratch.due = append(l.scratch.due, s.worst)
	s.worst = 0
	slices.Sort(l.scratch.due)
	for _, listed := range slices.Backward(l.scratch.due) {
		anchor, found := l.f.AnchorOf(listed.root())
		if !found || LayerOf(l.f, anchor) != layer {
			continue
		}
		root := l.f.At(anchor)
		chunk := newDueChunk(root, l.stateOf(root).rate, l.f.SizeAt(anchor))
		if chunk.rate() == 0 {
			continue // it has been rebuilt along with a neighbour
		}
		p := l.partAt(anchor)
		if chunk.rate() != overRoom {
			// A bulk move may wait for the credit to rebuild many neighbours together.
			l.widen(&p, min(max(s.credit/rateUnit-fewItems, edited/partShare), edited*maxRate/rateUnit))
		}
		if !s.covers(chunk, p.size) {
			s.worst = max(s.worst, chunk)
			return
		}
		s.credit = max(s.credit-price(p.size), 0)
		l.rebuildPart(p)
	}
	// Credit that no chunk is waiting for would only pay for a slow call later.
	s.credit = 0
}
