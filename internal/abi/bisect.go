package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// LastRun is the shortest run of codes that Bisect halves.
const LastRun = 2 * block.Lanes

// Bisect halves the first Size codes of each of the first Cells lanes, and then the halves, until
// every run of eight is a sorted leaf. A lane starts as Encode writes it, with at least one point,
// and NoCode up to Size. Afterwards the lane's points come first, and only their positions are defined.
//
// To halve a run, it finds the axis on which the points span the most levels, the topmost if several
// do. It rotates the axes of each code until that one is on top, and the lesser codes go first.
type Bisect[T broadside.Float, V broadside.Vec[T]] struct {
	Size  int // 16, 32 or 64
	Cells int
}

// Spans has, for each LastRun codes and each lane, how many levels the run spanned on its longest
// side. It is undefined for a run of only NoCode.
type Spans [MaxEncoded / LastRun][block.Lanes]uint32
