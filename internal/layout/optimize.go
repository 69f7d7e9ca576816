package layout

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/forest"
)

// Optimize rebuilds the index, with each bucket by the surface area heuristic. The new chunks have
// the rate 0, and only an edit can raise a rate. So each chunk stays as it is until it is edited.
func (l *Layout[T, V]) Optimize() {
	l.optimizing = true
	l.Rebuild()
	l.optimizing = false
}

// optimizer builds one bucket. The largest blocks that fit are the roots of its chunks, and the cuts
// above those are its partition.
type optimizer[T broadside.Float, V broadside.Vec[T]] struct {
	layout    *Layout[T, V]
	builder   *forest.Builder[T, V]
	hierarchy *build.Hierarchy[T, V]
	zone      int
}

func (l *Layout[T, V]) buildOptimized(builder *forest.Builder[T, V], home block.Addr, picks []uint32) {
	o := optimizer[T, V]{l, builder, build.NewHierarchy(builder.Items, picks), l.f.Zone(home)}
	if o.fits(build.Root) {
		builder.Hook(home, o.chunk(build.Root))
	} else {
		l.hang(builder, home, o.regionOf(build.Root))
	}
}

// fits reports whether a node can be one chunk. It leaves room for inserts, since a chunk that outgrows maxChunk is rebuilt.
func (o *optimizer[T, V]) fits(node build.NodeID) bool {
	return len(o.hierarchy.Order(node)) <= maxChunk-minChunk
}

func (o *optimizer[T, V]) chunk(node build.NodeID) block.Ref {
	before := o.layout.f.BlockCount()
	root := o.builder.ShapedChunk(o.zone, o.hierarchy, node)
	o.layout.markBuilt(root, o.layout.f.BlockCount()-before)
	return root
}

// regionOf builds the chunks of a node that has a block of its own, and returns their partition.
func (o *optimizer[T, V]) regionOf(node build.NodeID) regionID {
	if o.fits(node) {
		return o.layout.kd.add(region[T, V]{chunks: 1, root: o.chunk(node)})
	}
	var lanes [block.Lanes]build.NodeID
	return o.divide(node, o.hierarchy.AppendLanes(lanes[:0], node))
}

// divide follows the cuts from a node down to the lanes of its block.
func (o *optimizer[T, V]) divide(node build.NodeID, lanes []build.NodeID) regionID {
	if slices.Contains(lanes, node) {
		return o.regionOf(node)
	}
	axis, plane := o.hierarchy.Cut(node)
	id := o.layout.kd.add(region[T, V]{axis: int32(axis), plane: plane})
	for side, part := range o.hierarchy.Parts(node) {
		o.layout.kd.adopt(id, side, o.divide(part, lanes))
	}
	o.layout.kd.recount(id)
	return id
}
