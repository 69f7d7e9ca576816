package abi

import (
	"math/bits"

	"github.com/broadside/broadside/internal/block"
)

// Candidate is an item or a block at a distance. They sort by Dist and then Tag, which puts items
// in order of id, and a block just before the first item that it could hold.
type Candidate struct {
	Dist uint64 // the bits of a T
	Tag  uint64 // see ItemTag and BlockTag
}

// ItemBit is set in the tags of items.
const ItemBit = 1 << 32

// ItemTag returns id<<33 | ItemBit | address.
func ItemTag(id uint32, s block.Addr) uint64 { return uint64(id)<<33 | ItemBit | uint64(s) }

// BlockTag returns leastID<<33 | ref.
func BlockTag(leastID uint32, r block.Ref) uint64 { return uint64(leastID)<<33 | uint64(r) }

// Less reports whether c sorts before o.
func (c Candidate) Less(o Candidate) bool {
	return c.Dist < o.Dist || c.Dist == o.Dist && c.Tag < o.Tag
}

// Before is Less as 1 or 0. It has no branch, for outcomes that cannot be predicted.
func (c Candidate) Before(o Candidate) uint64 {
	_, borrow := bits.Sub64(c.Tag, o.Tag, 0)
	_, borrow = bits.Sub64(c.Dist, o.Dist, borrow)
	return borrow
}

// ID returns the id of an item.
func (c Candidate) ID() int32 { return int32(c.Tag >> 33) }

// IsItem tells an item from a block.
func (c Candidate) IsItem() bool { return c.Tag&ItemBit != 0 }
