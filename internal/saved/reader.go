package saved

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// Reader reads one part of a file. After its first fault it gives only zeros, so a caller need
// check just before it relies on what it has read.
type Reader struct {
	rest []byte
	err  error
}

// Failed reports whether there has been a fault.
func (r *Reader) Failed() bool { return r.err != nil }

// Require notes a fault unless something holds. It reports whether there has been none so far.
func (r *Reader) Require(holds bool, fault string) bool {
	if !holds {
		r.Fail(fault)
	}
	return r.err == nil
}

// Fail notes a fault, unless there has been one.
//
//go:noinline
func (r *Reader) Fail(fault string) {
	if r.err == nil {
		*r = Reader{err: malformed(fault)}
	}
}

// Accept is Require for the error of a check of options or items.
func (r *Reader) Accept(err error) bool {
	if err != nil && r.err == nil {
		*r = Reader{err: fmt.Errorf("%w: %w", malformed("the index refuses them"), err)}
	}
	return r.err == nil
}

const overrun = "a part ends too soon"

// Bytes returns the next n, or nil.
func (r *Reader) Bytes(n int) []byte {
	if !r.Require(n <= len(r.rest), overrun) {
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() uint8 {
	if len(r.rest) == 0 {
		r.Fail(overrun)
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

// Bool reads 0 or 1.
func (r *Reader) Bool() bool {
	b := r.Byte()
	return r.Require(b <= 1, "a flag is neither 0 nor 1") && b == 1
}

// Uint32 reads four bytes.
func (r *Reader) Uint32() uint32 {
	if b := r.Bytes(4); b != nil {
		return order.Uint32(b)
	}
	return 0
}

func (r *Reader) uint64() uint64 {
	if b := r.Bytes(8); b != nil {
		return order.Uint64(b)
	}
	return 0
}

// Int64 reads eight bytes. Where an int is too small for them, it gives the nearest.
func (r *Reader) Int64() int { return nearestInt(int64(r.uint64())) }

func nearestInt(x int64) int { return int(min(max(x, math.MinInt), math.MaxInt)) }

// Varint reads a number that must lie in a range. On a fault it gives the least.
func (r *Reader) Varint(least, most int) int {
	wide, n := binary.Varint(r.rest)
	x := nearestInt(wide)
	if !r.Require(n > 0 && least <= x && x <= most, "a number is missing or out of range") {
		return least
	}
	r.rest = r.rest[n:]
	return x
}

// Count reads the length of a list whose elements have some size, and which must fit in the part.
func (r *Reader) Count(size int) int {
	n := r.Uint32()
	if !r.Require(uint64(n) <= uint64(len(r.rest)/size), "a list is longer than its part") {
		return 0
	}
	return int(n)
}

// Float64 reads eight bytes.
func (r *Reader) Float64() float64 { return math.Float64frombits(r.uint64()) }

// ReadFloat undoes WriteFloat.
func ReadFloat[T broadside.Float](r *Reader) T {
	if query.Wide[T]() {
		return T(r.Float64())
	}
	return T(math.Float32frombits(r.Uint32()))
}

// ReadVec undoes WriteVec.
func ReadVec[T broadside.Float, V broadside.Vec[T]](r *Reader, to *V) {
	for k := range len(*to) {
		(*to)[k] = ReadFloat[T](r)
	}
}

// ReadBox undoes WriteBox.
func ReadBox[T broadside.Float, V broadside.Vec[T]](r *Reader, to *broadside.Box[T, V]) {
	ReadVec[T](r, &to.Min)
	ReadVec[T](r, &to.Max)
}
