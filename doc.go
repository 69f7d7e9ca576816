// Package broadside holds the shapes, queries and errors of Broadside, a library for collision detection.
//
// Build a [Query] from a shape, and pass it to one of these packages:
//
//   - [github.com/broadside/broadside/trees] has indexes of boxes, all pairs, and a broad phase for physics engines.
//   - [github.com/broadside/broadside/mesh] has triangles and segments, and capsules that slide along them.
//   - [github.com/broadside/broadside/kernels] tests a query against every box of a list, with no index.
//
// Every index and every CPU gives the same answer. Boxes that only touch count as overlapping.
//
// Types take a float type T and a vector type V, which is [2]T or [3]T. The aliases that end in 2 or 3
// fill in V, so that Box2[float32] is a [Box] in 2D.
package broadside

//go:generate go run -C gen . ..
