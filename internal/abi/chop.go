package abi

import "github.com/broadside/broadside"

// A grid cuts space into strips, and each strip along its length into cells. The cells are numbered strip by
// strip. A piece is the part of a box in one strip. Pieces lie in these columns of words, Stride apart.
const (
	PieceName  = iota // the position of its box, and the Continues flags
	PieceFirst        // the cell in which it starts
	PieceLast         // the cell in which it ends
	PieceMore         // how many more strips its box reaches: a count of StripBits for each axis across the strips
	PieceColumns
)

const (
	// Continues marks a piece whose box is also in the strip before. It is shifted left by 0 or 1, for an axis
	// across the strips. Two pieces with the same mark are no pair, as an earlier strip has paired their boxes.
	Continues = 1 << 28
	// PositionMask takes the flags out of a piece's name.
	PositionMask = Continues - 1
	// StripBits is the bits in the number of a strip on one axis.
	StripBits = 11
	// MaxCells keeps every sum of Chop a whole number that a float32 can hold.
	MaxCells = 1 << 23
)

// Integral returns the float that has no bits for a fraction. Adding it rounds a number under MaxCells
// to a whole one, and leaves that in the lowest bits.
func Integral(floatSize int) float64 {
	if floatSize == 4 {
		return 1 << 23
	}
	return 1 << 52
}

// Chop cuts some boxes into pieces, and appends those. On each axis, a face has the level
//
//	level = round(min(max((face - Origin) * Scale, 0), Top))
//
// where NaN counts as 0. Levels keep the order of faces, whatever Origin and Scale are, so no pair is lost.
// With span = the level of Max less that of Min, and sums over the axes, the first piece of a box has
//
//	First = sum(level of Min * Step)
//	Last  = sum(span * Along) + First
//	More  = sum(span * Across)
//
// Then, for each axis across the strips in turn, each piece that reaches farther appends the next one.
type Chop[T broadside.Float, V broadside.Vec[T]] struct {
	From, To int // the boxes to take, at least one
	Stride   int
	// Made counts the pieces. Once it is over Limit the kernel stops, and the pieces mean nothing. Made + To - From
	// must start within Limit, and the columns need two more rows of room.
	Made, Limit int
	Faulty      bool      // is set if a box cannot be stored. The pieces then mean nothing, nor does Made.
	StripSteps  [2]uint32 // the Step of each axis across the strips

	Origin, Scale, Top  V
	Step, Along, Across V
}
