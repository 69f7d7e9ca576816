// Package saved is the bytes of a saved index: the header, and the numbers, boxes and items in its two parts.
// docs/saving.md has the format.
//
// The contents are what every later release must read, so they never change within a format. The
// arrangement is whatever the internals of one release need to go on exactly as they would have.
package saved

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"unsafe"

	"github.com/broadside/broadside"
)

const (
	// Format is the version of the header and the contents.
	Format = 1
	// Arrangement is the version of the arrangement. Raise it in any release that changes what one
	// holds or means. 0 stands for none.
	Arrangement = 2

	// MaxDepth is the deepest that an arrangement may nest, which bounds the stack.
	MaxDepth = 1 << 16
)

const magic = "\x89BRDSIDE"

// The offsets of the header's fields. Those up to the format's are the same in every format.
const (
	atChecksum    = 8 // covers the bytes from the format on. The length is left out, so that a damaged length can be told from a short file.
	atLength      = 12
	atFormat      = 20
	atArrangement = 22
	atContents    = 24 // their length
	atType        = 32
	atDims        = 33
	atWidth       = 34
	headerSize    = 35
)

var order = binary.LittleEndian

// Type is a type that can be saved.
type Type uint8

// The types.
const (
	BVH Type = iota + 1
	Loose
	Grid
	RTree
	Broadphase
)

func (typ Type) String() string {
	if typ < BVH || typ > Broadphase {
		return fmt.Sprint("type ", uint8(typ))
	}
	return [...]string{BVH: "BVH", Loose: "Loose", Grid: "Grid", RTree: "RTree", Broadphase: "Broadphase"}[typ]
}

// Space is a number of dimensions, and the bytes in a coordinate.
type Space struct{ Dims, Width int }

// SpaceOf returns the space of T and V.
func SpaceOf[T broadside.Float, V broadside.Vec[T]]() Space {
	var v V
	return Space{Dims: len(v), Width: int(unsafe.Sizeof(v[0]))}
}

func (s Space) String() string { return fmt.Sprintf("%dD float%d", s.Dims, 8*s.Width) }

// BoxSize returns the bytes of a box.
func (s Space) BoxSize() int { return 2 * s.Dims * s.Width }

// ItemSize returns the bytes of an item.
func (s Space) ItemSize() int { return itemHead + s.BoxSize() }

// File is a saved index whose header has been checked.
type File struct {
	Contents    Reader
	Arrangement Reader
	Arranged    bool // it has an arrangement that this release knows

	// Room is how many blocks the file may ask memory for: one for each item that would fit in it.
	Room int
}

// Open checks all of a file but its two parts.
func Open(data []byte, typ Type, space Space) (File, error) {
	if err := checkWhole(data); err != nil {
		return File{}, err
	}
	if format := order.Uint16(data[atFormat:]); format > Format {
		return File{}, refusal("are in format %d, which is newer than this release's format %d", format, Format)
	}
	if len(data) < headerSize || order.Uint16(data[atFormat:]) == 0 {
		return File{}, malformed("the header is not that of any format")
	}
	if found := Type(data[atType]); found != typ {
		return File{}, refusal("hold another kind of index: a %v, and not a %v", found, typ)
	}
	if found := (Space{Dims: int(data[atDims]), Width: int(data[atWidth])}); found != space {
		return File{}, refusal("are of another space: %v, and not %v", found, space)
	}
	parts, contents := data[headerSize:], order.Uint64(data[atContents:])
	if contents > uint64(len(parts)) {
		return File{}, malformed("the contents are longer than the file")
	}
	file := File{Contents: Reader{rest: parts[:contents]}, Room: len(data) / space.ItemSize()}
	if order.Uint16(data[atArrangement:]) == Arrangement {
		file.Arranged = true
		file.Arrangement.rest = parts[contents:]
	}
	return file, nil
}

// checkWhole checks that data is one file, as it was written.
func checkWhole(data []byte) error {
	if n := min(len(data), len(magic)); string(data[:n]) != magic[:n] {
		return refusal("are not a saved index")
	}
	if len(data) < atArrangement {
		return refusal("are cut short: there are only %d", len(data))
	}
	length, have := order.Uint64(data[atLength:]), uint64(len(data))
	intact := func(n uint64) bool { return checksum(data[:n]) == order.Uint32(data[atChecksum:]) }
	switch whole := intact(have); {
	case whole && length == have:
		return nil
	case !whole && length > have:
		return refusal("are cut short: there are %d of %d", have, length)
	case !whole && length < have && length >= atFormat && intact(length):
		return refusal("go on past the end of the index: there are %d, and it has %d", have, length)
	}
	return refusal("are damaged: their checksum or length is wrong")
}

func checksum(file []byte) uint32 { return crc32.ChecksumIEEE(file[atFormat:]) }

// Seal writes a file's length and checksum.
func Seal(file []byte) {
	order.PutUint64(file[atLength:], uint64(len(file)))
	order.PutUint32(file[atChecksum:], checksum(file))
}

// Err returns the first fault that reading has found.
func (f *File) Err() error { return cmp.Or(f.Contents.err, f.Arrangement.err) }

// Close is Err, once all has been read.
func (f *File) Close() error {
	f.Contents.Require(len(f.Contents.rest) == 0, "the contents go on past their end")
	padding := f.Arrangement.rest
	f.Arrangement.Require(bytes.Count(padding, []byte{0}) == len(padding), "the arrangement goes on past its end")
	return f.Err()
}

func refusal(format string, args ...any) error {
	return fmt.Errorf("%w: the bytes %s", broadside.ErrInvalid, fmt.Sprintf(format, args...))
}

func malformed(what string) error { return refusal("are malformed: %s", what) }
