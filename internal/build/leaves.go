package build

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// batch is the small cells that wait to be bisected together.
type batch struct {
	cells [lanes]cell
	n     int
	codes abi.Codes
	spans abi.Spans
}

// suitsNetwork reports whether the sorting network can order a cell of n points. The network cuts at
// powers of two, so for some n its two parts would be too uneven.
func suitsNetwork(n int) bool {
	return n <= abi.MaxEncoded/2 || n > abi.MaxEncoded*3/4 && n <= abi.MaxEncoded
}

// keepOrder writes a cell's points to the plan in their present order, and skips the padding.
func (w *worker[T, V]) keepOrder(c cell) {
	order, names := w.Order[c.from:c.from:c.from+c.n], w.names(c)
	for i, x := range w.column(c, 0) {
		if query.Finite(x) {
			order = append(order, uint32(query.Bits(names[i])))
		}
	}
}

// enqueue gives a small cell a lane of the batch.
func (w *worker[T, V]) enqueue(c cell) {
	var bounds broadside.Box[T, V]
	w.measure(c, 1, &bounds)
	axis := longestAxis(&bounds)
	longest := bounds.Max[axis] - bounds.Min[axis]
	if longest == 0 {
		w.keepOrder(c)
		return
	}
	b := &w.waiting
	s := abi.Encode[T, V]{Stride: w.stride, Count: padded(c.n), Lane: b.n}
	for k := range len(s.Origin) {
		s.Origin[k] = bounds.Min[k]
	}
	s.Scale = query.Min(abi.MaxLevel/longest, query.Largest[T]())
	dispatch.Encode(&s, w.at(c.side, c.from), &b.codes)
	b.cells[b.n] = c
	b.n++
	if b.n == lanes {
		w.flush()
	}
}

// drain finishes every cell that waits.
func (w *worker[T, V]) drain() {
	for w.waiting.n > 0 {
		w.flush()
	}
}

// flush bisects the batch. Where codes were too coarse, as they are beside an outlier, it halves
// the cell exactly instead. Each half is then encoded on its own, finer scale, and may wait for the next flush.
func (w *worker[T, V]) flush() {
	b := &w.waiting
	cells := b.cells // arranging the halves refills the batch
	s := abi.Bisect[T, V]{Size: b.pad(), Cells: b.n}
	dispatch.Bisect(&s, &b.codes, &b.spans)
	b.n = 0
	var coarse uint8
	for lane, c := range cells[:s.Cells] {
		if b.tooCoarse(lane, c.n) {
			coarse |= 1 << lane
		} else {
			decode(w.Order[c.from:][:c.n], (*[abi.MaxEncoded]T)(w.names(c)[:abi.MaxEncoded]), &b.codes, lane)
		}
	}
	for ; coarse != 0; coarse &= coarse - 1 {
		w.arrangeHalves(cells[bits.TrailingZeros8(coarse)])
	}
}

// pad fills the lanes in use up to the size of the network that they need, and returns that.
func (b *batch) pad() (size int) {
	for _, c := range b.cells[:b.n] {
		size = max(size, 1<<bits.Len(uint(c.n-1)))
	}
	for lane, c := range b.cells[:b.n] {
		for i := padded(c.n); i < size; i++ {
			b.codes[i][lane] = abi.NoCode
		}
	}
	return size
}

// tooCoarse reports whether two leaves of a cell of n points were told apart by codes that differ too little.
func (b *batch) tooCoarse(lane, n int) bool {
	least := uint32(minSpan)
	for run := 0; run*abi.LastRun+lanes < n; run++ {
		least = min(least, b.spans[run][lane])
	}
	return least < minSpan
}

// decode writes the names of a cell's points, in the order of its codes.
// Inlined, this loop would spill its registers.
//
//go:noinline
func decode[T query.Float](order []uint32, names *[abi.MaxEncoded]T, codes *abi.Codes, lane int) {
	lane &= lanes - 1
	for i := range codes[:len(order)] {
		order[i] = uint32(query.Bits(names[codes[i][lane]%abi.MaxEncoded]))
	}
}
