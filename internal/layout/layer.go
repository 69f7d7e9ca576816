package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Layer is a group of zones. Edits to one layer never touch the blocks of the other.
type Layer int

// The layers.
const (
	Static Layer = iota
	Dynamic
	layers
)

const zonesPerLayer = block.Lanes / int(layers)

// Anchor returns the lane of the top block for one of the layer's zones.
func (l Layer) Anchor(i int) block.Addr { return forest.Top.Addr(int(l)*zonesPerLayer + i) }

// Other returns the layer that l is not.
func (l Layer) Other() Layer { return Static + Dynamic - l }

// Zones returns a bit for each lane of the top block that belongs to the layer.
func (l Layer) Zones() uint8 { return (1<<zonesPerLayer - 1) << l.Anchor(0).Lane() }

// zones returns the addresses of those lanes.
func (l Layer) zones() (all [zonesPerLayer]block.Addr) {
	for i := range all {
		all[i] = l.Anchor(i)
	}
	return all
}

// LayerOf returns the layer that an address lies in.
func LayerOf[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], s block.Addr) Layer {
	return Layer(f.Zone(s) / zonesPerLayer)
}

// Size returns the number of items in a layer.
func Size[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], l Layer) (n int) {
	for i := range zonesPerLayer {
		n += f.SizeAt(l.Anchor(i))
	}
	return n
}

// LeafAt returns the leaf that has the item of some rank in a layer, and the rank that follows that leaf.
func LeafAt[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], l Layer, rank int) (leaf block.Ref, next int) {
	return leafFrom(f, l.Anchor(0), rank)
}

// leafFrom is LeafAt for the items below a lane and the lanes after it, in the order of a walk.
func leafFrom[T broadside.Float, V broadside.Vec[T]](f *forest.Forest[T, V], s block.Addr, rank int) (leaf block.Ref, next int) {
	for {
		size := f.SizeAt(s)
		switch r := f.At(s); {
		case next+size <= rank:
			next += size
			s++
		case r.IsLeaf():
			return r, next + size
		default:
			s = r.Addr(0)
		}
	}
}

// Transfer moves the item at an address to the other layer.
func (l *Layout[T, V]) Transfer(s block.Addr) {
	from := LayerOf(l.f, s)
	l.evict(s)
	l.reinsertEvicted(from.Other())
	l.spend(from, 1)
	l.spend(from.Other(), 1)
}
