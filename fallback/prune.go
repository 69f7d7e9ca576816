package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// Prune finds the overlapping pairs that have a moved body, and that the filters allow.
func Prune[T broadside.Float, V broadside.Vec[T]](s *abi.Prune, blocks []block.Block[T, V], marks []abi.Marks) {
	cross(&s.Cross, blocks, blocks, func(x, y block.Ref) table {
		return pruneTable(s, blocks, marks, x.Index(), y.Index())
	})
}

func pruneTable[T broadside.Float, V broadside.Vec[T]](s *abi.Prune, blocks []block.Block[T, V], marks []abi.Marks, x, y uint32) table {
	a, b := &blocks[x], &blocks[y]
	wanted := s.Always | s.Spread.Rows[marks[x].Moved] | s.Spread.Columns[marks[y].Moved]
	wanted &^= s.Spread.Rows[marks[x].Static] & s.Spread.Columns[marks[y].Static]
	ruled := marks[x].Ruled | marks[y].Ruled
	rows := overlapTable(a, b)
	for i := range rows {
		rows[i] &= uint(wanted >> (lanes * i))
		for row := rows[i]; ruled != 0 && row != 0; row &= row - 1 {
			j := bits.TrailingZeros(row)
			ignored := ruled&abi.ByIgnore != 0 && ruled&abi.HasNoKind != 0 && abi.Ignores(&s.Rules[x], i, a.Cats[i], &s.Rules[y], j, b.Cats[j])
			if ignored || ruled&abi.ByGroupOrKind != 0 && abi.Excludes(&s.Rules[x], i, &s.Rules[y], j) {
				rows[i] &^= 1 << j
			}
		}
	}
	return rows
}
