package meshes

import (
	"fmt"
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/build"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// MaxFaces is the most faces of a mesh. With it every Ref fits in 32 bits, unless nearly all leaves have one face.
const MaxFaces = 1 << 25

// CheckCounts refuses the lengths of a mesh's input, before any of it is read.
func CheckCounts(dims, indices int, categories []uint32) error {
	faces := indices / dims
	switch {
	case indices%dims != 0:
		return fmt.Errorf("%w: face %d has only %d of its %d indices: there are %d in all", broadside.ErrInvalid, faces, indices%dims, dims, indices)
	case faces > MaxFaces:
		return fmt.Errorf("%w: a mesh has at most %d faces, not %d", broadside.ErrLimit, MaxFaces, faces)
	case categories != nil && len(categories) != faces:
		return fmt.Errorf("%w: there are %d categories for %d faces", broadside.ErrInvalid, len(categories), faces)
	}
	return nil
}

// IndexError refuses an index that names no vertex.
func IndexError(face int, index int64, vertices int) error {
	return fmt.Errorf("%w: face %d names vertex %d, and there are %d vertices", broadside.ErrInvalid, face, index, vertices)
}

// New returns the mesh of some faces, whose counts and indices have been checked.
func New[T broadside.Float, V broadside.Vec[T]](vertices []V, indices []int, categories []uint32) (*Mesh[T, V], error) {
	return newWithRoom[T](vertices, indices, categories, abi.MaxWaiting)
}

// newWithRoom is New for walks that may leave so many entries on their stacks.
func newWithRoom[T broadside.Float, V broadside.Vec[T]](vertices []V, indices []int, categories []uint32, room int) (*Mesh[T, V], error) {
	b := builder[T, V]{vertices: vertices, indices: indices}
	if err := b.measure(categories); err != nil {
		return nil, err
	}
	m := &Mesh[T, V]{}
	if len(b.items) == 0 {
		return m, nil
	}
	b.tree = build.NewHierarchy(b.items, nil)
	root := part{node: build.Root, faces: b.tree.Order(build.Root)}
	words := b.words(root, room)
	if words > min(math.MaxUint32, math.MaxInt/abi.WordSize) {
		return nil, fmt.Errorf("%w: a mesh of these %d faces would take %d bytes", broadside.ErrLimit, len(b.items), words*abi.WordSize)
	}
	m.slab = &make([]abi.Word, words)[0]
	m.addrs = make([]abi.Addr, len(b.items))
	m.root, _ = b.emit(m, root, room, &m.bounds)
	m.setHull(vertices, indices)
	return m, nil
}

type builder[T broadside.Float, V broadside.Vec[T]] struct {
	vertices []V
	indices  []int
	items    []broadside.Item[T, V] // by face
	tree     *build.Hierarchy[T, V]
	used     abi.Ref // words of the slab
}

// measure checks each face, and finds its box.
func (b *builder[T, V]) measure(categories []uint32) error {
	var v V
	dims := len(v)
	b.items = make([]broadside.Item[T, V], len(b.indices)/dims)
	for face := range b.items {
		item, indices := &b.items[face], b.indices[dims*face:][:dims]
		item.Category = broadside.All
		if categories != nil {
			item.Category = categories[face]
		}
		if item.Category == 0 {
			return fmt.Errorf("%w: face %d has category 0, which matches no query", broadside.ErrInvalid, face)
		}
		for _, index := range indices {
			if vertex := &b.vertices[index]; !query.FiniteVec[T](vertex) {
				return fmt.Errorf("%w: vertex %d, of face %d, is NaN or infinite: %v", broadside.ErrInvalid, index, face, *vertex)
			}
		}
		p, q, r := &b.vertices[indices[0]], &b.vertices[indices[1]], &b.vertices[indices[dims-1]]
		for k := range dims {
			item.Box.Min[k] = min((*p)[k], (*q)[k], (*r)[k])
			item.Box.Max[k] = -min(-(*p)[k], -(*q)[k], -(*r)[k])
		}
	}
	return nil
}

// part is the faces below a lane.
type part struct {
	node  build.NodeID // or noNode
	faces []uint32
}

const noNode build.NodeID = -1

// divide returns the children of a part that is no leaf. A walk below it may leave so many entries
// on its stack. Where the hierarchy could need more, the faces are dealt out evenly instead.
func (b *builder[T, V]) divide(to *[abi.Lanes]part, p part, room int) []part {
	parts := to[:0]
	run, levels := abi.Lanes, 1
	for ; run*abi.Lanes < len(p.faces); run *= abi.Lanes {
		levels++
	}
	if p.node == noNode || room < (levels+1)*(abi.Lanes-1) {
		for faces := range slices.Chunk(p.faces, run) {
			parts = append(parts, part{noNode, faces})
		}
		return parts
	}
	var nodes [abi.Lanes]build.NodeID
	for _, node := range b.tree.AppendLanes(nodes[:0], p.node) {
		parts = append(parts, part{node, b.tree.Order(node)})
	}
	return parts
}

func (*builder[T, V]) leafWords() int {
	var v V
	return abi.LeafSize(len(v), 4+4*query.Bit(query.Wide[T]())) / abi.WordSize
}

// words returns the size of the slab that a part needs.
func (b *builder[T, V]) words(p part, room int) int64 {
	if len(p.faces) <= abi.Lanes {
		return int64(b.leafWords())
	}
	words := int64(block.Size[T, V]() / abi.WordSize)
	children := b.divide(new([abi.Lanes]part), p, room)
	for _, child := range children {
		words += b.words(child, room-len(children)+1)
	}
	return words
}

// child is a lane of a node in the making.
type child[T broadside.Float, V broadside.Vec[T]] struct {
	box        broadside.Box[T, V]
	ref        abi.Ref
	categories uint32
	// promise is the box's surface for each face. A search for any hit opens the first lane that passes,
	// and ends sooner where the faces are large. So the lanes fall by this.
	promise float64
}

// surface returns half of a box's surface, or of its perimeter in 2D. It is never NaN.
func surface[T broadside.Float, V broadside.Vec[T]](box *broadside.Box[T, V]) float64 {
	sides := geom.Of[T](&box.Max).Wide().Sub(geom.Of[T](&box.Min).Wide())
	if len(box.Min) == 2 {
		return sides.X + sides.Y
	}
	return query.Max(sides.Dot(vec{X: sides.Y, Y: sides.Z, Z: sides.X}), 0)
}

// emit writes a part to the slab, and finds its box and the union of its categories.
func (b *builder[T, V]) emit(m *Mesh[T, V], p part, room int, box *broadside.Box[T, V]) (ref abi.Ref, categories uint32) {
	if len(p.faces) <= abi.Lanes {
		return b.emitLeaf(m, p.faces, box)
	}
	ref = b.used
	b.used += abi.Ref(block.Size[T, V]() / abi.WordSize)
	node := abi.NodeAt[T, V](m.slab, ref)
	node.Clear()
	children := b.divide(new([abi.Lanes]part), p, room)
	var kids [abi.Lanes]child[T, V]
	for i, p := range children {
		kid := &kids[i]
		kid.ref, kid.categories = b.emit(m, p, room-len(children)+1, &kid.box)
		kid.promise = surface(&kid.box) / float64(len(p.faces))
	}
	*box = kids[0].box
	for i := range children {
		lane := 0 // its rank
		for j := range children {
			lane += query.Bit(kids[j].promise > kids[i].promise) | query.Bit(kids[j].promise == kids[i].promise)&query.Bit(j < i)
		}
		node.SetBox(lane, &kids[i].box)
		node.Refs[lane], node.Cats[lane] = uint32(kids[i].ref), kids[i].categories
		extend(box, &kids[i].box)
	}
	return ref, node.Categories()
}

func (b *builder[T, V]) emitLeaf(m *Mesh[T, V], faces []uint32, box *broadside.Box[T, V]) (ref abi.Ref, categories uint32) {
	ref = b.used | abi.IsLeaf
	b.used += abi.Ref(b.leafWords())
	leaf, dims := m.leaf(ref), len(box.Min)
	*box = b.items[faces[0]].Box
	for _, id := range faces {
		lane := 0 // its rank
		for _, other := range faces {
			lane += query.Bit(other < id)
		}
		item := &b.items[id]
		face := Face[T, V]{ID: int32(id), Category: item.Category}
		for corner, index := range b.indices[dims*int(id):][:dims] {
			face.Corners[corner] = b.vertices[index]
		}
		setFace(leaf, lane, &face)
		m.addrs[id] = ref.Addr(lane)
		categories |= item.Category
		extend(box, &item.Box)
	}
	fillSpares(leaf, len(faces))
	return ref, categories
}

func extend[T broadside.Float, V broadside.Vec[T]](box, by *broadside.Box[T, V]) {
	for k := range len(box.Min) {
		box.Min[k], box.Max[k] = min(box.Min[k], by.Min[k]), -min(-box.Max[k], -by.Max[k])
	}
}
