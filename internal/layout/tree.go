package layout

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/reuse"
	"github.com/broadside/broadside/internal/saved"
)

// Tree is the trunk of a BVH: a bucket for each class of size. A huge box among small ones would
// enlarge every block above it, and so slow down all queries.
type Tree[T broadside.Float, V broadside.Vec[T]] struct {
	layout  *Layout[T, V]
	classes [layers]sizeClasses[T]

	before partitions[T, V] // as a transaction found them
}

// NewTree gives a new layout the trunk of a BVH, with room for capacity items.
func NewTree[T broadside.Float, V broadside.Vec[T]](l *Layout[T, V], capacity int) *Tree[T, V] {
	t := &Tree[T, V]{layout: l}
	for layer := range t.classes {
		t.classes[layer].reset()
	}
	l.start(t, treeTuning, capacity)
	return t
}

// CopyFrom copies the layout and its trunk, but not the forest.
func (t *Tree[T, V]) CopyFrom(src *Tree[T, V]) {
	t.layout.copyFrom(src.layout)
	t.classes = src.classes
}

// Transact is Forest.Transact, which also rolls back the layout.
func (t *Tree[T, V]) Transact(edit func() (commit bool)) {
	l := t.layout
	schedules, classes := l.schedules, t.classes
	t.before.copyFrom(&l.kd)
	committed := false
	defer func() {
		if !committed {
			l.schedules = schedules
			l.kd.copyFrom(&t.before)
			t.classes = classes
		}
	}()
	committed = l.f.Transact(edit)
}

// Place implements trunk.
func (t *Tree[T, V]) Place(item forest.Entry[T, V], layer Layer) {
	t.layout.insert(t.homeFor(item.Box, layer), item)
}

// Tidy implements trunk.
func (t *Tree[T, V]) Tidy(block.Ref) {}

// Judge implements trunk.
func (t *Tree[T, V]) Judge(s block.Addr, box *broadside.Box[T, V]) Verdict {
	var old broadside.Box[T, V]
	f := t.layout.f
	f.BoxAt(s, &old)
	switch zone := f.Zone(s); {
	case forest.Same(&old, box):
		return sameBox
	case t.homeFor(box, Layer(zone/zonesPerLayer)).Lane() == zone:
		return sameBucket
	}
	return escaped
}

// AppendEscaped implements trunk. An item that outgrows its class in a bulk move waits for a partial rebuild.
func (t *Tree[T, V]) AppendEscaped(ids []int32, _ []abi.Link, _ int) []int32 { return ids }

// BlocksFor implements trunk. It is what maxBlocks allows the chunks, and a little for the canopy and for small chunks.
func (t *Tree[T, V]) BlocksFor(items int) int {
	return int(int64(items)*int64(chunkBlocks+1)/perItems) + min(items/4, block.Lanes*spareBlocks)
}

// SlabGrew implements trunk.
func (t *Tree[T, V]) SlabGrew() {}

// Shrunk implements trunk. A transaction may be under way, and still need its copy of the regions.
func (t *Tree[T, V]) Shrunk([]uint32) { t.before.regions = slices.Clone(t.before.regions) }

// Bytes implements trunk.
func (t *Tree[T, V]) Bytes() int { return reuse.Bytes(t.before.regions) }

// Save writes the state of the layout and its trunk. The last class has no limit, and so no state.
func (t *Tree[T, V]) Save(w *saved.Writer) {
	t.layout.saveSchedules(w)
	for layer := range layers {
		c := &t.classes[layer]
		for class := range classes - 1 {
			saved.WriteFloat(w, c[class])
		}
		for _, home := range layer.zones() {
			t.layout.saveBucket(w, home)
		}
	}
}

// Open undoes Save.
func (t *Tree[T, V]) Open(in *saved.Reader) {
	t.layout.openSchedules(in)
	for layer := range layers {
		c := &t.classes[layer]
		for class := range classes - 1 {
			c[class] = saved.ReadFloat[T](in)
		}
		for _, home := range layer.zones() {
			t.layout.openBucket(in, home)
		}
	}
}
