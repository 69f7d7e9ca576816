package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// jumperShare is the part of a layer that must jump at once for a rebuild to beat inserting them again.
const jumperShare = 8

// Update implements Layout.
func (t *Tree[T, V]) Update(s block.Addr, box broadside.Box[T, V]) bool { return t.Move(s, &box, nil) }

// Move is Update for a box that is moving by delta, if that is not nil.
func (t *Tree[T, V]) Move(s block.Addr, box *broadside.Box[T, V], delta *V) bool {
	f := t.f
	if delta != nil {
		f.EnableFat()
	}
	var old, fresh broadside.Box[T, V]
	f.Fat(s, &old)
	fat := box
	if f.HasFat() {
		fat = &fresh
		f.Fatten().Fresh(fat, box, delta)
		if f.Fatten().Holds(&old, fat, box) {
			f.Write(s, box, nil)
			return false
		}
	} else if forest.Same(&old, box) {
		f.Write(s, box, nil) // a zero may have changed its sign
		return false
	}
	l := LayerOf(f, s)
	if !t.move(s, box, fat, false) {
		leaf := f.Block(s.Leaf())
		item := forest.Entry[T, V]{ID: int32(leaf.Refs[s.Lane()]), Category: leaf.Cats[s.Lane()], Box: box, Fat: fat}
		t.remove(s)
		t.place(item, l)
	}
	t.upkeep(l)
	return true
}

// UpdateAll implements Layout.
func (t *Tree[T, V]) UpdateAll(_ []int32, addrs []block.Addr, boxes []broadside.Box[T, V]) {
	moved := t.f.MoveAll(addrs, boxes, forest.AnyOrder)
	if len(moved.Leaves) == 0 {
		return
	}
	var limits [layers]int
	for l := range layers {
		limits[l] = Size(t.f, l)/jumperShare + fewItems
	}
	jumpers := t.findJumpers(moved.Leaves, limits)
	for l := range layers {
		if jumpers[l] >= limits[l] {
			t.rebuild(l, nil)
		} else {
			t.replaceJumpers(l, len(addrs))
		}
	}
	t.settle(moved, len(addrs), t.renew)
}

// replaceJumpers takes all of a layer's jumpers out before it inserts any, so that none is drawn
// into a leaf that another has stretched.
func (t *Tree[T, V]) replaceJumpers(l Layer, moved int) {
	for _, id := range t.jumpers {
		if s := t.f.Find(id); LayerOf(t.f, s) == l {
			t.evict(s)
		}
	}
	// Following costs about a move for each chunk.
	if moved*minChunk >= Size(t.f, l) {
		t.followAll(l)
	}
	t.placeStrays(l, 0)
}
