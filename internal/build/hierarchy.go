package build

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Hierarchy is a binary tree by the surface area heuristic (sah.go), and the best way to gather its
// nodes into blocks. A query opens a block about as often as the block's area says, and pays the
// same however many lanes are in use. So a tree costs
//
//	the sum of its blocks' areas
//
// and blocks are left partly empty wherever that makes them tighter.
type Hierarchy[T query.Float, V query.Vec[T]] struct {
	items []broadside.Item[T, V]
	order []uint32
	nodes []node
}

// NodeID names a node of a Hierarchy.
type NodeID int32

// Root is the node that has all items.
const Root NodeID = 0

type node struct {
	from, n int32  // its run of the order
	second  NodeID // its second part; the first comes right after it
	axis    uint8  // of its cut: see Measure
	// shares[i] is how many of i+1 lanes go to the first part. With 0, the node takes just one.
	shares [lanes]uint8
	own    uint8 // the first part's share of the node's own block
}

// NewHierarchy arranges the items that picks names, or all if that is nil. There must be some.
func NewHierarchy[T query.Float, V query.Vec[T]](items []broadside.Item[T, V], picks []uint32) *Hierarchy[T, V] {
	s := newSplitter(items, picks)
	h := &Hierarchy[T, V]{items: items, order: make([]uint32, len(s.shapes)), nodes: make([]node, 0, len(s.shapes)/3+1)}
	h.grow(s, 0, len(s.shapes), 0)
	for i := range s.shapes {
		h.order[i] = pickOf(&s.shapes[i])
	}
	return h
}

// costs has, for i+1 lanes, the least cost of a subtree that hangs from at most that many.
type costs [lanes]float64

// grow adds the node of a run of shapes, and those below it.
func (h *Hierarchy[T, V]) grow(s *splitter[T, V], from, n, depth int) (box hull[T, V], cost costs) {
	id := len(h.nodes)
	h.nodes = append(h.nodes, node{from: int32(from), n: int32(n)})
	shapes := s.shapes[from : from+n]
	if n <= lanes {
		box = hull[T, V](shapes[0])
		for i := 1; i < n; i++ {
			box.extend(&shapes[i])
		}
		area := box.area(s.pad)
		for i := range cost {
			cost[i] = area
		}
		return box, cost
	}
	axis, first := s.split(shapes, depth)
	box, firstCost := h.grow(s, from, first, depth+1)
	second := NodeID(len(h.nodes))
	secondBox, secondCost := h.grow(s, from+first, n-first, depth+1)
	box.extend((*abi.Shape[T])(&secondBox))
	parent := &h.nodes[id]
	parent.axis = uint8(axis)
	parent.second = second
	return box, parent.collapse(box.area(s.pad), &firstCost, &secondCost)
}

// collapse chooses how a node's parts share lanes, by the recurrence of Ylitie, Karras and Laine (2017):
//
//	shared(i) = the least of first(j) + second(i-j)
//	cost(1)   = area + shared(8)
//	cost(i)   = the lesser of cost(1) and shared(i)
func (n *node) collapse(area float64, first, second *costs) (cost costs) {
	for i := 1; i < lanes; i++ {
		cost[i] = math.Inf(1)
		for j := range i {
			if sum := first[j] + second[i-1-j]; sum < cost[i] {
				cost[i] = sum
				n.shares[i] = uint8(j + 1)
			}
		}
	}
	n.own = n.shares[lanes-1]
	cost[0] = area + cost[lanes-1]
	for i := 1; i < lanes; i++ {
		if cost[0] < cost[i] {
			cost[i] = cost[0]
			n.shares[i] = 0
		}
	}
	return cost
}

// Order returns the positions of a node's items. Up to eight make a leaf.
func (h *Hierarchy[T, V]) Order(id NodeID) []uint32 {
	n := &h.nodes[id]
	return h.order[n.from : n.from+n.n]
}

// Parts returns the two halves of a node that is no leaf.
func (h *Hierarchy[T, V]) Parts(id NodeID) [2]NodeID { return [2]NodeID{id + 1, h.nodes[id].second} }

// AppendLanes appends, in order, the nodes that hang from the block of a node that is no leaf.
func (h *Hierarchy[T, V]) AppendLanes(dst []NodeID, id NodeID) []NodeID {
	return h.appendShared(dst, id, int(h.nodes[id].own), lanes)
}

func (h *Hierarchy[T, V]) appendShared(dst []NodeID, id NodeID, first, all int) []NodeID {
	for side, part := range h.Parts(id) {
		room := [2]int{first, all - first}[side]
		if share := h.nodes[part].shares[room-1]; share == 0 {
			dst = append(dst, part)
		} else {
			dst = h.appendShared(dst, part, int(share), room)
		}
	}
	return dst
}

// Cut returns the axis that divides a node, and the greatest Measure on it in the first part.
func (h *Hierarchy[T, V]) Cut(id NodeID) (axis int, at T) {
	axis = int(h.nodes[id].axis)
	at = -query.Inf[T]()
	for _, pick := range h.Order(h.Parts(id)[0]) {
		at = max(at, Measure(&h.items[pick].Box, axis))
	}
	return axis, at
}

// Measure returns a coordinate of a box's Center. The axes after those are the lengths of its sides,
// which part long boxes by their direction.
func Measure[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V], axis int) T {
	if k := axis - len(b.Min); k >= 0 {
		return b.Max[k] - b.Min[k]
	}
	var center V
	Center(&center, b)
	return center[axis]
}
