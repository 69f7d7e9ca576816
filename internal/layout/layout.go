// Package layout is the policy of every index: where in a forest each item goes, and when to
// rebuild what. That is all that tells indexes apart.
package layout

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// Layout edits a forest. Its input has been checked, so nothing fails.
type Layout[T broadside.Float, V broadside.Vec[T]] interface {
	Insert(id int32, box *broadside.Box[T, V], category uint32, layer Layer)
	InsertAll(items []broadside.Item[T, V], layer Layer)
	// Load replaces the contents.
	Load(items []broadside.Item[T, V], greatest forest.Greatest[T])
	// Update reports whether the item got a new fat box or cell.
	Update(s block.Addr, box broadside.Box[T, V]) bool
	// UpdateAll takes the addresses that the ids have before it.
	UpdateAll(ids []int32, addrs []block.Addr, boxes []broadside.Box[T, V])
	Remove(s block.Addr)
	Rebuild()
	Clear()
	// Shrink gives back all memory that the contents do not need.
	Shrink()
	// Bytes returns the memory held beyond the forest.
	Bytes() int
	// Validate checks the forest too.
	Validate() error

	// AllBuckets is for Optimize.
	AllBuckets() *buckets[T, V]
}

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

// worthRebuilding reports whether building a layer anew beats adding items one by one.
func worthRebuilding(added, size int) bool { return added > block.Lanes && added >= size/4 }

// lanes returns the lanes of the top block for all of the layer's zones.
func (l Layer) lanes() (all [zonesPerLayer]block.Addr) {
	for i := range all {
		all[i] = l.Anchor(i)
	}
	return all
}
