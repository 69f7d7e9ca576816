// Package trees holds the spatial indexes, and a broad phase for physics engines.
//
//   - [BVH] is a dynamic AABB tree, and the default choice.
//   - [Loose] is a loose quadtree or octree.
//   - [Grid] is a clustered uniform grid.
//   - [RTree] lets goroutines query while others edit.
//   - [Broadphase] reports the contacts that begin and end at each step.
//
// [AppendPairs] finds the pairs among some boxes in one call, with no index.
//
// On any index, a [Watch] reports what enters and leaves standing queries. A [Map] gives ids to your own keys.
//
// All five are a [Searcher], and find exactly what a flat scan of their items would. Any number of
// goroutines may query one at once. Except for [RTree] and [Locked], an edit must run alone.
// The race detector reports one that does not. A zero option means its default.
//
// Use them through pointers, and copy them with Clone or CopyFrom. A copy by assignment saves
// nothing: it shares its contents with the original, and CopyFrom between the two panics.
// MarshalBinary saves one as bytes that every later release can open.
package trees

//go:generate go run -C ../gen ./face ../internal/engine ../trees
