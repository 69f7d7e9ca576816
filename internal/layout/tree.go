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
	f *forest.Forest[T, V]
	State[T, V]
}

// State is all that a Tree knows beyond its forest. Assigning it copies it.
type State[T broadside.Float, V broadside.Vec[T]] struct {
	Fatten    forest.Fatten[T, V]
	limits    [2][classes - 1]T // per layer, the longest side in each class but the last
	stretches [block.Lanes]int  // per zone, since its last survey
}

// NewTree returns the layout for an empty forest.
func NewTree[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], fatten forest.Fatten[T, V]) *Tree[T, V] {
	t := &Tree[T, V]{f: f}
	t.Fatten = fatten
	for l := range t.limits {
		for c := range t.limits[l] {
			t.limits[l][c] = largest[T]()
		}
	}
	if fatten.Margin > 0 {
		f.EnableFat()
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
	if t.Fatten.Margin > 0 {
		item.Fat = new(broadside.Box[T, V])
		t.Fatten.Fresh(item.Fat, box, nil)
	}
	if anchor := t.anchorFor(box, l); t.f.Insert(anchor, item) {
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
	anchor := t.f.Remove(s)
	if t.f.Worn(anchor) {
		t.renew(anchor)
	}
	t.stretched(anchor.Lane(), replaceWeight)
}

// renew rebuilds a bucket. If that is much of its layer, it draws the classes anew as well.
func (t *Tree[T, V]) renew(anchor block.Slot) {
	if l := LayerOf(t.f, anchor); 4*t.f.SizeAt(anchor) >= Size(t.f, l) {
		t.build(*gather(t.f, l, nil), l)
		return
	}
	s := t.f.Scratch()
	t.f.Collect(anchor)
	t.f.Build(anchor, s.Batch, nil)
	t.f.Settle()
}

// InsertAll implements Layout.
func (t *Tree[T, V]) InsertAll(items []broadside.Item[T, V], l Layer) {
	if !worthRebuilding(len(items), Size(t.f, l)) {
		for i := range items {
			t.Insert(items[i].ID, &items[i].Box, items[i].Category, l)
		}
		return
	}
	b := gather(t.f, l, items)
	t.appendFat(b, items)
	t.build(*b, l)
}

// Load implements Layout.
func (t *Tree[T, V]) Load(items []broadside.Item[T, V]) {
	b := &t.f.Scratch().Batch
	t.appendFat(b, items)
	t.build(forest.Batch[T, V]{Items: items, Fat: b.Fat}, Dynamic)
}

func (t *Tree[T, V]) appendFat(b *forest.Batch[T, V], items []broadside.Item[T, V]) {
	if t.f.HasFat() {
		start := len(b.Fat)
		b.Fat = slices.Grow(b.Fat, len(items))[:start+len(items)]
		for i := range items {
			t.Fatten.Fresh(&b.Fat[start+i], &items[i].Box, nil)
		}
	}
}

// Rebuild implements Layout.
func (t *Tree[T, V]) Rebuild() {
	for _, l := range []Layer{Static, Dynamic} {
		t.build(*gather(t.f, l, nil), l)
	}
}

// build sorts a batch into classes, and builds an empty layer from them.
func (t *Tree[T, V]) build(b forest.Batch[T, V], l Layer) {
	if len(b.Items) > 0 {
		t.f.Reserve(len(b.Items))
	}
	s, limit := t.f.Scratch(), largest[T]()
	picks := s.Identity(len(b.Items))
	for class := range classes - 1 {
		switch {
		case len(b.Items) <= fewItems:
		case len(picks) == 0:
			limit = min(2*classSpread*limit, largest[T]())
		default:
			limit = min(classSpread*upperQuartile(b.Items, picks), largest[T]())
		}
		within, beyond := 0, s.Spare[:0]
		for _, at := range picks {
			if exceeds(&b.Items[at].Box, limit) {
				beyond = append(beyond, at)
			} else {
				picks[within] = at
				within++
			}
		}
		copy(picks[within:], beyond)
		s.Spare, t.limits[l][class] = beyond, limit
		t.buildClass(anchorOf(l, class), b, picks[:within])
		picks = picks[within:]
	}
	t.buildClass(anchorOf(l, classes-1), b, picks)
	t.f.Settle()
}

func (t *Tree[T, V]) buildClass(anchor block.Slot, b forest.Batch[T, V], picks []uint32) {
	t.stretches[anchor.Lane()] = 0
	switch len(picks) {
	case 0:
	case len(b.Items):
		t.f.Build(anchor, b, nil)
	default:
		t.f.Build(anchor, b, picks)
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
