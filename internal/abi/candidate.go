package abi

// Candidate is an item or a block at a distance. They sort by Dist and then Tag, which puts blocks
// before the items that they could beat on a tie, and items in order of id.
type Candidate struct {
	Dist uint64 // the bits of a T
	Tag  uint64 // an item's id plus one in the high half, and its slot; or a block's ref
}

// Less reports whether c sorts before o.
func (c Candidate) Less(o Candidate) bool {
	return c.Dist < o.Dist || c.Dist == o.Dist && c.Tag < o.Tag
}

// IsItem tells an item from a block.
func (c Candidate) IsItem() bool { return c.Tag>>32 != 0 }
