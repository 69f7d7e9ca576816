package abi

import "github.com/broadside/broadside/internal/block"

// Cast finds the next item on a ray or sweep, best first. Unlike Ordered it has no heap, whose
// branches cannot be predicted: it takes the least of a short list of keys, a row at a time.
//
// A key names a lane that the path meets. From its top bit down, it has
//
//	23 bits  the top of the lane's distance, without the sign; this is its level
//	 1 bit   set for an item, so that the blocks of a level are opened before its items come
//	 5 bits  the position of its block in Opened
//	 3 bits  the lane
//
// So the keys of a block's lanes are greater than its own, and no key need be removed: those up to
// Key have been used. Within a level, items come in no useful order. The kernel leaves Skip to the caller.
type Cast struct {
	Keys   [CastKeys]uint32       // from N on, each is 0 or repeats an earlier one
	Opened [CastBlocks]block.Addr // the first address of each block that has been opened, from 1 to Last
	N      int
	Last   int

	Key  uint64 // the key to take next; from 1<<32 up if none is left
	Cut  uint64 // the greatest key worth taking
	Next uint32 // the ref of Key's block, or the address of its item

	Found block.Addr // the item that was taken; 0 if the kernel stopped at the cut, or for lack of room
	Dist  uint64     // the bits of its distance
}

// The room of a Cast.
const (
	CastKeys   = 56
	CastBlocks = 32
)

// The parts of a key.
const (
	CastItemBit  = CastBlocks * block.Lanes
	CastTieBreak = 2*CastItemBit - 1 // all but the level
)

// Full reports whether there is no room to open a block.
func (c *Cast) Full() bool { return c.N > CastKeys-block.Lanes || c.Last == CastBlocks-1 }
