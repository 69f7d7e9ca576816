package layout

import (
	"math"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/saved"
)

// A layout's Save writes all of its state that its CopyFrom copies, but for options and what follows
// from the forest. Its Open reads that back, over a forest that has just been opened. It distrusts the
// trunk as well as the bytes: either the reader fails, or every edit can rely on both.

// Save writes the state.
func (t *Tree[T, V]) Save(w *saved.Writer) {
	t.saveBudget(w)
	for l := range layers {
		c := &t.classes[l]
		for class := range classes - 1 {
			saved.WriteFloat(w, c.limits[class])
			w.Varint(c.renewed[class])
		}
		for _, home := range l.lanes() {
			t.saveBucket(w, home)
		}
	}
}

// Open undoes Save. The last class has no limit, and so no state.
func (t *Tree[T, V]) Open(in *saved.Reader) {
	t.openBudget(in)
	for l := range layers {
		c := &t.classes[l]
		for class := range classes - 1 {
			c.limits[class] = saved.ReadFloat[T](in)
			c.renewed[class] = in.Varint(0, math.MaxInt32)
		}
		for _, home := range l.lanes() {
			t.openBucket(in, home)
		}
	}
}

func (b *budget) saveBudget(w *saved.Writer) {
	w.Uint32(uint32(b.sampler))
	for _, l := range b.ledgers {
		w.Varint(l.credit)
		w.Uint32(uint32(l.worst))
		w.Byte(l.worstRate)
		w.Varint(l.price)
	}
}

func (b *budget) openBudget(in *saved.Reader) {
	b.sampler = sampler(in.Uint32())
	for i := range b.ledgers {
		l := &b.ledgers[i]
		l.credit = in.Varint(math.MinInt, math.MaxInt)
		l.worst = block.Ref(in.Uint32()) // stillDue trusts no ref
		l.worstRate = in.Byte()
		l.price = in.Varint(0, math.MaxInt)
	}
}

// saveBucket writes the partition of a bucket, if it has one.
func (b *buckets[T, V]) saveBucket(w *saved.Writer, home block.Addr) {
	if top := b.regionBelow(home); top != 0 {
		b.saveRegion(w, top)
	}
}

func (b *buckets[T, V]) saveRegion(w *saved.Writer, id regionID) {
	r := &b.regions[id]
	w.Bool(r.isChunk())
	if r.isChunk() {
		w.Varint(int(r.blocks))
		saved.WriteVec[T](w, &r.center)
		return
	}
	w.Varint(int(r.axis))
	saved.WriteFloat(w, r.plane)
	b.saveRegion(w, r.parts[0])
	b.saveRegion(w, r.parts[1])
}

// openBucket undoes saveBucket, for a lane that must hold a bucket or nothing.
func (b *buckets[T, V]) openBucket(in *saved.Reader, home block.Addr) {
	root := b.f.At(home)
	if root == 0 || b.f.Role(root) < forest.Trunk {
		return
	}
	chunks := 0
	b.eachAnchor(root, func(block.Addr) { chunks++ })
	cuts := chunks - 1
	top := b.openRegion(in, &cuts, 0)
	in.Require(!in.Failed() && b.tie(home, top), "a canopy does not match its partition")
}

// openRegion reads a partition that may have some more cuts.
func (b *buckets[T, V]) openRegion(in *saved.Reader, cuts *int, depth int) regionID {
	var r region[T, V]
	if in.Bool() {
		r.chunks = 1
		r.blocks = int32(in.Varint(math.MinInt32, math.MaxInt32))
		saved.ReadVec[T](in, &r.center)
		return b.add(r)
	}
	*cuts--
	if !in.Require(*cuts >= 0 && depth < saved.MaxDepth, "a partition has more regions than chunks") {
		return b.add(r)
	}
	r.axis = int32(in.Varint(0, 2*len(r.center)-1))
	r.plane = saved.ReadFloat[T](in)
	id := b.add(r)
	for side := range r.parts {
		b.adopt(id, side, b.openRegion(in, cuts, depth+1))
	}
	b.recount(id)
	return id
}
