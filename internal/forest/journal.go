package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// journal notes which blocks have changed since the last Publish.
type journal[T broadside.Float, V broadside.Vec[T]] struct {
	dirty   []bool
	changed []uint32

	public block.Tree[T, V] // only ever appended to, since readers hold its start
	copies []block.Ref      // per block, its latest copy in public

	shrunk bool // the next version gets a slab of its own
	undo   undoLog[T, V]
}

// undoLog is what a transaction needs to roll back. The boxes are not in it, since the published
// copy has them.
type undoLog[T broadside.Float, V broadside.Vec[T]] struct {
	open    bool
	blocks  int // the slab's length at the start
	promise promise
	images  []image[T]
	meter   reuse.Meter
}

// image is a block as it was when the transaction began.
type image[T broadside.Float] struct {
	index uint32
	size  int32
	least uint32
	meta  meta[T]
	refs  [block.Lanes]uint32
}

// touch must come before any change to a block, its meta or its size.
func (f *Forest[T, V]) touch(i uint32) {
	if f.journal != nil {
		f.record(i)
	}
}

func (f *Forest[T, V]) record(i uint32) {
	j := f.journal
	for int(i) >= len(j.dirty) {
		j.dirty = append(j.dirty, false)
		j.copies = append(j.copies, 0)
	}
	if j.dirty[i] {
		return
	}
	j.dirty[i] = true
	j.changed = append(j.changed, i)
	u := &j.undo
	if !u.open || int(i) >= u.blocks {
		return
	}
	u.images = append(u.images, image[T]{index: i, size: f.Sizes[i], least: f.LeastIDs[i], meta: f.meta[i]})
	if f.meta[i].role != leaf {
		u.images[len(u.images)-1].refs = f.Blocks[i].Refs
	}
}

func (j *journal[T, V]) forget() {
	for _, i := range j.changed {
		j.dirty[i] = false
	}
	j.changed = j.changed[:0]
}

// Transact runs edit, and undoes all that it did to the forest unless it returns true, also if it
// panics. It returns what edit does. All edits before it must have been published, and edit must
// not publish.
func (f *Forest[T, V]) Transact(edit func() (commit bool)) (committed bool) {
	if f.journal == nil {
		f.Republish()
	}
	u := &f.journal.undo
	invariant.Assert(!f.Changed() && !u.open, "a transaction starts from the published version")
	u.open = true
	u.blocks = len(f.Blocks)
	u.promise = f.promise
	defer func() {
		u.open = false
		if !committed {
			f.rollBack()
		}
		if u.meter.Oversized(len(u.images)) {
			*u = undoLog[T, V]{}
		}
		u.images = u.images[:0]
	}()
	return edit()
}

func (f *Forest[T, V]) rollBack() {
	j := f.journal
	f.eachChangedItem(func(id int32, _ block.Addr) { f.addrs.Delete(id) })
	for _, i := range j.changed {
		if f.unused.has(i) {
			f.unused.remove(i)
		}
	}
	f.promise = j.undo.promise
	f.addrs.Reserve(f.promise.backed.Items)
	f.reserve(max(j.undo.blocks, f.promise.backed.Blocks) - f.BlockCount()) // the slab may have shrunk
	f.resize(j.undo.blocks)
	for _, was := range j.undo.images {
		i := was.index
		f.Sizes[i] = was.size
		f.LeastIDs[i] = was.least
		f.meta[i] = was.meta
		if was.meta.role == free {
			f.unused.add(i)
			continue
		}
		f.Blocks[i] = *j.public.Block(j.copies[i])
		if was.meta.role != leaf {
			f.Blocks[i].Refs = was.refs // the published copy's refs point into the public slab
		}
	}
	f.eachChangedItem(func(id int32, s block.Addr) { f.addrs.Set(id, s) })
	f.expose()
	j.forget()
}

// eachChangedItem visits the items in the leaves that have changed.
func (f *Forest[T, V]) eachChangedItem(visit func(id int32, s block.Addr)) {
	for _, i := range f.journal.changed {
		if int(i) >= len(f.meta) || f.meta[i].role != leaf {
			continue
		}
		for live := f.meta[i].live; live != 0; live &= live - 1 {
			lane := bits.TrailingZeros8(live)
			visit(int32(f.Blocks[i].Refs[lane]), f.refOf(i).Addr(lane))
		}
	}
}

func (j *journal[T, V]) bytes() int {
	n := reuse.Bytes(j.public.Blocks) + reuse.Bytes(j.public.Sizes) + reuse.Bytes(j.public.LeastIDs)
	n += reuse.Bytes(j.undo.images)
	return n + reuse.Bytes(j.dirty) + reuse.Bytes(j.copies) + reuse.Bytes(j.changed)
}
