package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Prune finds the overlapping pairs that have a moved body, and that the filters allow.
func Prune[T broadside.Float, V broadside.Vec[T]](s *abi.Prune, blocks []block.Block[T, V], marks []abi.Marks) {
	cross(&s.Cross, blocks, blocks, func(x, y block.Ref, t table) table {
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
