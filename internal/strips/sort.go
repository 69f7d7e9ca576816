package strips

import (
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/reuse"
)

// rankColumn takes each piece's rank within its cell, once Chop is done with the column.
const rankColumn = abi.PieceMore

// begin makes room for a counting sort.
func (f *Finder) begin(cells, stride int) {
	f.pieces = reuse.Resize(f.pieces, abi.PieceColumns*stride)
	f.starts = reuse.Resize(f.starts, cells+1)
	clear(f.starts)
}

// column returns one column of some pieces.
func (f *Finder) column(column, from, to int) []uint32 {
	return f.pieces[column*(len(f.pieces)/abi.PieceColumns):][from:to]
}

// count adds some pieces to the counts of their cells. It returns how many more pairs of pieces now share a cell.
func (f *Finder) count(from, to int) (cellmates int64) {
	counts, firsts := f.starts, f.column(abi.PieceFirst, from, to)
	ranks := f.column(rankColumn, from, to)[:len(firsts)]
	for i, cell := range firsts {
		rank := counts[cell]
		counts[cell] = rank + 1
		ranks[i] = rank
		cellmates += int64(rank)
	}
	return cellmates
}

// sort writes the names and windows of the n pieces that were counted, in the order of their cells, and pads them to
// whole rows.
func (f *Finder) sort(n int) {
	starts := f.starts
	var sum uint32
	for cell, count := range starts {
		starts[cell] = sum
		sum += count
	}

	padded := (n + lanes - 1) &^ (lanes - 1)
	f.names = reuse.Resize(f.names, padded+abi.PairUpSlack)
	f.windows = reuse.Resize(f.windows, padded)
	clear(f.names[n:padded])
	clear(f.windows[n:])
	f.scatter(n)
}

// scatter puts each piece in its place.
func (f *Finder) scatter(n int) {
	firsts, lasts := f.column(abi.PieceFirst, 0, n)[:n], f.column(abi.PieceLast, 0, n)[:n]
	ranks := f.column(rankColumn, 0, n)[:n]
	starts, names, windows := f.starts, f.names[:n], f.windows[:n]
	for i, name := range f.column(abi.PieceName, 0, n)[:n] {
		place := starts[firsts[i]] + ranks[i]
		window := starts[lasts[i]+1] - place - 1
		names[place], windows[place] = name, window
	}
}

// tests returns how many tests PairUp would make. It tests a whole row for as long as any window of that row lasts.
func (f *Finder) tests() (tests int64) {
	for w := f.windows; len(w) >= lanes; w = w[lanes:] {
		longest := max(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], 1)
		tests += lanes * int64((longest+lanes-1)&^(lanes-1))
	}
	return tests
}
