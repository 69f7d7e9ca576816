package layout

import (
	"math"
	"math/bits"
	"sort"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
	"github.com/broadside/broadside/internal/query"
)

// The zones of a grid's layer.
const (
	overflowZone = iota // a bucket of the boxes that are too large for a cell, or lie outside
	cellZone
)

// Grid is the division of a uniform grid. Each three bits of a grid cell's code pick a lane in a pyramid
// of blocks. A node of that pyramid is a tile of neighbouring grid cells, and type cells splits and merges tiles.
type Grid[T broadside.Float, V broadside.Vec[T]] struct {
	cells cells[T, V]
	shape *gridShape

	// The tile that Escaped last looked at, and its bounds.
	recent tile
	bounds broadside.Box[T, V]
}

// tile is the cells whose codes differ only in their last few digits. It is the note of its trunk block.
type tile uint32

const (
	tileLevelBits = 4
	noTile        = ^tile(0)
)

func tileOf(first uint32, level int) tile { return tile(first)<<tileLevelBits | tile(level) }

// level returns the number of digits that differ.
func (t tile) level() int { return int(t % (1 << tileLevelBits)) }

func (t tile) first() uint32 { return uint32(t >> tileLevelBits) }

func (t tile) last() uint32 { return t.first() + 1<<(digitBits*t.level()) - 1 }

func (t tile) has(code uint32) bool { return t.first() <= code && code <= t.last() }

func (t tile) child(digit int) tile {
	level := t.level() - 1
	return tileOf(t.first()|uint32(digit)<<(digitBits*level), level)
}

// NewGrid gives a new layout the trunk of a grid, with room for capacity items.
func NewGrid[T broadside.Float, V broadside.Vec[T]](l *Layout[T, V], origin V, cellSize float64, counts [3]int, capacity int) *Grid[T, V] {
	var corner [3]float64
	for k := range len(origin) {
		corner[k] = float64(origin[k])
	}
	g := &Grid[T, V]{shape: newGridShape(corner, cellSize, counts), recent: noTile}
	g.cells = cells[T, V]{layout: l, f: l.f, division: g, fan: block.Lanes, maxItems: maxTile}
	l.start(&g.cells, gridTuning, capacity)
	return g
}

// CopyFrom copies the layout and its trunk, but not the forest.
func (g *Grid[T, V]) CopyFrom(src *Grid[T, V]) {
	g.cells.layout.copyFrom(src.cells.layout)
	g.shape = src.shape
	g.recent = noTile
}

func isOverflow(s block.Addr) bool {
	return s.Inner() == forest.Top && s.Lane()%zonesPerLayer == overflowZone
}

// tileAt returns the tile of a lane that is not the overflow's.
func (g *Grid[T, V]) tileAt(s block.Addr) tile {
	if s.Inner() == forest.Top {
		return tileOf(0, g.shape.levels())
	}
	return tile(g.cells.f.Note(s.Inner())).child(s.Lane())
}

// belongs reports whether a box with a code belongs in a bucket.
func (g *Grid[T, V]) belongs(code uint32, home block.Addr) bool {
	if isOverflow(home) {
		return code == g.shape.noCell
	}
	return code != g.shape.noCell && g.tileAt(home).has(code)
}

func (g *Grid[T, V]) codeAt(s block.Addr) uint32 {
	var box broadside.Box[T, V]
	g.cells.f.BoxAt(s, &box)
	return codeOf(g.shape, &box)
}

// Name implements division.
func (g *Grid[T, V]) Name(r block.Ref) { g.cells.f.SetNote(r, uint32(g.tileAt(g.cells.f.Parent(r)))) }

// Divisible implements division.
func (g *Grid[T, V]) Divisible(s block.Addr) bool { return !isOverflow(s) && g.tileAt(s).level() > 0 }

// Locate implements division.
func (g *Grid[T, V]) Locate(box *broadside.Box[T, V]) (zone int, code uint32) {
	code = codeOf(g.shape, box)
	if code == g.shape.noCell {
		return overflowZone, code
	}
	return cellZone, code
}

// Digit implements division.
func (g *Grid[T, V]) Digit(r block.Ref, code uint32, _ *broadside.Box[T, V]) int {
	return int(code >> (digitBits * (tile(g.cells.f.Note(r)).level() - 1)) % block.Lanes)
}

// Pick sorts the items by cell, so that every tile has a run of them.
func (g *Grid[T, V]) Pick(b *forest.Builder[T, V], oneCell bool) []uint32 {
	longest := g.shape.longest()
	if oneCell {
		longest = math.Inf(1) // a tile's rebuild cannot hand a box that has grown too long to the overflow
	}
	codes := b.Codes()
	encode(g.shape, b.Items, codes, longest)
	return b.SortByCode(g.shape.noCell)
}

// cutAt divides sorted picks into those below a code, and the rest.
func cutAt(picks, codes []uint32, code uint32) (below, rest []uint32) {
	n := sort.Search(len(picks), func(i int) bool { return codes[picks[i]] >= code })
	return picks[:n], picks[n:]
}

// Zones implements division.
func (g *Grid[T, V]) Zones(b *forest.Builder[T, V], picks []uint32) (groups forest.Groups) {
	groups[cellZone], groups[overflowZone] = cutAt(picks, b.Codes(), g.shape.noCell)
	return groups
}

// Divide implements division.
func (g *Grid[T, V]) Divide(b *forest.Builder[T, V], r block.Ref, picks []uint32) (groups forest.Groups) {
	const last = block.Lanes - 1
	whole := tile(g.cells.f.Note(r))
	for digit := range last {
		groups[digit], picks = cutAt(picks, b.Codes(), whole.child(digit+1).first())
	}
	groups[last] = picks
	return groups
}

// Judge implements division.
func (g *Grid[T, V]) Judge(s, home block.Addr, box *broadside.Box[T, V]) Verdict {
	switch code := codeOf(g.shape, box); {
	case !g.belongs(code, home):
		return escaped
	case code == g.codeAt(s):
		return sameCell
	}
	return sameBucket
}

// Escaped implements division.
func (g *Grid[T, V]) Escaped(leaf abi.Link, home block.Addr) (lanes uint8) {
	doubtful := g.cells.f.Live(leaf.Child)
	if !isOverflow(home) {
		doubtful &= g.nearBorder(leaf, g.tileAt(home))
	}
	for ; doubtful != 0; doubtful &= doubtful - 1 {
		lane := bits.TrailingZeros8(doubtful)
		if !g.belongs(g.codeAt(leaf.Child.Addr(lane)), home) {
			lanes |= 1 << lane
		}
	}
	return lanes
}

// nearBorder returns the lanes of a leaf that may not belong in a tile. It computes no codes, and looks at
// the items only where the leaf sticks out of the tile. So it can miss a centre that is out by a rounding error,
// or a box that has grown too long but hardly sticks out. Neither slows a query.
func (g *Grid[T, V]) nearBorder(leaf abi.Link, t tile) (lanes uint8) {
	dims := len(g.bounds.Min)
	if t != g.recent {
		g.recent = t
		for k := range dims {
			lo, hi := g.shape.axes[k].span(t.first(), t.last(), g.shape.cellSize)
			g.bounds.Min[k] = T(lo)
			g.bounds.Max[k] = T(hi)
		}
	}
	longest := T(g.shape.longest())
	items := g.cells.f.Block(leaf.Child)
	above, lane := g.cells.f.Block(leaf.Addr.Inner()), leaf.Addr.Lane()
	for k := range dims {
		lo, hi := g.bounds.Min[k], g.bounds.Max[k]
		below, beyond := lo-above.Row(k)[lane], above.Row(dims + k)[lane]-hi
		if below > longest || beyond > longest {
			return ^uint8(0)
		}
		if below > 0 {
			lanes |= centersBelow(items.Row(k), items.Row(dims+k), lo)
		}
		if beyond >= 0 {
			lanes |= ^centersBelow(items.Row(k), items.Row(dims+k), hi)
		}
	}
	return lanes
}

// centersBelow returns the lanes whose centres lie below a face.
func centersBelow[T broadside.Float](mins, maxes *[block.Lanes]T, face T) uint8 {
	lanes := 0
	for lane := block.Lanes - 1; lane >= 0; lane-- {
		lanes = 2*lanes + query.Bit(mins[lane]+maxes[lane] < 2*face)
	}
	return uint8(lanes)
}
