package forest

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// Corrupt returns the error for a broken invariant.
func Corrupt(what string, where uint32) error {
	return fmt.Errorf("%w: the index is corrupt: %s (block %d)", broadside.ErrInvalid, what, where)
}

// Validate checks every invariant that queries and edits rely on.
func (f *Forest[T, V]) Validate() error {
	reached := 0
	if err := f.validate(Top, &reached); err != nil {
		return err
	}
	idle := 0
	for i, m := range f.meta {
		if m.role == free && f.unused.has(uint32(i)) {
			idle++
		}
	}
	switch {
	case reached != f.BlockCount() || idle != f.unused.n:
		return Corrupt("a block is lost", 0)
	case f.Len != int(f.Sizes[0]) || f.Len != f.addrs.Len():
		return Corrupt("the counts of items and ids differ", 0)
	case int(f.Sizes[f.Root.Index()]) != f.Len || f.Role(f.Root) == free:
		return Corrupt("the root does not hold every item", f.Root.Index())
	}
	return nil
}

func (f *Forest[T, V]) validate(r block.Ref, reached *int) error {
	i, m := r.Index(), f.meta[r.Index()]
	*reached++
	if m.role == free || f.refOf(i) != r || m.live == 0 && r != Top || m.stale != 0 {
		return Corrupt("a block is free, empty, stale or of the wrong role", i)
	}
	size := 0
	for lane := range block.Lanes {
		s := r.Addr(lane)
		fault := f.laneFault(r, s)
		if fault != "" {
			return Corrupt(fault, i)
		}
		switch {
		case m.live>>lane&1 == 0:
		case r.IsLeaf():
			size++
		default:
			if err := f.validate(f.At(s), reached); err != nil {
				return err
			}
			size += f.SizeAt(s)
		}
	}
	if size != int(f.Sizes[i]) {
		return Corrupt("a size is wrong", i)
	}
	if f.LeastIDs[i] != f.leastIn(r) {
		return Corrupt("a least id is wrong", i)
	}
	return nil
}

// laneFault says what is wrong with a lane of r, if anything.
func (f *Forest[T, V]) laneFault(r block.Ref, s block.Addr) string {
	var lane broadside.Item[T, V]
	var bounds broadside.Box[T, V]
	f.Item(s, &lane)
	above := f.Parent(r)
	f.Blocks[above.Index()].Box(above.Lane(), &bounds)
	child := block.Ref(lane.ID)
	switch {
	case f.meta[s.Index()].live>>s.Lane()&1 == 0:
		if lane.ID != 0 || lane.Category != 0 || lane.Box.Overlaps(lane.Box) {
			return "an empty lane is not clear"
		}
	case lane.Category == 0 || !block.Storable(&lane.Box):
		return "a lane has no category or a bad box"
	case r != Top && !Encloses(&bounds, &lane.Box):
		return "a box sticks out of its parent"
	case r.IsLeaf():
		if f.Find(lane.ID) != s {
			return "an id leads elsewhere"
		}
	case f.Parent(child) != s || f.Zone(child.Addr(0)) != f.Zone(s):
		return "a child names another parent or zone"
	case f.Block(child).Categories() != lane.Category:
		return "a lane's categories are not its child's"
	case f.Role(r) == inner && f.Role(child) >= Trunk:
		return "the trunk continues below a chunk"
	}
	return ""
}
