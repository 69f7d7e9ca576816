package abi

import "github.com/broadside/broadside/internal/query"

// CastWindow is the most members of a CastBatch. With more, their state crowds the blocks out of the first cache.
const CastWindow = 32

// CastBatch is a Cast for each of several members. They open one block each in turn, so the CPU works on
// the others while a member's block loads. The turns end when every member has reached an item or its cut, or
// when one has no room left. The kernel then takes an item for each member in AtItem.
type CastBatch struct {
	Casts [CastWindow]Cast

	AtBlock    [CastWindow]uint8 // a ring of members, from Head to Tail
	Head, Tail int
	AtItem     [CastWindow]uint8
	N          int
}

// Enlist adds a member to AtBlock or AtItem, unless it is past its cut. It has no branch.
func (s *CastBatch) Enlist(member uint8) {
	c := &s.Casts[member%CastWindow]
	going, atItem := query.Bit(c.Key <= c.Cut), int(c.Key/CastItemBit%2)
	s.AtBlock[uint(s.Tail)%CastWindow] = member
	s.AtItem[uint(s.N)%CastWindow] = member
	s.Tail += going &^ atItem
	s.N += going & atItem
}
