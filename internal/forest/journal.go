package forest

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// journal notes which blocks have changed since the last Publish, and in a transaction, what they were.
type journal[T broadside.Float, V broadside.Vec[T]] struct {
	dirty   []bool
	changed []uint32

	undoable bool
	images   []image[T, V]
	blocks   int
	freeList freeList

	public block.Tree[T, V] // only ever appended to, since readers hold its start
	copies []block.Ref      // per block, its latest copy in public
}

type image[T broadside.Float, V broadside.Vec[T]] struct {
	index      uint32
	size       int32
	meta       meta[T]
	block, fat block.Block[T, V]
}

// touch must come before any change to a block, its meta or its size.
func (f *Forest[T, V]) touch(i uint32) {
	if f.journal != nil {
		f.note(i)
	}
}

func (f *Forest[T, V]) note(i uint32) {
	j := f.journal
	for int(i) >= len(j.dirty) {
		j.dirty, j.copies = append(j.dirty, false), append(j.copies, 0)
	}
	if j.dirty[i] {
		return
	}
	j.dirty[i], j.changed = true, append(j.changed, i)
	if j.undoable && int(i) < j.blocks {
		j.images = append(j.images, image[T, V]{i, f.Sizes[i], f.meta[i], f.Blocks[i], f.sources(true)[i]})
	}
}

func (j *journal[T, V]) forget() {
	for _, i := range j.changed {
		j.dirty[i] = false
	}
	j.changed = j.changed[:0]
	if j.images = j.images[:0]; cap(j.images) > 1024 {
		j.images = nil
	}
}

// Begin makes the edits up to End undoable. Everything before must be published.
func (f *Forest[T, V]) Begin() {
	if f.journal == nil {
		f.Republish()
	}
	j := f.journal
	j.undoable, j.blocks, j.freeList = true, len(f.Blocks), f.freeList
}

// End follows Begin, and Rollback if there was one.
func (f *Forest[T, V]) End() { f.journal.undoable = false }

// Rollback undoes every edit since Begin.
func (f *Forest[T, V]) Rollback() {
	j := f.journal
	eachID := func(do func(id int32, s block.Slot)) {
		for _, i := range j.changed {
			if int(i) < len(f.meta) && f.meta[i].kind == leaf {
				for live := f.meta[i].live; live != 0; live &= live - 1 {
					lane := bits.TrailingZeros8(live)
					do(int32(f.Blocks[i].Refs[lane]), f.refOf(i).Slot(lane))
				}
			}
		}
	}
	eachID(func(id int32, _ block.Slot) { f.slots.Delete(id) })
	f.resize(j.blocks)
	for k := range j.images {
		was := &j.images[k]
		f.Sizes[was.index], f.meta[was.index], f.Blocks[was.index] = was.size, was.meta, was.block
		if f.fat != nil {
			f.fat[was.index] = was.fat
		}
	}
	eachID(func(id int32, s block.Slot) { f.slots.Set(id, s) })
	f.freeList = j.freeList
	for zone := range f.plans {
		f.plans[zone].valid = false
	}
	f.settle()
	j.forget()
}
