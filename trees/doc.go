// Package trees holds the spatial indexes, and a broad phase for physics engines.
//
//   - [BVH] is a dynamic AABB tree, and the default choice.
//   - [Loose] is a loose quadtree or octree.
//   - [Grid] is a clustered uniform grid.
//   - [RTree] lets goroutines query while others edit.
//   - [Broadphase] reports the contacts that begin and end at each step.
//
// All five implement [Searcher], and find exactly what a loop over their items would.
// [Slide] moves a box through any of them, and a [Watch] reports what enters and leaves some queries.
// A [Map] lets you use your own keys in place of ids. [AppendPairs] finds the overlapping pairs
// in a list of boxes, with no index.
//
// Any number of goroutines may query an index at once. While one edits it, no other may use it,
// unless it is an [RTree] or a [Locked]. The race detector reports a breach of this rule.
//
// Use an index through a pointer, and copy it with Clone or CopyFrom. An assignment makes no copy:
// both variables share one index, go vet reports it, and CopyFrom between the two panics.
// MarshalBinary saves an index as bytes that every later release can open.
//
// In all options, a field that is zero takes its default.
package trees

//go:generate go run -C ../gen ./face ../internal/engine ../trees
