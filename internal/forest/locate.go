package forest

import (
	"sync/atomic"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
)

// itemGrain is the fewest moves worth a goroutine.
const itemGrain = 8192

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
		if slots[i] == 0 || !Storable(&boxes[i]) {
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
	if parts := par.Parts(f.Workers, len(slots), itemGrain); parts > 1 {
		var renewed atomic.Bool
		par.Do(parts, parts, func(i int) {
			if from, to := par.Range(len(f.Blocks), parts, i); f.writeShare(slots, boxes, rule, uint32(from), uint32(to)) {
				renewed.Store(true)
			}
		})
		return renewed.Load()
	}
	return f.write(slots, boxes, rule)
}

// writeShare writes the boxes that belong to a range of blocks. Sharing by block, and not by
// position, keeps workers off each other's cache lines and lets an id's last box win.
func (f *Forest[T, V]) writeShare(slots []block.Slot, boxes []broadside.Box[T, V], rule Fatten[T, V], from, to uint32) (renewed bool) {
	const chunk = 256
	var mySlots [chunk]block.Slot
	var myBoxes [chunk]broadside.Box[T, V]
	for start := 0; start < len(slots); start += chunk {
		n := 0
		for i := start; i < min(start+chunk, len(slots)); i++ {
			mySlots[n%chunk], myBoxes[n%chunk] = slots[i], boxes[i]
			n += int((uint64(slots[i].Index()-from) - uint64(to-from)) >> 63)
		}
		renewed = f.write(mySlots[:n], myBoxes[:n], rule) || renewed
	}
	return renewed
}

func (f *Forest[T, V]) write(slots []block.Slot, boxes []broadside.Box[T, V], rule Fatten[T, V]) (renewed bool) {
	blocks := f.Blocks
	boxes = boxes[:len(slots)]
	for i, s := range slots {
		blocks[s.Index()].SetBox(s.Lane(), &boxes[i])
	}
	if f.fat == nil {
		return true
	}
	var old, fresh broadside.Box[T, V]
	for i, s := range slots {
		fat := &f.fat[s.Index()]
		fat.Box(s.Lane(), &old)
		if rule.Fresh(&fresh, &boxes[i], nil); !rule.Holds(&old, &fresh, &boxes[i]) {
			fat.SetBox(s.Lane(), &fresh)
			renewed = true
		}
	}
	return renewed
}
