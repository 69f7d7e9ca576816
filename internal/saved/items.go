package saved

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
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

// Items appends a list of n items, which PutLeaf fills at any time before Finish.
func (w *Writer) Items(n int) {
	w.Uint32(uint32(n))
	w.nextItem = len(w.data)
	w.Extend(n * w.space.ItemSize())
}

// Items reads a list of items. It does not check them.
func (r *Reader) Items(space Space) Items {
	size := space.ItemSize()
	return Items{data: r.Bytes(r.Count(size) * size), size: size}
}

// Len returns the number of items.
func (l *Items) Len() int { return len(l.data) / l.size }

// PutLeaf fills the next items of the list from some lanes of a leaf.
func PutLeaf[T broadside.Float, V broadside.Vec[T]](w *Writer, leaf *block.Block[T, V], lanes uint8) {
	var v V
	dims, size := len(v), itemHead+2*int(unsafe.Sizeof(v))
	data := w.data[w.nextItem:][:bits.OnesCount8(lanes)*size]
	w.nextItem += len(data)
	for at := 0; lanes != 0; lanes &= lanes - 1 {
		lane, item := leaf.Lane(bits.TrailingZeros8(lanes)), itemAt(data, at, size)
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
		at += size
	}
}

// itemAt returns a slice whose length the compiler knows, which spares all other checks of bounds.
// data must be whole items.
func itemAt(data []byte, at, size int) []byte { return unsafe.Slice(&data[at], size) }

// TakeLeaf undoes PutLeaf, and drops those items from the list. It reports whether there were enough,
// and all can be stored.
func TakeLeaf[T broadside.Float, V broadside.Vec[T]](l *Items, leaf *block.Block[T, V], lanes uint8) bool {
	var v V
	dims, size := len(v), itemHead+2*int(unsafe.Sizeof(v))
	n := bits.OnesCount8(lanes) * size
	if n > len(l.data) {
		return false
	}
	data := l.data[:n]
	l.data = l.data[n:]
	for at := 0; lanes != 0; lanes &= lanes - 1 {
		lane, item := bits.TrailingZeros8(lanes)%block.Lanes, itemAt(data, at, size)
		id, category := order.Uint32(item), order.Uint32(item[atCategory:])
		x0, x1 := face[T](item, 0), face[T](item, dims)
		y0, y1 := face[T](item, 1), face[T](item, dims+1)
		// This is block.Storable, without a box in memory.
		storable := x1-x0 >= 0 && y1-y0 >= 0
		leaf.Refs[lane], leaf.Cats[lane] = id, category
		leaf.Row(0)[lane], leaf.Row(dims)[lane] = x0, x1
		leaf.Row(1)[lane], leaf.Row(dims + 1)[lane] = y0, y1
		if dims == 3 {
			z0, z1 := face[T](item, 2), face[T](item, 5)
			leaf.Row(2)[lane], leaf.Row(5)[lane] = z0, z1
			storable = storable && z1-z0 >= 0
		}
		if !storable || int32(id) < 0 || category == 0 {
			return false
		}
		at += size
	}
	return true
}

// Decode returns all items, unchecked.
func Decode[T broadside.Float, V broadside.Vec[T]](l Items) []broadside.Item[T, V] {
	items := make([]broadside.Item[T, V], l.Len())
	for i := range items {
		to, item := &items[i], l.data[i*l.size:]
		to.ID = int32(order.Uint32(item))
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
	if unsafe.Sizeof(T(0)) == 8 { // a call of query.Wide would cost a load of its dictionary
		return T(math.Float64frombits(order.Uint64(item[itemHead+8*i:])))
	}
	return T(math.Float32frombits(order.Uint32(item[itemHead+4*i:])))
}

func putFace[T broadside.Float](item []byte, i int, x T) {
	if unsafe.Sizeof(x) == 8 {
		order.PutUint64(item[itemHead+8*i:], math.Float64bits(float64(x)))
	} else {
		order.PutUint32(item[itemHead+4*i:], math.Float32bits(float32(x)))
	}
}
