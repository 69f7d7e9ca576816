package engine

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/reuse"
	"github.com/broadside/broadside/internal/saved"
)

// fatten is the rule for fat boxes.
type fatten[T broadside.Float, V broadside.Vec[T]] struct{ Margin, Stretch T }

// Fresh sets fat to the fat box of a box that is moving by delta, if that is not nil.
func (r fatten[T, V]) Fresh(fat, box *broadside.Box[T, V], delta *V) {
	for k := range len(box.Min) {
		fat.Min[k] = box.Min[k] - r.Margin
		fat.Max[k] = box.Max[k] + r.Margin
		if delta != nil {
			ahead := T(r.Stretch * (*delta)[k])
			fat.Min[k] += min(ahead, 0)
			fat.Max[k] += max(ahead, 0)
		}
	}
}

// keeps reports whether an old fat box still serves: it holds the box, and lies within four margins of a fresh one.
func (r fatten[T, V]) keeps(old, fresh, box *broadside.Box[T, V]) bool {
	var most broadside.Box[T, V]
	for k := range len(box.Min) {
		most.Min[k] = fresh.Min[k] - T(4*r.Margin)
		most.Max[k] = fresh.Max[k] + T(4*r.Margin)
	}
	return forest.Encloses(old, box) && forest.Encloses(&most, old)
}

// fatBoxes is the table behind FatBox, and behind the result of Update and Move. The tree holds only
// exact boxes, and never reads it.
//
// An item gets an entry when it first moves. Until then, its fat box is the fresh one of its box.
type fatBoxes[T broadside.Float, V broadside.Vec[T]] struct {
	rule    fatten[T, V]
	tracked bool // moves make entries: there is a margin, or some Move had a delta

	entries   []fatEntry[T, V]
	positions ids.Table[uint32] // in entries, plus one

	logging bool // during a transaction
	undo    []fatChange[T, V]
	meter   reuse.Meter
}

type fatEntry[T broadside.Float, V broadside.Vec[T]] struct {
	id  int32
	box broadside.Box[T, V]
}

// fatChange is an entry as it was before a transaction changed it.
type fatChange[T broadside.Float, V broadside.Vec[T]] struct {
	entry   fatEntry[T, V]
	existed bool
}

// get reads the fat box of the item with an id, at an address of a forest.
func (t *fatBoxes[T, V]) get(f *forest.Forest[T, V], id int32, s block.Addr, fat *broadside.Box[T, V]) {
	if at := t.positions.Get(id); at != 0 {
		*fat = t.entries[at-1].box
		return
	}
	f.BoxAt(s, fat)
	if t.rule.Margin > 0 {
		t.rule.Fresh(fat, fat, nil)
	}
}

// move must precede giving an item a new box. It reports whether the item needs a new fat box.
func (t *fatBoxes[T, V]) move(f *forest.Forest[T, V], id int32, s block.Addr, box *broadside.Box[T, V], delta *V) (replaced bool) {
	var old, fresh broadside.Box[T, V]
	t.get(f, id, s, &old)
	t.rule.Fresh(&fresh, box, delta)
	if t.rule.keeps(&old, &fresh, box) {
		t.set(id, &old)
		return false
	}
	t.set(id, &fresh)
	return true
}

func (t *fatBoxes[T, V]) set(id int32, box *broadside.Box[T, V]) {
	at := t.positions.Get(id)
	existed := at != 0
	if !existed {
		t.entries = append(t.entries, fatEntry[T, V]{id: id})
		at = uint32(len(t.entries))
		t.positions.Set(id, at)
	}
	if t.logging {
		t.undo = append(t.undo, fatChange[T, V]{t.entries[at-1], existed})
	}
	t.entries[at-1].box = *box
}

func (t *fatBoxes[T, V]) remove(id int32) {
	at := t.positions.Get(id)
	if at == 0 {
		return
	}
	if t.logging {
		t.undo = append(t.undo, fatChange[T, V]{t.entries[at-1], true})
	}
	last := len(t.entries) - 1
	t.entries[at-1] = t.entries[last]
	t.positions.Set(t.entries[last].id, at)
	t.positions.Delete(id)
	t.entries = t.entries[:last]
}

func (t *fatBoxes[T, V]) clear() {
	for len(t.entries) > 0 {
		t.remove(t.entries[len(t.entries)-1].id)
	}
}

// reserve makes room for as many entries as a forest has room for items.
func (t *fatBoxes[T, V]) reserve(f *forest.Forest[T, V]) {
	// A file can claim any room, so the slab bounds it.
	items := min(f.Reserved().Items, cap(f.Blocks)*block.Lanes/2)
	if t.tracked && items > cap(t.entries) {
		t.entries = slices.Grow(t.entries, items-len(t.entries))
		t.positions.Reserve(cap(t.entries))
	}
}

// shrink gives back the memory that the entries do not need.
func (t *fatBoxes[T, V]) shrink() {
	t.entries = append([]fatEntry[T, V](nil), t.entries...)
	t.positions = ids.Table[uint32]{}
	for i := range t.entries {
		t.positions.Set(t.entries[i].id, uint32(i+1))
	}
	t.undo = append([]fatChange[T, V](nil), t.undo...)
}

func (t *fatBoxes[T, V]) shift(delta V) {
	for i := range t.entries {
		box := &t.entries[i].box
		for k := range len(delta) {
			box.Min[k] += delta[k]
			box.Max[k] += delta[k]
		}
	}
}

// transact runs edit, and undoes all that it did to the table unless it returns true, also if it panics.
func (t *fatBoxes[T, V]) transact(edit func() (commit bool)) (committed bool) {
	t.logging = true
	defer func() {
		t.logging = false
		for i := len(t.undo) - 1; i >= 0 && !committed; i-- {
			if was := &t.undo[i]; was.existed {
				t.set(was.entry.id, &was.entry.box)
			} else {
				t.remove(was.entry.id)
			}
		}
		if t.meter.Oversized(len(t.undo)) {
			t.undo = nil
		}
		t.undo = t.undo[:0]
	}()
	return edit()
}

func (t *fatBoxes[T, V]) copyFrom(src *fatBoxes[T, V]) {
	t.rule = src.rule
	t.tracked = src.tracked
	t.entries = append(slices.Grow(t.entries[:0], cap(src.entries)), src.entries...)
	t.positions.CopyFrom(&src.positions)
}

func (t *fatBoxes[T, V]) bytes() int {
	return reuse.Bytes(t.entries) + t.positions.Bytes() + reuse.Bytes(t.undo)
}

// valid reports whether each entry is that of one item, and holds the item's box.
func (t *fatBoxes[T, V]) valid(f *forest.Forest[T, V]) bool {
	var box broadside.Box[T, V]
	for i := range t.entries {
		e := &t.entries[i]
		s := f.Find(e.id)
		if s == 0 || t.positions.Get(e.id) != uint32(i+1) {
			return false
		}
		f.BoxAt(s, &box)
		if !forest.Encloses(&e.box, &box) {
			return false
		}
	}
	return t.positions.Len() == len(t.entries)
}

// savedEntrySize returns the bytes of an id and a box.
func (t *fatBoxes[T, V]) savedEntrySize() int { return 4 + saved.SpaceOf[T, V]().BoxSize() }

// save writes the entries in the order of the tree. Unlike their own order, a rollback restores that one.
func (t *fatBoxes[T, V]) save(w *saved.Writer, f *forest.Forest[T, V]) {
	w.Bool(t.tracked)
	w.Uint32(uint32(len(t.entries)))
	if len(t.entries) > 0 {
		t.saveBelow(w, f, forest.Top)
	}
}

func (t *fatBoxes[T, V]) saveBelow(w *saved.Writer, f *forest.Forest[T, V], r block.Ref) {
	for lane, ref := range &f.Block(r).Refs {
		switch {
		case f.Live(r)>>lane&1 == 0:
		case !r.IsLeaf():
			t.saveBelow(w, f, block.Ref(ref))
		case t.positions.Get(int32(ref)) != 0:
			w.Uint32(ref)
			saved.WriteBox(w, &t.entries[t.positions.Get(int32(ref))-1].box)
		}
	}
}

// open undoes save, for a forest that has been opened.
func (t *fatBoxes[T, V]) open(in *saved.Reader, f *forest.Forest[T, V]) {
	const fault = "a fat box is repeated, or does not hold an item"
	t.tracked = in.Bool()
	n := in.Count(t.savedEntrySize())
	in.Require(t.tracked || n == 0 && t.rule.Margin == 0, fault)
	t.reserve(f)
	var box broadside.Box[T, V]
	for range n {
		id := int32(in.Uint32())
		saved.ReadBox(in, &box)
		if !in.Require(f.Find(id) != 0, fault) {
			return
		}
		t.set(id, &box)
	}
	in.Require(len(t.entries) == n && t.valid(f), fault)
}
