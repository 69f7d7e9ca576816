package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

const (
	// refitShare is the part of a layer that must move for one refit of all to beat single moves.
	refitShare = 8
	// replaceWeight is how many stretched leaves do as much harm as an item that leaves, since
	// another tends to come.
	replaceWeight = 1
)

// Update implements Layout.
func (t *Tree[T, V]) Update(s block.Slot, box broadside.Box[T, V]) bool { return t.Move(s, &box, nil) }

// Move is Update for a box that is moving by delta, if that is not nil.
func (t *Tree[T, V]) Move(s block.Slot, box *broadside.Box[T, V], delta *V) bool {
	f := t.f
	var old, fresh broadside.Box[T, V]
	if delta != nil {
		f.EnableFat()
	}
	fat := box
	f.Fat(s, &old)
	if f.HasFat() {
		fat = &fresh
		f.Fatten().Fresh(fat, box, delta)
		if f.Fatten().Holds(&old, fat, box) {
			f.Write(s, box, nil)
			return false
		}
	}
	switch t.move(s, box, fat, false) {
	case stayed:
		return f.HasFat() || !forest.Same(&old, box)
	case stretched:
		t.stretched(f.Zone(s), 1)
	case tooFar:
		leaf, l := f.Block(s.Leaf()), LayerOf(f, s)
		item := forest.Entry[T, V]{ID: int32(leaf.Refs[s.Lane()]), Category: leaf.Cats[s.Lane()], Box: box, Fat: fat}
		t.Remove(s)
		if anchor := t.anchorFor(box, l); t.insert(anchor, item) {
			t.renew(anchor)
		}
	}
	return true
}

// stretched surveys a zone so seldom that each move pays a constant.
func (t *Tree[T, V]) stretched(zone, weight int) {
	anchor := forest.Top.Slot(zone)
	if t.stretches[zone] += weight; t.stretches[zone] > t.f.SizeAt(anchor)/4+fewItems {
		t.stretches[zone] = 0
		t.survey(&t.found, anchor, 0)
		if t.found.slack() {
			t.renew(anchor)
		}
	}
}

// UpdateAll implements Layout.
func (t *Tree[T, V]) UpdateAll(ids []int32, slots []block.Slot, boxes []broadside.Box[T, V]) {
	f := t.f
	sizes := [2]int{Size(f, Static), Size(f, Dynamic)}
	moving := [2]int{Dynamic: len(ids)}
	if sizes[Static] > 0 {
		moving[Dynamic] = 0
		for _, s := range slots {
			moving[LayerOf(f, s)]++
		}
	}
	work, zones := 0, uint8(0)
	for l, n := range moving {
		if n > 0 {
			work += sizes[l]
			zones |= Layer(l).zones()
		}
	}
	if refitShare*len(ids) < work {
		for i, id := range ids {
			t.Move(f.Find(id), &boxes[i], nil)
		}
		return
	}
	if !f.MoveAll(slots, boxes, zones) {
		return
	}
	for l, n := range moving {
		if n > 0 {
			t.mend(Layer(l))
		}
	}
}

// mend restores the quality of a layer that has been refitted.
func (t *Tree[T, V]) mend(l Layer) {
	for class := range classes {
		anchor := anchorOf(l, class)
		t.survey(&t.found, anchor, 0)
		// A few items that jump far, as round the edge of a world, are cheaper to place again.
		if n := len(t.found.burst); n > 0 && n*block.Lanes*refitShare < t.f.SizeAt(anchor) {
			t.reinsert(t.found.burst, l)
			t.survey(&t.found, anchor, 0)
		}
		if len(t.found.burst) > 0 || t.found.slack() || t.wear(anchor, 0) {
			t.renew(anchor)
		}
	}
}

// reinsert places the items of some leaves again.
func (t *Tree[T, V]) reinsert(leaves []block.Ref, l Layer) {
	t.evicted, t.fat = t.evicted[:0], t.fat[:0]
	for _, r := range leaves {
		for lane := range block.Lanes {
			var item broadside.Item[T, V]
			var fat broadside.Box[T, V]
			t.f.Item(r.Slot(lane), &item)
			t.f.Fat(r.Slot(lane), &fat)
			if item.Category != 0 {
				t.evicted = append(t.evicted, item)
				t.fat = append(t.fat, fat)
			}
		}
	}
	for i := range t.evicted {
		t.remove(t.f.Find(t.evicted[i].ID))
	}
	for i := range t.evicted {
		item := &t.evicted[i]
		t.insert(t.anchorFor(&item.Box, l), forest.Entry[T, V]{ID: item.ID, Category: item.Category, Box: &item.Box, Fat: &t.fat[i]})
	}
}
