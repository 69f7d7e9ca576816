package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

const (
	// MaxEncoded is the most points in a cell that is encoded.
	MaxEncoded = 64
	// MaxLevel is the greatest coordinate in a code.
	MaxLevel = 254
	// NoCode is the code of padding. It sorts last.
	NoCode = 1<<32 - 1
)

// Codes holds a cell in each lane. A code is a point in one word: a byte for each axis, from the top
// down, and in the lowest byte its position in the cell.
type Codes [MaxEncoded][block.Lanes]uint32

// Encode writes the codes of a cell's points to one lane. A coordinate is (x - Origin) * Scale,
// which must be from 0 to MaxLevel, made whole as Rounder says.
type Encode[T broadside.Float, V broadside.Vec[T]] struct {
	Stride, Count int
	Lane          int
	Origin        V
	Scale         T

	Row [block.Lanes]uint32 // scratch for the kernel
}

// Rounder returns the number whose sum with a coordinate has the whole part in the lowest byte of
// its top word. A float32 is thus rounded to the nearest, and a float64 down.
func Rounder(floatSize int) float64 {
	if floatSize == 8 {
		return 1 << 20
	}
	return 1 << 23
}
