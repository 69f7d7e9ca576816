package saved

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// An item is its id, its category and its box.
const (
	atCategory = 4
	itemHead   = 8
)

// Items is a list of items, as bytes.
type Items struct {
	data []byte
	size int // of one
}

// Items appends a list of n items, for the caller to fill before the next write.
func (w *Writer) Items(n int) Items {
	size := w.space.ItemSize()
	w.Uint32(uint32(n))
	return Items{data: w.Extend(n * size), size: size}
}

// Items reads a list of items, of which it checks none.
func (r *Reader) Items(space Space) Items {
	size := space.ItemSize()
	return Items{data: r.Bytes(r.Count(size) * size), size: size}
}

// Len returns the number of items.
func (l *Items) Len() int { return len(l.data) / l.size }

// ID returns the id of item i.
func (l *Items) ID(i int) int32 { return int32(order.Uint32(l.data[i*l.size:])) }

// IDs returns the id of every item.
func (l *Items) IDs() []int32 {
	ids := make([]int32, l.Len())
	for i := range ids {
		ids[i] = l.ID(i)
	}
	return ids
}

// PutLeaf fills the first items from some lanes of a leaf, and drops them from the list.
func PutLeaf[T broadside.Float, V broadside.Vec[T]](l *Items, leaf *block.Block[T, V], lanes uint8) {
	var v V
	dims, data := len(v), l.data
	size := itemHead + 2*int(unsafe.Sizeof(v))
	for ; lanes != 0; lanes &= lanes - 1 {
		lane, item := leaf.Lane(bits.TrailingZeros8(lanes)), data[:size:size]
		order.PutUint32(item, lane.Ref())
		order.PutUint32(item[atCategory:], lane.Category())
		putFace(item, 0, lane.Row(0))
		putFace(item, 1, lane.Row(1))
		putFace(item, 2, lane.Row(2))
		putFace(item, 3, lane.Row(3))
		if dims == 3 {
			putFace(item, 4, lane.Row(4))
			putFace(item, 5, lane.Row(5))
		}
		data = data[size:]
	}
	l.data = data
}

// TakeLeaf undoes PutLeaf. It reports whether there were enough items, and all can be stored.
func TakeLeaf[T broadside.Float, V broadside.Vec[T]](l *Items, leaf *block.Block[T, V], lanes uint8) bool {
	var v V
	dims, data := len(v), l.data
	size := itemHead + 2*int(unsafe.Sizeof(v))
	for ; lanes != 0; lanes &= lanes - 1 {
		if len(data) < size {
			return false
		}
		lane, item := bits.TrailingZeros8(lanes)%block.Lanes, data[:size:size]
		id, category := order.Uint32(item), order.Uint32(item[atCategory:])
		x0, x1 := face[T](item, 0), face[T](item, dims)
		y0, y1 := face[T](item, 1), face[T](item, dims+1)
		z0, z1 := face[T](item, dims-1), face[T](item, 2*dims-1)
		// This is block.Storable, without a box in memory.
		storable := x1-x0 >= 0 && y1-y0 >= 0 && z1-z0 >= 0
		if !storable || int32(id) < 0 || category == 0 {
			return false
		}
		leaf.Refs[lane], leaf.Cats[lane] = id, category
		leaf.Row(0)[lane], leaf.Row(dims)[lane] = x0, x1
		leaf.Row(1)[lane], leaf.Row(dims + 1)[lane] = y0, y1
		if dims == 3 {
			leaf.Row(2)[lane], leaf.Row(5)[lane] = z0, z1
		}
		data = data[size:]
	}
	l.data = data
	return true
}

// Decode returns all items, unchecked.
func Decode[T broadside.Float, V broadside.Vec[T]](l Items) []broadside.Item[T, V] {
	items := make([]broadside.Item[T, V], l.Len())
	for i := range items {
		to, item := &items[i], l.data[i*l.size:]
		to.ID = l.ID(i)
		to.Category = order.Uint32(item[atCategory:])
		for k := range len(to.Box.Min) {
			to.Box.Min[k] = face[T](item, k)
			to.Box.Max[k] = face[T](item, len(to.Box.Min)+k)
		}
	}
	return items
}

// face returns one of an item's coordinates: the minima, and then the maxima.
func face[T broadside.Float](item []byte, i int) T {
	if query.Wide[T]() {
		return T(math.Float64frombits(order.Uint64(item[itemHead+8*i:])))
	}
	return T(math.Float32frombits(order.Uint32(item[itemHead+4*i:])))
}

func putFace[T broadside.Float](item []byte, i int, x T) {
	if query.Wide[T]() {
		order.PutUint64(item[itemHead+8*i:], math.Float64bits(float64(x)))
	} else {
		order.PutUint32(item[itemHead+4*i:], math.Float32bits(float32(x)))
	}
}
