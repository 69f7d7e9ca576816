// Package strips finds the overlapping pairs among boxes, with no index.
//
// A grid cuts space into strips that are a few boxes wide, and each strip into short cells (grid.go). A box is cut into
// a piece for each strip that it meets, and the pieces are sorted by the cell in which they start (sort.go). A piece is
// then tested only against its window: the pieces after it, up to the end of the cell in which it ends. The windows
// tell how many tests that takes, so a scene that suits no grid is declined before any test is made.
package strips

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/reuse"
)

const lanes = block.Lanes

// Finder holds memory to reuse, for any space. The zero value is ready.
type Finder struct {
	pieces  []uint32 // the columns that Chop writes
	starts  []uint32 // for each cell, the count of its pieces, and later the place of the first
	names   []uint32 // of the sorted pieces
	windows []uint32 // of the sorted pieces
	faces   []uint32 // the columns that Collect writes

	pairing abi.PairUp[float32, [2]float32] // which is the same in every space
}

// AppendPairs appends each pair of boxes that overlap, by position. There may be up to abi.PositionMask boxes.
// It appends nothing and returns false if a box cannot be stored, or if a tree would be quicker.
func AppendPairs[T broadside.Float, V broadside.Vec[T]](f *Finder, dst []broadside.Pair, boxes []broadside.Box[T, V]) ([]broadside.Pair, bool) {
	if len(boxes) == 0 {
		return dst, true
	}
	var chop abi.Chop[T, V]
	limit := min(piecesEach*len(boxes), abi.PositionMask)
	chop.Stride = strideFor(limit + 2*lanes)
	f.begin(fitGrid(&chop, boxes), chop.Stride)
	var cellmates int64 // each such pair is a test, so most crowded scenes are declined before they are sorted
	for ; chop.From < len(boxes); chop.From = chop.To {
		before := chop.Made
		chop.To = min(chop.From+batch, len(boxes))
		chop.Limit = min(limit-(len(boxes)-chop.To), before+batchPieces)
		dispatch.Chop(&chop, boxes, f.pieces)
		if chop.Faulty || chop.Made > chop.Limit {
			return dst, false
		}
		if cellmates += f.count(before, chop.Made); cellmates > testsEach*int64(chop.To) {
			return dst, false
		}
	}
	f.sort(chop.Made)
	if f.tests() > testsEach*int64(len(boxes)) {
		return dst, false
	}

	collect := abi.Collect{Names: f.names, Stride: strideFor(len(f.names))}
	f.faces = reuse.Resize(f.faces, collect.Stride*int(unsafe.Sizeof(boxes[0])/4))
	faces := abi.Outputs[T](f.faces)
	for ; collect.From < len(f.windows); collect.From = collect.To {
		collect.To = min(collect.From+batch, len(f.windows))
		dispatch.Collect(&collect, boxes, faces)
	}

	s := (*abi.PairUp[T, V])(&f.pairing)
	s.Windows, s.Stride = f.windows, collect.Stride
	s.Row, s.To, s.Ahead = 0, len(f.windows), 0
	for s.Row < s.To {
		dispatch.PairUp(s, f.names, faces)
		dst = append(dst, s.Out[:s.N]...)
	}
	return dst, true
}

// strideFor returns room for a column of n numbers. An odd number of cache lines keeps the columns from
// competing for one set of the cache.
func strideFor(n int) int { return (n+15)&^15 | 16 }
