package bodies

import (
	"math"
	"math/bits"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Filter is all that decides which bodies a body can touch.
type Filter struct {
	Category, Ignore uint32
	Group            int32
	Static           bool
}

// Allows reports whether bodies with these filters can have a contact.
func (a Filter) Allows(b Filter) bool {
	grouped := a.Group != 0 && a.Group == b.Group
	ignored := a.Category&^b.Ignore == 0 || b.Category&^a.Ignore == 0
	return !grouped && !ignored && (!a.Static || !b.Static)
}

// rule is a Filter without Static, which a body's state has room for.
type rule struct {
	category, ignore uint32
	group            int32
}

// Filter returns the filter of a body that is present.
func (t *Table) Filter(id int32) Filter { return t.filter(t.Number(id)) }

func (t *Table) filter(number int32) Filter {
	r := t.rules[number]
	return Filter{Category: r.category, Ignore: r.ignore, Group: r.group, Static: t.states[number]&static != 0}
}

// giveFilter gives a filter to a body that has none.
func (t *Table) giveFilter(number int32, f Filter) {
	t.storeFilter(number, f)
	t.kinds.add(f, 1, t.numbers.Len())
}

// storeFilter is giveFilter for a caller that counts the filter itself.
func (t *Table) storeFilter(number int32, f Filter) {
	t.rules[number] = rule{category: f.Category, ignore: f.Ignore, group: f.Group}
	if f.Static {
		t.states[number] |= static
		t.statics++
	} else {
		t.dynamic++
	}
}

// takeFilter undoes giveFilter.
func (t *Table) takeFilter(number int32) {
	f := t.filter(number)
	t.states[number] &^= static
	t.statics -= query.Bit(f.Static)
	t.dynamic -= query.Bit(!f.Static)
	t.kinds.remove(f)
}

// RulesVersion implements forest.Describer.
func (t *Table) RulesVersion() uint64 { return t.kinds.version }

// Describe implements forest.Describer.
func (t *Table) Describe(ids *[block.Lanes]uint32, live uint8, rules *abi.Rules) (staticLanes uint8) {
	if t.statics == 0 && rules == nil {
		return 0
	}
	for ; live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live) % block.Lanes
		number := t.Number(int32(ids[lane]))
		staticLanes |= uint8(query.Bit(t.states[number]&static != 0)) << lane
		if rules == nil {
			continue
		}
		f := t.filter(number)
		kind := t.kinds.of(f)
		rules.Ignore[lane] = f.Ignore
		rules.Group[lane] = uint32(f.Group)
		rules.Absent[lane] = math.MaxUint32 &^ (1 << kind)
		rules.Excludes[lane] = t.kinds.excludes[kind]
	}
	return staticLanes
}
