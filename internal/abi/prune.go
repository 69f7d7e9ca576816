package abi

import (
	"math"

	"github.com/broadside/broadside/internal/block"
)

// Prune is a Cross of one tree with itself that leaves out the pairs of lanes in which nothing has
// changed, or nothing can touch.
type Prune struct {
	Rules  []Rules // per block; may be empty if none is Ruled
	Spread *Spread
	Always uint64 // all ones if every lane counts as moved, or else 0
	Cross
}

// Marks is what Prune always reads of a block.
type Marks struct {
	Moved  uint8 // a bit for each lane with a moved body below it
	Static uint8 // a bit for each lane with only static bodies below it
	Ruled  uint8 // which of its Rules may forbid something
	Stale  bool  // Static, Ruled and its Rules are out of date, here or below; never during a Prune
}

// The bits of Ruled. Among bodies that all have a kind, the kinds rule out all that Ignore does. So
// a pair of blocks needs Ignores only if it has both ByIgnore and HasNoKind.
const (
	ByIgnore = 1 << iota
	HasNoKind
	ByGroupOrKind
)

// NoKind is the kind of the bodies whose filter has no bit of its own.
const NoKind = 31

// Rules is, for each lane, the filter that all bodies below it share. Zeros forbid nothing.
type Rules struct {
	Ignore [block.Lanes]uint32
	Group  [block.Lanes]uint32
	// A kind is a filter that many bodies have, and has one bit in these. They still rule out a
	// pair of lanes when several kinds are mixed, and so share nothing above.
	Absent   [block.Lanes]uint32 // the kinds that no body below is of
	Excludes [block.Lanes]uint32 // the kinds that no body below can touch
}

// Ignores reports whether lane i of a or lane j of b ignores all below the other.
func Ignores(a *Rules, i int, categoriesA uint32, b *Rules, j int, categoriesB uint32) bool {
	return categoriesB&^a.Ignore[i] == 0 || categoriesA&^b.Ignore[j] == 0
}

// Excludes reports whether a group or the kinds keep all below lane i of a from all below lane j of b.
func Excludes(a *Rules, i int, b *Rules, j int) bool {
	return a.Group[i] == b.Group[j] && b.Group[j] != 0 || a.Excludes[i]|b.Absent[j] == math.MaxUint32
}

// Spread turns a bit for each lane into a mask of 8 by 8, as in Pending.
type Spread struct {
	Rows    [256]uint64 // for the lanes of A
	Columns [256]uint64 // for those of B
}

// NewSpread returns the tables.
func NewSpread() *Spread {
	s := new(Spread)
	for lanes := range s.Rows {
		for lane := range block.Lanes {
			s.Rows[lanes] |= uint64(lanes>>lane&1) * 0xff << (block.Lanes * lane)
			s.Columns[lanes] |= uint64(lanes) << (block.Lanes * lane)
		}
	}
	return s
}
