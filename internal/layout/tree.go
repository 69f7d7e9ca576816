package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/reuse"
)

// Tree is the layout of a BVH: a bucket for each class of size. A huge box among small ones would
// swell every block above it, and so slow down all queries.
type Tree[T broadside.Float, V broadside.Vec[T]] struct {
	buckets[T, V]
	classes [layers]sizeClasses[T]

	saved partitions[T, V] // as a transaction found them
}

// NewTree returns the layout for an empty forest, with room for capacity items.
func NewTree[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], fatten forest.Fatten[T, V], capacity int) *Tree[T, V] {
	t := &Tree[T, V]{buckets: buckets[T, V]{f: f, wasteWeight: treeWaste}}
	for l := range t.classes {
		t.classes[l].reset()
	}
	f.SetFatten(fatten)
	if capacity > 0 {
		// Inserts leave leaves about two thirds full, so this seldom needs packing.
		f.Reserve(forest.Room{Items: capacity, Blocks: capacity/4 + reserveSlack})
	}
	return t
}

// CopyFrom copies all but the forest.
func (t *Tree[T, V]) CopyFrom(src *Tree[T, V]) {
	t.copyFrom(&src.buckets)
	t.classes = src.classes
}

// Bytes implements Layout.
func (t *Tree[T, V]) Bytes() int { return t.bytes() + reuse.Bytes(t.saved.regions) }

// Transact is Forest.Transact, which also rolls back the layout.
func (t *Tree[T, V]) Transact(edit func() (commit bool)) {
	budget, classes := t.budget, t.classes
	t.saved.copyFrom(&t.partitions)
	committed := false
	defer func() {
		if !committed {
			t.budget = budget
			t.classes = classes
			t.partitions.copyFrom(&t.saved)
		}
	}()
	committed = t.f.Transact(edit)
}

// Insert implements Layout.
func (t *Tree[T, V]) Insert(id int32, box *broadside.Box[T, V], category uint32, l Layer) {
	item := forest.Entry[T, V]{ID: id, Category: category, Box: box, Fat: box}
	var fat broadside.Box[T, V]
	if rule := t.f.Fatten(); rule.Margin > 0 {
		rule.Fresh(&fat, box, nil)
		item.Fat = &fat
	}
	t.place(item, l)
	t.upkeep(l)
}

func (t *Tree[T, V]) place(item forest.Entry[T, V], l Layer) {
	t.insert(t.homeFor(item.Box, l), item)
	if spare, promised := t.f.Spare(); promised && spare < leastSpare {
		t.pack(l)
	}
}

// Remove implements Layout.
func (t *Tree[T, V]) Remove(s block.Addr) {
	l := LayerOf(t.f, s)
	t.remove(s)
	t.upkeep(l)
}

// upkeep ends a single edit, with at most one renewal.
func (t *Tree[T, V]) upkeep(l Layer) {
	if t.affords(l) {
		t.renewWorst(l, t.renew)
	}
}

// renew also hands over the items that have outgrown their class.
func (t *Tree[T, V]) renew(r renewal[T]) {
	l := LayerOf(t.f, r.anchor)
	if size := Size(t.f, l); size <= max(r.size, maxChunk) && 2*r.size > size {
		t.rebuild(l, nil)
		return
	}
	r.longest = t.limitFor(t.home(r.anchor), r.size)
	floor := len(t.strays)
	t.buckets.renew(r)
	t.placeStrays(l, floor)
}

// placeStrays inserts all strays but the first few, which are somebody else's.
func (t *Tree[T, V]) placeStrays(l Layer, floor int) {
	for len(t.strays) > floor {
		t.place(t.nextStray(), l)
	}
}

// InsertAll implements Layout.
func (t *Tree[T, V]) InsertAll(items []broadside.Item[T, V], l Layer) {
	if worthRebuilding(len(items), Size(t.f, l)) {
		t.rebuild(l, items)
		return
	}
	for i := range items {
		t.Insert(items[i].ID, &items[i].Box, items[i].Category, l)
	}
}

// Load implements Layout.
func (t *Tree[T, V]) Load(items []broadside.Item[T, V], greatest forest.Greatest[T]) {
	t.reset()
	t.f.Load(items, greatest, loadedRoom(len(items)), func(b *forest.Builder[T, V]) { t.arrange(b, Dynamic) })
}

// Rebuild implements Layout.
func (t *Tree[T, V]) Rebuild() {
	for l := range layers {
		t.rebuild(l, nil)
	}
}

func (t *Tree[T, V]) rebuild(l Layer, added []broadside.Item[T, V]) {
	if len(added) > 0 {
		t.f.Reserve(loadedRoom(t.f.Len + len(added)))
	}
	t.rebuildLayer(l, added, func(b *forest.Builder[T, V]) { t.arrange(b, l) })
}

// arrange sorts items into classes, and builds an empty layer from them.
func (t *Tree[T, V]) arrange(b *forest.Builder[T, V], l Layer) {
	if t.optimizing {
		t.arrangeAsOne(b, l)
		return
	}
	t.sortIntoClasses(b, l, func(home block.Addr, picks []uint32) { t.build(b, home, picks) })
}

// Shift adds delta to every box.
func (t *Tree[T, V]) Shift(delta V) {
	t.f.Shift(delta)
	for l := range layers {
		t.followAll(l)
	}
}

func (t *Tree[T, V]) followAll(l Layer) {
	for _, home := range l.lanes() {
		t.follow(home)
	}
}
