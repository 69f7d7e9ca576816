// Package broadside holds the shapes, queries and errors of a SIMD broad phase.
//
// Build a [Query] from a shape and give it to an index of package
// [github.com/broadside/broadside/trees], or to a flat scan of package
// [github.com/broadside/broadside/kernels]. Every index and every CPU gives the same answer.
//
// Types take a float type T and a vector type V, which is [2]T or [3]T. Aliases such as [Box2] and
// [Box3] name V for you. Intervals are closed: boxes that touch overlap.
package broadside

//go:generate go run -C gen . ..
