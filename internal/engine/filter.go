package engine

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/contacts"
	"github.com/broadside/broadside/internal/ids"
)

// filter is all that decides whom a body can touch.
type filter struct {
	category, ignore uint32
	group            int32
	static           bool
}

func (a filter) allows(b filter) bool {
	grouped := a.group != 0 && a.group == b.group
	ignored := a.category&^b.ignore == 0 || b.category&^a.ignore == 0
	return !grouped && !ignored && (!a.static || !b.static)
}

// filters keeps the filters of bodies, but for their categories, which are in the blocks.
type filters struct {
	roster *contacts.Roster  // knows which are static
	rules  ids.Table[uint64] // Ignore in the high half, and Group in the low, of the bodies that have either
	kinds  kinds
}

// set gives a touched body its filter.
func (f *filters) set(id int32, to filter) {
	f.roster.SetStatic(id, to.static)
	if rule := to.rule(); rule != 0 {
		f.rules.Set(id, rule)
	} else {
		f.rules.Delete(id)
	}
}

func (f *filters) get(id int32, category uint32) filter {
	return unpack(category, f.rules.Get(id), f.roster.State(id).Static())
}

func (a filter) rule() uint64 { return uint64(a.ignore)<<32 | uint64(uint32(a.group)) }

func unpack(category uint32, rule uint64, static bool) filter {
	return filter{category: category, ignore: uint32(rule >> 32), group: int32(rule), static: static}
}

// ruled reports whether any body has an Ignore or a Group.
func (f *filters) ruled() bool { return f.rules.Len() > 0 }

// Describe implements forest.Describer.
func (f *filters) Describe(ids, categories *[block.Lanes]uint32, live uint8, rules *abi.Rules) (static uint8) {
	static = f.roster.StaticAmong(ids) & live
	for ; rules != nil && live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live) % block.Lanes
		rule := f.rules.Get(int32(ids[lane]))
		rules.Ignore[lane] = uint32(rule >> 32)
		rules.Group[lane] = uint32(rule)
		if f.kinds.n > 0 {
			kind := f.kinds.of(unpack(categories[lane], rule, static>>lane&1 != 0))
			rules.Absent[lane] = math.MaxUint32 &^ (1 << kind)
			rules.Shuns[lane] = f.kinds.shuns[kind]
		}
	}
	return static
}

// shrink takes the ids of all bodies.
func (f *filters) shrink(all []int32) {
	var ruled []int32
	for _, id := range all {
		if f.rules.Get(id) != 0 {
			ruled = append(ruled, id)
		}
	}
	f.rules.Shrink(ruled)
}
