package fallback

import (
	"encoding/binary"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
)

// Bisect halves the cell in each lane down to its leaves. A sorting network is slow one lane at a
// time, so this sorts a cell once along each axis, and keeps those orders as it halves.
func Bisect[T broadside.Float, V broadside.Vec[T]](s *abi.Bisect[T, V], codes *abi.Codes, spans *abi.Spans) {
	var point V
	b := bisector{dims: len(point)}
	for lane := range min(s.Cells, lanes) {
		n := 0
		for i := range codes[:s.Size] {
			b.leaves[n%abi.MaxEncoded] = codes[i][lane]
			if codes[i][lane] != abi.NoCode {
				n++
			}
		}
		b.sort(n)
		b.halve(0, n, s.Size, 0)
		for i, code := range b.leaves[:n] {
			codes[i][lane] = code
		}
		for run, span := range b.spans {
			spans[run][lane] = span
		}
	}
}

// bisector halves one cell.
type bisector struct {
	dims   int
	along  [3][abi.MaxEncoded]uint32 // each run's codes in the order of each axis
	leaves [abi.MaxEncoded]uint32    // the codes as they come, and in the end as they go
	sides  [2][abi.MaxEncoded]uint32
	spans  [abi.MaxEncoded / abi.LastRun]uint32
}

// level returns a code's coordinate on an axis.
func level(code uint32, axis int) uint8 { return uint8(code >> (uint(24-8*axis) % 32)) }

// sort fills along, by a radix sort from the last axis to the first. Going on round the axes then
// gives the order of each other one.
func (b *bisector) sort(n int) {
	var starts [3]levelCounts
	from := b.leaves[:n]
	for axis := b.dims - 1; axis >= 0; axis-- {
		starts[axis].count(from, axis)
		scatter(&b.along[axis], from, axis, starts[axis])
		from = b.along[axis][:n]
	}
	for axis := b.dims - 1; axis > 0; axis-- {
		scatter(&b.along[axis], from, axis, starts[axis])
		from = b.along[axis][:n]
	}
}

// levelCounts has a number of codes for each level.
type levelCounts [256]uint8

// count sets c, which is zero, to how many codes lie below each level on an axis.
func (c *levelCounts) count(codes []uint32, axis int) {
	for _, code := range codes {
		c[level(code, axis)]++
	}
	// No sum overflows its byte, so one product makes eight running sums.
	const ones = 0x0101010101010101
	var before uint64
	for i := 0; i <= len(c)-8; i += 8 {
		eight := c[i : i+8]
		sums := binary.LittleEndian.Uint64(eight) * ones
		binary.LittleEndian.PutUint64(eight, sums<<8+before)
		before += sums >> 56 * ones
	}
}

// scatter sorts codes along an axis, given where each level starts. Equal ones keep their order.
func scatter(to *[abi.MaxEncoded]uint32, from []uint32, axis int, next levelCounts) {
	for _, code := range from {
		at := level(code, axis)
		place := next[at]
		next[at] = place + 1
		to[place%abi.MaxEncoded] = code
	}
}

// halve makes leaves of the codes from one place to another, which start a run of some size.
func (b *bisector) halve(from, to, size, top int) {
	axis, span := b.longestAxis(from, to, top)
	if size == abi.LastRun {
		b.spans[from/abi.LastRun] = span
		copy(b.leaves[from:to], b.along[axis][from:to])
		return
	}
	middle := from + size/2
	if to <= middle {
		b.halve(from, to, size/2, axis)
		return
	}
	var first uint64 // a bit for each position
	for _, code := range b.along[axis][from:middle] {
		first |= 1 << (code % abi.MaxEncoded)
	}
	for other := range b.dims {
		if other != axis {
			b.putFirst(b.along[other][from:to], first)
		}
	}
	b.halve(from, middle, size/2, axis)
	b.halve(middle, to, size/2, axis)
}

// longestAxis returns the first axis, going round from top, on which a run spans the most levels.
func (b *bisector) longestAxis(from, to, top int) (longest int, span uint32) {
	axis := top
	for range b.dims {
		sorted := &b.along[axis]
		levels := uint32(level(sorted[to-1], axis)-level(sorted[from], axis)) + 1
		if levels > span {
			longest = axis
		}
		span = max(span, levels)
		axis++
		if axis == b.dims {
			axis = 0
		}
	}
	return longest, span
}

// putFirst moves the codes whose positions have a bit in first to the front, and keeps their order.
func (b *bisector) putFirst(run []uint32, first uint64) {
	kept, others := &b.sides[0], &b.sides[1]
	var n uint
	for i, code := range run {
		kept[n%abi.MaxEncoded] = code
		others[(uint(i)-n)%abi.MaxEncoded] = code
		n += uint(first >> (code % abi.MaxEncoded) & 1)
	}
	copy(run, kept[:n])
	copy(run[n:], others[:])
}
