package saved

import (
	"encoding/binary"
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// Writer appends a file to a slice: Begin, the contents, EndContents, the arrangement, and Finish.
type Writer struct {
	data  []byte
	start int // of the file
	size  int // about the most that the file will take
	space Space

	nextItem int // the offset that PutLeaf writes at
}

// Begin starts a file after dst, whose two parts will take up to about size bytes.
func Begin(dst []byte, typ Type, space Space, size int) Writer {
	w := Writer{data: dst, start: len(dst), size: headerSize + size, space: space}
	header := w.Extend(headerSize)
	copy(header, magic)
	order.PutUint16(header[atFormat:], Format)
	order.PutUint16(header[atArrangement:], Arrangement)
	header[atType] = byte(typ)
	header[atDims] = byte(space.Dims)
	header[atWidth] = byte(space.Width)
	return w
}

// EndContents starts the arrangement.
func (w *Writer) EndContents() {
	file := w.data[w.start:]
	order.PutUint64(file[atContents:], uint64(len(file)-headerSize))
}

// Finish returns the slice with the whole file. It pads the file until its File.Room is at least the given blocks.
func (w *Writer) Finish(blocks int) []byte {
	if short := w.start + blocks*w.space.ItemSize() - len(w.data); short > 0 {
		clear(w.Extend(short))
	}
	Seal(w.data[w.start:])
	return w.data
}

// Extend appends n bytes with undefined values, for the caller to fill before the next write.
func (w *Writer) Extend(n int) []byte {
	from := len(w.data)
	if n > cap(w.data)-from {
		// Unlike append, make need not clear memory that is fresh from the system.
		room := max(from+n, w.start+w.size, cap(w.data)+cap(w.data)/4)
		w.data = append(make([]byte, 0, room), w.data...)
	}
	w.data = w.data[:from+n]
	return w.data[from:]
}

// Byte appends one byte.
func (w *Writer) Byte(b uint8) { w.data = append(w.data, b) }

// Bool appends 0 or 1.
func (w *Writer) Bool(b bool) { w.Byte(uint8(query.Bit(b))) }

// Uint32 appends four bytes.
func (w *Writer) Uint32(x uint32) { w.data = order.AppendUint32(w.data, x) }

// Int64 appends eight bytes.
func (w *Writer) Int64(x int) { w.data = order.AppendUint64(w.data, uint64(x)) }

// Varint appends a number in as few bytes as it needs.
func (w *Writer) Varint(x int) { w.data = binary.AppendVarint(w.data, int64(x)) }

// Float64 appends eight bytes.
func (w *Writer) Float64(x float64) { w.data = order.AppendUint64(w.data, math.Float64bits(x)) }

// WriteFloat appends a number as wide as a coordinate.
func WriteFloat[T broadside.Float](w *Writer, x T) {
	if query.Wide[T]() {
		w.Float64(float64(x))
	} else {
		w.Uint32(math.Float32bits(float32(x)))
	}
}

// WriteVec appends each coordinate.
func WriteVec[T broadside.Float, V broadside.Vec[T]](w *Writer, v *V) {
	for k := range len(*v) {
		WriteFloat(w, (*v)[k])
	}
}

// WriteBox appends both corners.
func WriteBox[T broadside.Float, V broadside.Vec[T]](w *Writer, b *broadside.Box[T, V]) {
	WriteVec[T](w, &b.Min)
	WriteVec[T](w, &b.Max)
}
