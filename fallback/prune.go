package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Up to fewMoved lanes are each tested against the other block, which is quicker than a whole table.
// Without that, a step in which 500 of 100,000 bodies move takes 1.7 times as long.
const fewMoved = 3

// Prune finds the overlapping pairs that have a moved body, and that the filters allow.
func Prune[T broadside.Float, V broadside.Vec[T]](s *abi.Prune, blocks []block.Block[T, V], marks []abi.Marks) {
	var m tableMaker[T, V]
	cross(&s.Cross, blocks, blocks, func(x, y block.Ref) table {
		a, b := &blocks[x.Index()], &blocks[y.Index()]
		ofA, ofB := uint(marks[x.Index()].Moved), uint(marks[y.Index()].Moved)
		same := x == y && s.Apart == 0
		var t table
		switch {
		case s.Always != 0 || bits.OnesCount(ofA<<lanes|ofB) > fewMoved:
			t = m.of(a, b, x, same)
		case !same:
			t = rowsOf(a, b, ofA) | columnsOf(a, b, ofB)
		default:
			t = rowsOf(a, a, ofA) | columnsOf(a, a, ofA)
			t &= aboveDiagonal | diagonal*table(bit(!x.IsLeaf()))
		}
		return prune(s, blocks, marks, x.Index(), y.Index(), t)
	})
}

// prune returns the pairs of t that a step needs.
func prune[T broadside.Float, V broadside.Vec[T]](s *abi.Prune, blocks []block.Block[T, V], marks []abi.Marks, x, y uint32, t table) table {
	a, b := &blocks[x], &blocks[y]
	t &= table(s.Always | s.Spread.Rows[marks[x].Moved] | s.Spread.Columns[marks[y].Moved])
	t &^= table(s.Spread.Rows[marks[x].Static] & s.Spread.Columns[marks[y].Static])
	ruled := marks[x].Ruled | marks[y].Ruled
	for rest := t; ruled != 0 && rest != 0; rest &= rest - 1 {
		i, j := rest.first()
		ignored := ruled&abi.ByIgnore != 0 && ruled&abi.HasNoKind != 0 && abi.Ignores(&s.Rules[x], i, a.Cats[i], &s.Rules[y], j, b.Cats[j])
		if ignored || ruled&abi.ByGroupOrKind != 0 && abi.Excludes(&s.Rules[x], i, &s.Rules[y], j) {
			t &^= rest & -rest
		}
	}
	return t
}
