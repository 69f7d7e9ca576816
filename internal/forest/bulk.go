package forest

import (
	"math"
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
)

const (
	// itemGrain is the fewest moves worth a goroutine.
	itemGrain = 8192
	// gatherShare is the part of the items that must move for a pass over all blocks to pay.
	gatherShare = 3
)

// Locate returns the slot of each id, and whether all are present and all boxes can be stored.
// The slots are valid until the next edit.
func (f *Forest[T, V]) Locate(ids []int32, boxes []broadside.Box[T, V]) ([]block.Slot, bool) {
	f.scratch.measure(0, len(ids))
	slots := reuse.Resize(f.scratch.slots, len(ids))
	f.scratch.slots = slots
	if parts := par.Parts(f.Workers, len(ids), itemGrain); parts > 1 {
		var failed atomic.Bool
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(ids), parts, i)
			if !f.locate(slots[from:to], ids[from:to], boxes[from:to]) {
				failed.Store(true)
			}
		})
		return slots, !failed.Load()
	}
	return slots, f.locate(slots, ids, boxes)
}

func (f *Forest[T, V]) locate(slots []block.Slot, ids []int32, boxes []broadside.Box[T, V]) bool {
	slots, boxes = slots[:len(ids)], boxes[:len(ids)]
	dense := f.slots.Dense()
	for i, id := range ids {
		if uint(id) < uint(len(dense)) {
			slots[i] = dense[id]
		} else {
			slots[i] = f.slots.Get(id)
		}
		if slots[i] == 0 || !block.Storable(&boxes[i]) {
			return false
		}
	}
	return true
}

// MoveAll writes boxes to their slots in order, and renews the fat boxes that no longer serve. If a
// leaf may have new bounds, it refits some zones, which must hold all the slots, and reports true.
func (f *Forest[T, V]) MoveAll(slots []block.Slot, boxes []broadside.Box[T, V], zones uint8) bool {
	if !f.writeAll(slots, boxes) {
		return false
	}
	for zone := range block.Lanes {
		if zones>>zone&1 != 0 {
			f.Refit(Top.Slot(zone))
		}
	}
	return true
}

func (f *Forest[T, V]) writeAll(slots []block.Slot, boxes []broadside.Box[T, V]) bool {
	if f.journal != nil {
		for _, s := range slots {
			f.touch(s.Index())
		}
	}
	if len(slots) < f.Len/gatherShare || uint64(len(slots)) >= math.MaxUint32 {
		renewed := f.fat == nil
		for i, s := range slots {
			f.Blocks[s.Index()].SetBox(s.Lane(), &boxes[i])
			renewed = f.fat != nil && f.renewFat(s, &boxes[i]) || renewed
		}
		return renewed
	}
	// A box lies on several cache lines of its block, and on one of the caller's slice. So it pays to
	// go through the blocks in order, and fetch each lane's box.
	sources := reuse.Resize(f.scratch.sources, len(f.Blocks))
	f.scratch.sources = sources
	clear(sources)
	for i, s := range slots {
		sources[s.Index()][s.Lane()] = uint32(i) + 1
	}
	if parts := par.Parts(f.Workers, len(slots), itemGrain); parts > 1 {
		var renewed atomic.Bool
		par.Do(parts, parts, func(i int) {
			from, to := par.Range(len(sources), parts, i)
			if f.gather(from, to, boxes) {
				renewed.Store(true)
			}
		})
		return renewed.Load()
	}
	return f.gather(0, len(sources), boxes)
}

func (f *Forest[T, V]) gather(from, to int, boxes []broadside.Box[T, V]) (renewed bool) {
	sources := f.scratch.sources
	for i := from; i < to; i++ {
		f.Blocks[i].Gather(boxes, &sources[i])
		if f.fat == nil {
			continue
		}
		for lane, at := range &sources[i] {
			renewed = at != 0 && f.renewFat(block.Slot(i*block.Lanes+lane), &boxes[at-1]) || renewed
		}
	}
	return renewed || f.fat == nil
}
