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

// Sieve is what a broad phase keeps beside each block, for abi.Prune. Other indexes leave it empty.
//
// Edits only note which blocks are stale, and Summarize brings those up to date. A block beyond
// the end of Marks is stale, and so is each block above a stale one.
type Sieve struct {
	Marks []abi.Marks
	Rules []abi.Rules // empty until some body has a rule
}

// Forget makes every block stale.
func (s *Sieve) Forget() {
	s.Marks = s.Marks[:0]
	s.Rules = s.Rules[:0]
}

func (s *Sieve) copyFrom(src *Sieve) {
	s.Marks = append(s.Marks[:0], src.Marks...)
	s.Rules = append(s.Rules[:0], src.Rules...)
}

// Outdate notes that a block's lanes, or the filter of a body in one, have changed.
func (f *Forest[T, V]) Outdate(i uint32) {
	for marks := f.Sieve.Marks; int(i) < len(marks) && !marks[i].Stale; i = f.meta[i].parent.Index() {
		marks[i].Stale = true
	}
}

// Describer knows the filters of bodies.
type Describer interface {
	// Describe returns the lanes of a leaf that are static, and fills in the rules of its live lanes
	// unless that is nil.
	Describe(ids, categories *[block.Lanes]uint32, live uint8, rules *abi.Rules) (static uint8)
}

// Summarize brings the sieve up to date. ruled says whether any body has a rule.
func (f *Forest[T, V]) Summarize(d Describer, ruled bool) {
	s := &f.Sieve
	// With room for the whole slab, these grow only when it does.
	s.Marks = slices.Grow(s.Marks, cap(f.Blocks)-len(s.Marks))
	for len(s.Marks) < len(f.Blocks) {
		s.Marks = append(s.Marks, abi.Marks{Stale: true})
	}
	if n := len(s.Rules); ruled || n > 0 {
		s.Rules = slices.Grow(s.Rules, cap(f.Blocks)-n)[:len(f.Blocks)]
		clear(s.Rules[n:])
	}
	if s.Marks[0].Stale {
		f.summarize(d, Top)
	}
}

func (f *Forest[T, V]) summarize(d Describer, r block.Ref) {
	b, live, marks := f.Block(r), f.Live(r), f.Sieve.Marks
	var rules *abi.Rules
	if len(f.Sieve.Rules) > 0 {
		rules = &f.Sieve.Rules[r.Index()]
		*rules = abi.Rules{}
	}
	static := ^live
	if r.IsLeaf() {
		static |= d.Describe(&b.Refs, &b.Cats, live, rules)
	}
	for rest := live; rest != 0 && !r.IsLeaf(); rest &= rest - 1 {
		lane := bits.TrailingZeros8(rest)
		child := b.Child(lane)
		if marks[child.Index()].Stale {
			f.summarize(d, child)
		}
		static |= uint8(query.Bit(marks[child.Index()].Static == allLanes)) << lane
		if rules != nil {
			share(rules, lane, &f.Sieve.Rules[child.Index()], f.Live(child))
		}
	}
	marks[r.Index()] = abi.Marks{Static: static, Ruled: ruledBy(rules)}
}

// share gives a lane the rules that all live lanes of its child have.
func share(rules *abi.Rules, lane int, child *abi.Rules, live uint8) {
	var ignore, absent, shuns uint32 = math.MaxUint32, math.MaxUint32, math.MaxUint32
	group := child.Group[bits.TrailingZeros8(live)]
	for ; live != 0; live &= live - 1 {
		i := bits.TrailingZeros8(live)
		ignore &= child.Ignore[i]
		absent &= child.Absent[i]
		shuns &= child.Shuns[i]
		if child.Group[i] != group {
			group = 0
		}
	}
	rules.Ignore[lane] = ignore
	rules.Group[lane] = group
	rules.Absent[lane] = absent
	rules.Shuns[lane] = shuns
}

// ruledBy returns the Ruled of a block, whose rules may be nil.
func ruledBy(rules *abi.Rules) uint8 {
	var ignore, other uint32
	for lane := 0; rules != nil && lane < block.Lanes; lane++ {
		ignore |= rules.Ignore[lane]
		other |= rules.Group[lane] | rules.Shuns[lane]
	}
	return uint8(abi.ByIgnore*query.Bit(ignore != 0) | abi.ByGroupOrKind*query.Bit(other != 0))
}

// Mark sets Touched for those of some ids that are present, and in every lane above them. It
// returns their leaves, in the memory of dst. It must follow Summarize, and Unmark must precede any edit.
func (f *Forest[T, V]) Mark(dst []block.Ref, ids []int32) []block.Ref {
	marks, dense := f.Sieve.Marks, f.addrs.Dense()
	leaves := reuse.Resize(dst, min(len(ids), cap(f.Blocks)))
	n := 0
	for _, id := range ids {
		var s block.Addr
		if uint(id) < uint(len(dense)) {
			s = dense[id]
		} else {
			s = f.addrs.Get(id)
		}
		if s == 0 {
			continue
		}
		// Whether the leaf is listed already cannot be predicted, so there is no branch on it.
		m := &marks[s.Index()]
		leaves[n] = s.Leaf()
		n += query.Bit(m.Touched == 0)
		m.Touched |= 1 << s.Lane()
	}
	for _, r := range leaves[:n] {
		for marked := false; !marked && r != Top; {
			s := f.Parent(r)
			m := &marks[s.Index()]
			marked = m.Touched != 0
			m.Touched |= 1 << s.Lane()
			r = s.Inner()
		}
	}
	return leaves[:n]
}

// Unmark undoes the Mark that returned some leaves.
func (f *Forest[T, V]) Unmark(leaves []block.Ref) {
	marks := f.Sieve.Marks
	for _, r := range leaves {
		for i := r.Index(); marks[i].Touched != 0; i = f.meta[i].parent.Index() {
			marks[i].Touched = 0
		}
	}
}

// ValidateSieve checks that every block which is not stale has the marks and rules that it would get now.
func (f *Forest[T, V]) ValidateSieve(d Describer, ruled bool) error {
	kept, fresh := *f, *f
	kept.Sieve = Sieve{}
	kept.Sieve.copyFrom(&f.Sieve)
	kept.Summarize(d, ruled)
	fresh.Sieve = Sieve{}
	fresh.Summarize(d, len(kept.Sieve.Rules) > 0)
	for i, m := range f.meta {
		sameRules := len(kept.Sieve.Rules) == 0 || kept.Sieve.Rules[i] == fresh.Sieve.Rules[i]
		if m.role != free && (kept.Sieve.Marks[i] != fresh.Sieve.Marks[i] || !sameRules) {
			return Corrupt("a block's filters are not those of its bodies", uint32(i))
		}
	}
	return nil
}
