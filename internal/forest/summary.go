package forest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// Summary is what a broad phase keeps beside each block, for abi.Prune. Other indexes leave it empty.
//
// Edits only note which blocks are stale, and Summarize brings those up to date. A block beyond
// the end of Marks is stale, and so is each block above a stale one.
type Summary struct {
	Marks   []abi.Marks
	Rules   []abi.Rules // empty until some body has an Ignore or a Group
	version uint64      // of the Describer that made the rules
}

// Forget makes every block stale.
func (s *Summary) Forget() {
	s.Marks = s.Marks[:0]
	s.Rules = s.Rules[:0]
}

func (s *Summary) copyFrom(src *Summary) {
	s.Marks = append(s.Marks[:0], src.Marks...)
	s.Rules = append(s.Rules[:0], src.Rules...)
	s.version = src.version
}

// Outdate notes that a block's lanes, or the filter of a body in one, have changed.
func (f *Forest[T, V]) Outdate(i uint32) {
	for marks := f.Summary.Marks; int(i) < len(marks) && !marks[i].Stale; i = f.meta[i].parent.Index() {
		marks[i].Stale = true
	}
}

// Describer knows the filters of bodies.
type Describer interface {
	// Describe returns the live lanes of a leaf that are static, and fills in their rules unless that is nil.
	Describe(ids *[block.Lanes]uint32, live uint8, rules *abi.Rules) (static uint8)
	// RulesVersion is 0 while no rules are needed. It changes whenever all rules are out of date.
	RulesVersion() uint64
}

// Summarize brings the summary up to date.
func (f *Forest[T, V]) Summarize(d Describer) {
	s := &f.Summary
	if version := d.RulesVersion(); version != s.version {
		s.Forget()
		s.version = version
	}
	// With room for the whole slab, these grow only when it does.
	s.Marks = slices.Grow(s.Marks, cap(f.Blocks)-len(s.Marks))
	for len(s.Marks) < len(f.Blocks) {
		s.Marks = append(s.Marks, abi.Marks{Stale: true})
	}
	if s.version != 0 {
		s.Rules = slices.Grow(s.Rules, cap(f.Blocks)-len(s.Rules))[:len(f.Blocks)]
	}
	if s.Marks[0].Stale {
		f.summarize(d, Top)
	}
}

func (f *Forest[T, V]) summarize(d Describer, r block.Ref) {
	b, live, marks := f.Block(r), f.Live(r), f.Summary.Marks
	var rules *abi.Rules
	if len(f.Summary.Rules) > 0 {
		rules = &f.Summary.Rules[r.Index()]
		*rules = abi.Rules{}
	}
	static := ^live
	if r.IsLeaf() {
		static |= d.Describe(&b.Refs, live, rules)
	}
	for rest := live; rest != 0 && !r.IsLeaf(); rest &= rest - 1 {
		lane := bits.TrailingZeros8(rest)
		child := b.Child(lane)
		if marks[child.Index()].Stale {
			f.summarize(d, child)
		}
		static |= uint8(query.Bit(marks[child.Index()].Static == allLanes)) << lane
		if rules != nil {
			share(rules, lane, &f.Summary.Rules[child.Index()], f.Live(child))
		}
	}
	marks[r.Index()] = abi.Marks{Static: static, Ruled: ruledBy(rules, live)}
}

// share gives a lane the rules that all live lanes of its child have.
func share(rules *abi.Rules, lane int, child *abi.Rules, live uint8) {
	var ignore, absent, excludes uint32 = math.MaxUint32, math.MaxUint32, math.MaxUint32
	group := child.Group[bits.TrailingZeros8(live)]
	for ; live != 0; live &= live - 1 {
		i := bits.TrailingZeros8(live)
		ignore &= child.Ignore[i]
		absent &= child.Absent[i]
		excludes &= child.Excludes[i]
		if child.Group[i] != group {
			group = 0
		}
	}
	rules.Ignore[lane] = ignore
	rules.Group[lane] = group
	rules.Absent[lane] = absent
	rules.Excludes[lane] = excludes
}

// ruledBy returns the Ruled of a block, whose rules may be nil.
func ruledBy(rules *abi.Rules, live uint8) uint8 {
	var ignore, present, other uint32
	for ; rules != nil && live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live)
		ignore |= rules.Ignore[lane]
		present |= ^rules.Absent[lane]
		other |= rules.Group[lane] | rules.Excludes[lane]
	}
	return uint8(abi.ByIgnore*query.Bit(ignore != 0) | abi.HasNoKind*int(present>>abi.NoKind) | abi.ByGroupOrKind*query.Bit(other != 0))
}

// Mark sets Moved for those of some ids that are present, and in every lane above them. It
// returns their leaves, in the memory of dst. It must follow Summarize, and Unmark must precede any edit.
func (f *Forest[T, V]) Mark(dst []block.Ref, ids []int32) []block.Ref {
	marks := f.Summary.Marks
	leaves := reuse.Resize(dst, min(len(ids), cap(f.Blocks)))
	n := 0
	for _, id := range ids {
		s := f.Find(id)
		if s == 0 {
			continue
		}
		// Whether the leaf is listed already cannot be predicted, so there is no branch on it.
		m := &marks[s.Index()]
		leaves[n] = s.Leaf()
		n += query.Bit(m.Moved == 0)
		m.Moved |= 1 << s.Lane()
	}
	for _, r := range leaves[:n] {
		for marked := false; !marked && r != Top; {
			s := f.Parent(r)
			m := &marks[s.Index()]
			marked = m.Moved != 0
			m.Moved |= 1 << s.Lane()
			r = s.Inner()
		}
	}
	return leaves[:n]
}

// Unmark undoes the Mark that returned some leaves.
func (f *Forest[T, V]) Unmark(leaves []block.Ref) {
	marks := f.Summary.Marks
	for _, r := range leaves {
		for i := r.Index(); marks[i].Moved != 0; i = f.meta[i].parent.Index() {
			marks[i].Moved = 0
		}
	}
}

// ValidateSummary checks that every block which is not stale has the marks and rules that it would get now.
func (f *Forest[T, V]) ValidateSummary(d Describer) error {
	kept, fresh := *f, *f
	kept.Summary = Summary{}
	kept.Summary.copyFrom(&f.Summary)
	kept.Summarize(d)
	fresh.Summary = Summary{}
	fresh.Summarize(d)
	for i, m := range f.meta {
		sameRules := len(kept.Summary.Rules) == 0 || kept.Summary.Rules[i] == fresh.Summary.Rules[i]
		if m.role != free && (kept.Summary.Marks[i] != fresh.Summary.Marks[i] || !sameRules) {
			return Corrupt("a block's filters are not those of its bodies", uint32(i))
		}
	}
	return nil
}
