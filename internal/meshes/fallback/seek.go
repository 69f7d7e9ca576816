// Package fallback is the kernels of meshes in plain Go, and defines what they do.
//
// It is written by hand, as the independent side of the fuzz tests. Each product is rounded before it is added.
package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/query"
)

// Seek walks on until it is done, stops at a leaf, or has used its fuel. Only a search with a capsule reads c.
func Seek[T broadside.Float, V broadside.Vec[T]](search abi.Search, w *abi.Walker[T, V], slab *abi.Word, c *abi.Capsule[T, V]) {
	w.Lanes = 0
	for fuel := abi.Fuel; fuel > 0 && w.Next != abi.Done && w.Lanes == 0; {
		if w.Next&abi.IsLeaf == 0 {
			openNode(search, w, abi.NodeAt[T, V](slab, w.Next))
			fuel--
		} else {
			openLeaf(search, w, abi.LeafAt[T, V](slab, w.Next), c)
			pop(w)
			fuel -= search.LeafCost()
		}
	}
}

func pop[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V]) {
	w.Top--
	w.Next = w.Refs[w.Top]
}

// key returns the top word of a distance.
func key[T broadside.Float](dist T) uint32 {
	if query.Wide[T]() {
		return uint32(query.Bits(dist) >> 32)
	}
	return uint32(query.Bits(dist))
}

// openNode goes on to one child that passes, and pushes the others in lane order.
func openNode[T broadside.Float, V broadside.Vec[T]](search abi.Search, w *abi.Walker[T, V], node *block.Block[T, V]) {
	var dist [abi.Lanes]T
	var passed uint8
	switch {
	case search.IsRay():
		passed = enterBoxes(w, node, w.Floor, w.Limit, &dist)
	case search.Moves():
		passed = enterBoxes(w, node, w.Start, w.Best, &dist)
	case search.IsBox():
		passed = touchBoxes(w, node)
	default:
		passed = nearBoxes(w, node, &dist)
	}
	if passed == 0 {
		pop(w)
		return
	}
	first := bits.TrailingZeros8(passed)
	if search.First() {
		least := ^uint32(0)
		for rest := passed; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros8(rest) & 7
			least = min(least, key(dist[lane])&^7|uint32(lane))
		}
		first = int(least & 7)
	}
	w.Next = abi.Ref(node.Refs[first])
	for rest := passed &^ (1 << first); rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros8(rest) & 7
		w.Refs[w.Top], w.Keys[w.Top] = abi.Ref(node.Refs[lane]), key(dist[lane])
		w.Top++
	}
}

// openLeaf tests the faces of a leaf. It keeps the nearest, or else leaves all that pass to the caller.
func openLeaf[T broadside.Float, V broadside.Vec[T]](search abi.Search, w *abi.Walker[T, V], leaf *abi.Leaf[T, V], c *abi.Capsule[T, V]) {
	var lanes uint32
	nearest := -1
	for lane := range abi.Lanes {
		if leaf.Cats[lane]&w.Mask == 0 || leaf.Faces[lane] == uint32(w.Skip) {
			continue
		}
		dist := measure(search, w, leaf, lane, c)
		w.Dist[lane] = dist
		if dist <= w.Best {
			lanes |= 1 << lane
			if nearest < 0 || dist < w.Dist[nearest] {
				nearest = lane
			}
		}
	}
	switch {
	case lanes == 0:
	case !search.First() || w.Dist[nearest] == abi.Doubt:
		w.Leaf, w.Lanes = w.Next, lanes
	case w.Dist[nearest] < w.Best || leaf.Faces[nearest] < w.Face:
		w.Best, w.Face, w.Addr = w.Dist[nearest], leaf.Faces[nearest], w.Next.Addr(nearest)
		if search.IsRay() {
			w.Limit = w.Best * (1 + abi.RayMargin[T]())
			cull(w, w.Limit)
		} else {
			cull(w, w.Best)
		}
	}
}

// measure returns the distance of a face, abi.Doubt, or +Inf for a miss.
//
// But for a ray, which has abi.RayMargin, a distance is never less than that of the face's own box, by the arithmetic of the nodes. Rounding keeps
// order, so no node above the face is farther. That is why the tree never changes an answer.
func measure[T broadside.Float, V broadside.Vec[T]](search abi.Search, w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int, c *abi.Capsule[T, V]) T {
	if search.IsRay() {
		return ray(w, leaf, lane)
	}
	var f face[T]
	load(&f, leaf, lane)
	var least T
	var pass bool
	switch {
	case search.Moves():
		entry, exit := span(w, &f, w.Start, w.Best)
		least, pass = entry, entry <= exit
	case search.IsBox():
		pass = touches(w, &f)
	default:
		least = gap(w, &f)
		pass = least <= w.Best
	}
	if !pass {
		return query.Inf[T]()
	}
	switch search {
	case abi.FirstPoint, abi.EachPoint:
		return query.Max(point(w, &f), least)
	case abi.EachOverlap:
		return overlap(c, &f, lane)
	case abi.FirstCapsule:
		// A touch at the start, or before it, stops only a capsule that goes deeper.
		if t := query.Max(cast(c, &f), least); t > 0 {
			return t
		}
	}
	return abi.Doubt
}

// cull drops the entries of the stack that lie beyond a distance.
func cull[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], dist T) {
	limit, kept := key(dist), uint32(1)
	for i := uint32(1); i < w.Top; i++ {
		w.Refs[kept], w.Keys[kept] = w.Refs[i], w.Keys[i]
		kept += uint32(query.Bit(w.Keys[i] <= limit))
	}
	w.Top = kept
}
