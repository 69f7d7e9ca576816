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
	if f.Fat(s, &old); f.HasFat() {
		fat = &fresh
		if t.Fatten.Fresh(fat, box, delta); t.Fatten.Holds(&old, fat, box) {
			f.Write(s, box, nil)
			return false
		}
	}
	switch f.Move(s, box, fat, false) {
	case forest.Stayed:
		return f.HasFat() || !forest.Same(&old, box)
	case forest.Stretched:
		t.stretched(f.Zone(s), 1)
	case forest.TooFar:
		leaf, l := f.Block(s.Leaf()), LayerOf(f, s)
		item := forest.Entry[T, V]{ID: int32(leaf.Refs[s.Lane()]), Category: leaf.Cats[s.Lane()], Box: box, Fat: fat}
		t.Remove(s)
		if anchor := t.anchorFor(box, l); f.Insert(anchor, item) {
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
		if survey := t.f.Survey(zone); survey.Slack() {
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
	work := 0
	for l, n := range moving {
		work += min(n, 1) * sizes[l]
	}
	if refitShare*len(ids) < work {
		for i, id := range ids {
			t.Move(f.Find(id), &boxes[i], nil)
		}
		return
	}
	if !f.WriteAll(slots, boxes, t.Fatten) {
		return
	}
	for l, n := range moving {
		if n > 0 {
			t.refit(Layer(l))
		}
	}
}

// refit mends a layer whose boxes have been written, and then its quality if need be.
func (t *Tree[T, V]) refit(l Layer) {
	f := t.f
	for class := range classes {
		f.Refit(anchorOf(l, class).Lane())
	}
	for class := range classes {
		anchor := anchorOf(l, class)
		survey := f.Survey(anchor.Lane())
		// A few items that jump far, as round the edge of a world, are cheaper to place again.
		if survey.Burst > 0 && survey.Burst*block.Lanes*refitShare < f.SizeAt(anchor) {
			t.reinsert(f.Evict(anchor.Lane()), l)
			survey = f.Survey(anchor.Lane())
		}
		if survey.Burst > 0 || survey.Slack() || f.Worn(anchor) {
			t.renew(anchor)
		}
	}
}

func (t *Tree[T, V]) reinsert(b forest.Batch[T, V], l Layer) {
	for i := range b.Items {
		item := &b.Items[i]
		entry := forest.Entry[T, V]{ID: item.ID, Category: item.Category, Box: &item.Box, Fat: &item.Box}
		if t.f.HasFat() {
			entry.Fat = &b.Fat[i]
		}
		t.f.Insert(t.anchorFor(&item.Box, l), entry)
	}
}
