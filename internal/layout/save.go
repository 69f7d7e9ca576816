package layout

import (
	"math"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/saved"
)

// The Save of a Tree, Grid or Loose writes all state that its CopyFrom copies, but for options and what
// follows from the forest. Its Open reads that back, over a forest that has just been opened. Open trusts
// neither the bytes nor the forest's trunk blocks: either the reader fails, or every edit can rely on both.

func (l *Layout[T, V]) saveSchedules(w *saved.Writer) {
	for _, s := range l.schedules {
		w.Varint(s.credit)
		w.Uint32(uint32(s.worst.root()))
		w.Byte(s.worst.rate())
		w.Varint(s.worst.size())
	}
}

func (l *Layout[T, V]) openSchedules(in *saved.Reader) {
	for layer := range l.schedules {
		s := &l.schedules[layer]
		s.credit = in.Varint(0, math.MaxInt)
		root := block.Ref(in.Uint32()) // rebuildDue checks it
		rate := in.Byte()
		s.worst = newDueChunk(root, rate, in.Varint(0, math.MaxUint16))
	}
}

// saveBucket writes the partition of a bucket, if it has one.
func (l *Layout[T, V]) saveBucket(w *saved.Writer, home block.Addr) {
	if top := l.regionBelow(home); top != 0 {
		l.saveRegion(w, top)
	}
}

func (l *Layout[T, V]) saveRegion(w *saved.Writer, id regionID) {
	r := &l.kd.regions[id]
	w.Bool(r.isChunk())
	if r.isChunk() {
		saved.WriteVec[T](w, &r.center)
		return
	}
	w.Varint(int(r.axis))
	saved.WriteFloat(w, r.plane)
	l.saveRegion(w, r.parts[0])
	l.saveRegion(w, r.parts[1])
}

// openBucket undoes saveBucket, for a lane that must hold a bucket or nothing.
func (l *Layout[T, V]) openBucket(in *saved.Reader, home block.Addr) {
	root := l.f.At(home)
	if root == 0 || l.f.Role(root) < forest.Trunk {
		return
	}
	chunks := 0
	l.eachAnchor(root, func(block.Addr) { chunks++ })
	cuts := chunks - 1
	top := l.openRegion(in, &cuts, 0)
	in.Require(!in.Failed() && l.tie(home, top), "a canopy does not match its partition")
}

// openRegion reads a partition that may have some more cuts.
func (l *Layout[T, V]) openRegion(in *saved.Reader, cuts *int, depth int) regionID {
	var r region[T, V]
	if in.Bool() {
		r.chunks = 1
		saved.ReadVec[T](in, &r.center)
		return l.kd.add(r)
	}
	*cuts--
	if !in.Require(*cuts >= 0 && depth < saved.MaxDepth, "a partition has more regions than chunks") {
		return l.kd.add(r)
	}
	r.axis = int32(in.Varint(0, 2*len(r.center)-1))
	r.plane = saved.ReadFloat[T](in)
	id := l.kd.add(r)
	for side := range r.parts {
		l.kd.adopt(id, side, l.openRegion(in, cuts, depth+1))
	}
	l.kd.recount(id)
	return id
}
