package layout

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// A move writes the new box in place, and refits the lanes above. An item is reinserted instead if it
// has escaped, which is to leave its bucket, or if it has jumped far from the others in its leaf.

// Verdict is what a new box means for an item.
type Verdict int

const (
	sameBox    Verdict = iota // only a Tree checks for this
	sameCell                  // a Tree has no cells
	sameBucket                // a Grid's bucket can hold many cells
	escaped
)

// Update gives the item at an address a new box. It returns false if the item kept its box or its cell.
func (l *Layout[T, V]) Update(s block.Addr, newBox *broadside.Box[T, V]) (moved bool) {
	f, box := l.f, &l.box
	*box = *newBox
	change := l.trunk.Judge(s, box)
	if change == sameBox {
		f.Write(s, box) // a zero may have changed its sign
		return false
	}
	layer := LayerOf(f, s)
	if change == escaped || !l.moveInPlace(s, box) {
		leaf := f.Block(s.Leaf())
		item := forest.Entry[T, V]{ID: int32(leaf.Refs[s.Lane()]), Category: leaf.Cats[s.Lane()], Box: box}
		if home := l.remove(s); change != escaped {
			l.insert(home, item)
		} else {
			l.trunk.Tidy(home.Inner())
			l.trunk.Place(item, layer)
		}
	}
	l.spend(layer, 1)
	return change != sameCell
}

// moveInPlace gives an item a new box in its leaf. If that would be a jump, it only returns false.
func (l *Layout[T, V]) moveInPlace(s block.Addr, box *broadside.Box[T, V]) bool {
	f := l.f
	var bounds broadside.Box[T, V]
	lane := f.Parent(s.Leaf())
	f.BoxAt(lane, &bounds)
	if forest.Encloses(&bounds, box) {
		f.Write(s, box)
	} else {
		before := forest.Perimeter(&bounds)
		forest.Extend(&bounds, box)
		after := forest.Perimeter(&bounds)
		jumped := forest.Growth(after, before) > maxJump || forest.Growth(after, f.Baseline(s.Leaf())) > maxLeafGrowth
		// The only item of a bucket has left no others, and removing it could free the bucket's home.
		if jumped && f.SizeAt(l.home(f.Anchor(lane))) > 1 {
			return false
		}
		f.Move(s, box)
	}
	anchor := f.Anchor(lane)
	// Single moves leave lanes larger than they need be, which a survey would take for growth.
	if root := f.At(anchor); l.stateOf(root).needsSurvey(int(f.Sizes[root.Index()]), 1) {
		f.Refit(anchor)
	}
	l.charge(anchor, edits{count: 1})
	return true
}

// UpdateAll gives the items at some addresses new boxes.
func (l *Layout[T, V]) UpdateAll(addrs []block.Addr, boxes []broadside.Box[T, V]) {
	moved := l.f.MoveAll(addrs, boxes)
	if len(moved.Leaves) == 0 {
		return
	}
	// In the order of a walk, the leaves of the static layer come first.
	static, _ := slices.BinarySearchFunc(moved.Leaves, Dynamic, func(leaf abi.Link, layer Layer) int {
		return int(LayerOf(l.f, leaf.Addr) - layer)
	})
	itemsPerLeaf := min((len(addrs)+len(moved.Leaves)/2)/len(moved.Leaves), block.Lanes)
	for layer, leaves := range [layers][]abi.Link{moved.Leaves[:static], moved.Leaves[static:]} {
		if layer := Layer(layer); len(leaves) > 0 && l.reinsertMoved(layer, leaves) {
			l.chargeMoved(layer, moved.Chunks, itemsPerLeaf)
			l.spend(layer, len(addrs))
		}
	}
	if l.scratch.meter.Oversized(len(moved.Leaves)) {
		l.scratch = scratch[T, V]{}
	}
}

// reinsertMoved reinserts the items of a layer's refitted leaves that have escaped or jumped.
// If they are too many, it rebuilds the layer and returns false.
func (l *Layout[T, V]) reinsertMoved(layer Layer, leaves []abi.Link) bool {
	size := Size(l.f, layer)
	limit := size/l.tuned.rebuildShare + fewItems
	// Few items leave their places at first, and more in later frames. With this room, those frames do not allocate.
	usual := len(leaves) / leavesPerReinsert
	l.scratch.evicted = reuse.Resize(l.scratch.evicted, usual)[:0]
	ids := reuse.Resize(l.scratch.ids, usual)[:0]
	ids = l.trunk.AppendEscaped(ids, leaves, limit)
	ids = l.appendJumped(ids, leaves, limit)
	l.scratch.ids = ids[:0]
	if len(ids) >= limit {
		l.rebuildLayer(layer, nil)
		return false
	}
	// All go out before any comes in. Otherwise one could be drawn into a leaf that another has stretched.
	for _, id := range ids {
		if s := l.f.Find(id); s != 0 { // an item that both escaped and jumped is listed twice
			l.evict(s)
		}
	}
	l.reinsertEvicted(layer)
	return true
}

// chargeMoved charges the chunks of a layer for a bulk move, and lists those that are due.
func (l *Layout[T, V]) chargeMoved(layer Layer, chunks []forest.MovedChunk, itemsPerLeaf int) {
	due := reuse.Resize(l.scratch.due, len(chunks)+1)[:0]
	for _, c := range chunks {
		anchor, found := l.f.AnchorOf(c.Root)
		if !found || LayerOf(l.f, anchor) != layer {
			continue
		}
		if chunk := l.charge(anchor, edits{count: int(c.Leaves) * itemsPerLeaf}); chunk != 0 {
			due = append(due, chunk)
		}
	}
	l.scratch.due = due
}

// appendJumped appends the ids of the items that have jumped from some leaves. It stops at about limit ids.
func (l *Layout[T, V]) appendJumped(ids []int32, leaves []abi.Link, limit int) []int32 {
	for len(ids) < limit {
		i := l.f.FirstGrown(leaves, maxLeafGrowth)
		if i < 0 {
			break
		}
		ids = l.appendOutliers(ids, leaves[i].Child)
		leaves = leaves[i+1:]
	}
	return ids
}

// appendOutliers appends the ids of a leaf's items that lie further from its median than the leaf used to be wide.
func (l *Layout[T, V]) appendOutliers(ids []int32, leaf block.Ref) []int32 {
	var median, box broadside.Box[T, V]
	b, live := l.f.Block(leaf), l.f.Live(leaf)
	for k := range len(median.Min) {
		median.Min[k] = medianOf(b.Row(k), live)
	}
	median.Max = median.Min
	var far uint8
	for rest := live; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros8(rest)
		b.Box(lane, &box)
		forest.Extend(&box, &median)
		if forest.Growth(forest.Perimeter(&box), l.f.Baseline(leaf)) > maxLeafGrowth/2 {
			far |= 1 << lane
		}
	}
	// Unless most items are near the median, the median itself may be that of items which jumped.
	if 2*bits.OnesCount8(far) >= bits.OnesCount8(live) {
		far = live
	}
	for ; far != 0; far &= far - 1 {
		ids = append(ids, int32(b.Refs[bits.TrailingZeros8(far)]))
	}
	return ids
}

// medianOf returns the median of some lanes of a row.
func medianOf[T broadside.Float](row *[block.Lanes]T, live uint8) T {
	var values [block.Lanes]T
	n := 0
	for ; live != 0; live &= live - 1 {
		values[n] = row[bits.TrailingZeros8(live)]
		n++
	}
	slices.Sort(values[:n])
	return values[n/2]
}

// evict takes the item at an address out of the forest, until reinsertEvicted.
func (l *Layout[T, V]) evict(s block.Addr) {
	n := len(l.scratch.evicted)
	l.scratch.evicted = append(l.scratch.evicted, broadside.Item[T, V]{})
	l.f.Item(s, &l.scratch.evicted[n])
	l.trunk.Tidy(l.remove(s).Inner())
}

// reinsertEvicted places all evicted items in a layer.
func (l *Layout[T, V]) reinsertEvicted(layer Layer) {
	evicted := l.scratch.evicted
	for i := range evicted {
		item := &evicted[i]
		l.trunk.Place(forest.Entry[T, V]{ID: item.ID, Category: item.Category, Box: &item.Box}, layer)
	}
	invariant.Assert(len(l.scratch.evicted) == len(evicted), "placing an item evicts no other")
	l.scratch.evicted = evicted[:0]
}
