package layout

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

const (
	classes = zonesPerLayer
	// A class takes sizes up to classSpread times its upper quartile.
	classSpread = 8
	// Up to fewItems stay in one class, since each class costs a query a block or more.
	fewItems = 32
)

// Tree is the layout of a BVH: a bucket for each class of size. A huge box among small ones would
// swell every block above it, and so slow down all queries.
type Tree[T broadside.Float, V broadside.Vec[T]] struct {
	buckets[T, V]
	State[T, V]

	found   survey
	evicted []broadside.Item[T, V]
	fat     []broadside.Box[T, V]
}

// State is all that a Tree knows beyond its forest. Assigning it copies it.
type State[T broadside.Float, V broadside.Vec[T]] struct {
	limits    [2][classes - 1]T // per layer, the longest side in each class but the last
	stretches [block.Lanes]int  // per zone, since its last survey
}

// NewTree returns the layout for an empty forest.
func NewTree[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], fatten forest.Fatten[T, V]) *Tree[T, V] {
	t := &Tree[T, V]{buckets: buckets[T, V]{f}}
	f.SetFatten(fatten)
	for l := range t.limits {
		for c := range t.limits[l] {
			t.limits[l][c] = largest[T]()
		}
	}
	return t
}

func largest[T broadside.Float]() T {
	if query.Wide[T]() {
		return query.FromBits[T](math.Float64bits(math.MaxFloat64))
	}
	return math.MaxFloat32
}

// anchorOf puts the shallow buckets of large boxes first, so that a walk need not hold their leaves back.
func anchorOf(l Layer, class int) block.Slot { return l.Anchor(classes - 1 - class) }

// Insert implements Layout.
func (t *Tree[T, V]) Insert(id int32, box *broadside.Box[T, V], category uint32, l Layer) {
	item := forest.Entry[T, V]{ID: id, Category: category, Box: box, Fat: box}
	if rule := t.f.Fatten(); rule.Margin > 0 {
		item.Fat = new(broadside.Box[T, V])
		rule.Fresh(item.Fat, box, nil)
	}
	if anchor := t.anchorFor(box, l); t.insert(anchor, item) {
		t.renew(anchor)
	}
}

func (t *Tree[T, V]) anchorFor(box *broadside.Box[T, V], l Layer) block.Slot {
	class := 0
	for class < classes-1 && exceeds(box, t.limits[l][class]) {
		class++
	}
	return anchorOf(l, class)
}

// Remove implements Layout.
func (t *Tree[T, V]) Remove(s block.Slot) {
	anchor, worn := t.remove(s)
	if worn {
		t.renew(anchor)
	}
	t.stretched(anchor.Lane(), replaceWeight)
}

// renew rebuilds a bucket. If that is much of its layer, it draws the classes anew as well.
func (t *Tree[T, V]) renew(anchor block.Slot) {
	if l := LayerOf(t.f, anchor); 4*t.f.SizeAt(anchor) >= Size(t.f, l) {
		t.rebuild(l, nil)
		return
	}
	t.f.Rebuild([]block.Slot{anchor}, nil, func(b *forest.Builder[T, V]) { b.Chunk(anchor, b.Order(nil, 0).Order) })
}

func (t *Tree[T, V]) rebuild(l Layer, added []broadside.Item[T, V]) {
	anchors := l.anchors()
	t.f.Rebuild(anchors[:], added, func(b *forest.Builder[T, V]) { t.arrange(b, l) })
}

// InsertAll implements Layout.
func (t *Tree[T, V]) InsertAll(items []broadside.Item[T, V], l Layer) {
	if !worthRebuilding(len(items), Size(t.f, l)) {
		for i := range items {
			t.Insert(items[i].ID, &items[i].Box, items[i].Category, l)
		}
		return
	}
	t.rebuild(l, items)
}

// Load implements Layout.
func (t *Tree[T, V]) Load(items []broadside.Item[T, V]) {
	t.f.Load(items, func(b *forest.Builder[T, V]) { t.arrange(b, Dynamic) })
}

// Rebuild implements Layout.
func (t *Tree[T, V]) Rebuild() {
	t.rebuild(Static, nil)
	t.rebuild(Dynamic, nil)
}

// arrange sorts items into classes, and builds an empty layer from them.
func (t *Tree[T, V]) arrange(b *forest.Builder[T, V], l Layer) {
	if n := len(b.Items); n > 0 {
		b.Reserve(forest.BlocksFor(n) + min(n/block.Lanes, 32))
	}
	picks, limit := b.Picks(), largest[T]()
	for class := range classes - 1 {
		switch {
		case len(b.Items) <= fewItems:
		case len(picks) == 0:
			limit = min(2*classSpread*limit, largest[T]())
		default:
			limit = min(classSpread*upperQuartile(b.Items, picks), largest[T]())
		}
		t.limits[l][class] = limit
		groups := b.Group(picks, func(pick uint32) int { return query.Bit(exceeds(&b.Items[pick].Box, limit)) })
		t.buildClass(b, anchorOf(l, class), groups[0])
		picks = groups[1]
	}
	t.buildClass(b, anchorOf(l, classes-1), picks)
}

func (t *Tree[T, V]) buildClass(b *forest.Builder[T, V], anchor block.Slot, picks []uint32) {
	t.stretches[anchor.Lane()] = 0
	if len(picks) > 0 {
		b.Chunk(anchor, b.Order(picks, 0).Order)
	}
}

// upperQuartile estimates it from a sample of the sizes.
func upperQuartile[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V], picks []uint32) T {
	var sample [31]T
	n := min(len(sample), len(picks))
	for i := range n {
		sample[i] = longestSide(&items[picks[int64(i)*int64(len(picks))/int64(n)]].Box)
	}
	slices.Sort(sample[:n])
	return sample[3*(n-1)/4]
}
