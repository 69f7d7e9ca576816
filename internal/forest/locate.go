package forest

import (
	"math"
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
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
	s := f.reuse()
	s.slots = Resize(s.slots, len(ids))
	if parts := par.Parts(f.Workers, len(ids), itemGrain); parts > 1 {
		var failed atomic.Bool
		par.Do(parts, parts, func(i int) {
			if from, to := par.Range(len(ids), parts, i); !f.locate(s.slots[from:to], ids[from:to], boxes[from:to]) {
				failed.Store(true)
			}
		})
		return s.slots, !failed.Load()
	}
	return s.slots, f.locate(s.slots, ids, boxes)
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

// Fatten is the rule for fat boxes.
type Fatten[T broadside.Float, V broadside.Vec[T]] struct{ Margin, Stretch T }

// Fresh sets fat to the fat box of a box that is moving by delta, if that is not nil.
func (r Fatten[T, V]) Fresh(fat, box *broadside.Box[T, V], delta *V) {
	for k := range len(box.Min) {
		fat.Min[k], fat.Max[k] = box.Min[k]-r.Margin, box.Max[k]+r.Margin
		if delta != nil {
			ahead := T(r.Stretch * (*delta)[k])
			fat.Min[k], fat.Max[k] = fat.Min[k]+min(ahead, 0), fat.Max[k]+max(ahead, 0)
		}
	}
}

// Holds reports whether an old fat box still serves: it holds the box, and lies within four margins
// of a fresh one.
func (r Fatten[T, V]) Holds(old, fresh, box *broadside.Box[T, V]) bool {
	var most broadside.Box[T, V]
	for k := range len(box.Min) {
		most.Min[k], most.Max[k] = fresh.Min[k]-T(4*r.Margin), fresh.Max[k]+T(4*r.Margin)
	}
	return encloses(old, box) && encloses(&most, old)
}

// WriteAll writes boxes to their slots in order, and renews the fat boxes that no longer serve. It
// changes no lane above, and reports whether those may need to.
func (f *Forest[T, V]) WriteAll(slots []block.Slot, boxes []broadside.Box[T, V], rule Fatten[T, V]) bool {
	if f.journal != nil {
		for _, s := range slots {
			f.touch(s.Index())
		}
	}
	if len(slots) < f.Len/gatherShare || uint64(len(slots)) >= math.MaxUint32 {
		renewed := f.fat == nil
		for i, s := range slots {
			f.Blocks[s.Index()].SetBox(s.Lane(), &boxes[i])
			renewed = f.fat != nil && f.renewFat(s, &boxes[i], rule) || renewed
		}
		return renewed
	}
	// A box lies on several cache lines of its block, and on one of the caller's slice. So it pays to
	// go through the blocks in order, and fetch each lane's box.
	sources := Resize(f.scratch.sources, len(f.Blocks))
	f.scratch.sources = sources
	clear(sources)
	for i, s := range slots {
		sources[s.Index()][s.Lane()] = uint32(i) + 1
	}
	if parts := par.Parts(f.Workers, len(slots), itemGrain); parts > 1 {
		var renewed atomic.Bool
		par.Do(parts, parts, func(i int) {
			if from, to := par.Range(len(sources), parts, i); f.gather(from, to, boxes, rule) {
				renewed.Store(true)
			}
		})
		return renewed.Load()
	}
	return f.gather(0, len(sources), boxes, rule)
}

func (f *Forest[T, V]) gather(from, to int, boxes []broadside.Box[T, V], rule Fatten[T, V]) (renewed bool) {
	sources := f.scratch.sources
	for i := from; i < to; i++ {
		if f.Blocks[i].Gather(boxes, &sources[i]); f.fat == nil {
			continue
		}
		for lane, at := range &sources[i] {
			renewed = at != 0 && f.renewFat(block.Slot(i*block.Lanes+lane), &boxes[at-1], rule) || renewed
		}
	}
	return renewed || f.fat == nil
}

// renewFat reports whether a box needed a new fat box.
func (f *Forest[T, V]) renewFat(s block.Slot, box *broadside.Box[T, V], rule Fatten[T, V]) bool {
	var old, fresh broadside.Box[T, V]
	fat := &f.fat[s.Index()]
	fat.Box(s.Lane(), &old)
	if rule.Fresh(&fresh, box, nil); rule.Holds(&old, &fresh, box) {
		return false
	}
	fat.SetBox(s.Lane(), &fresh)
	return true
}
