package mesh

import "github.com/broadside/broadside"

// Searcher is a [Mesh] or a [Scene].
//
// An invalid query, capsule or delta matches nothing. A mask must share a bit with the face's category,
// and in a Scene with the instance's too. Except skips a face of a Mesh, and an instance of a Scene.
type Searcher[T broadside.Float, V broadside.Vec[T]] interface {
	// First returns the least hit by distance, then ID, then Face. On a miss, Face is -1.
	First(q broadside.Query[T, V]) (Hit[T, V], bool)
	// Any reports whether a face matches.
	Any(q broadside.Query[T, V]) bool
	// AppendHits appends each face that matches, once, in the order of First.
	AppendHits(dst []Hit[T, V], q broadside.Query[T, V]) []Hit[T, V]
	// FirstBatch sets hits[i] to what First gives for qs[i], and leaves hits[len(qs):] alone.
	// If a query is invalid, the batch returns that error before any output.
	FirstBatch(hits []Hit[T, V], qs []broadside.Query[T, V]) error
	// AnyBatch is FirstBatch for Any.
	AnyBatch(found []bool, qs []broadside.Query[T, V]) error

	// Cast moves a capsule by t*delta, for t from 0 to 1, to its first touch, which is at Entry.
	// A face that the capsule starts on or in stops it, at 0, only if the move goes deeper.
	Cast(c broadside.Capsule[T, V], delta V, mask uint32) (Hit[T, V], bool)
	// AppendOverlaps appends each face that a capsule touches, deepest first.
	AppendOverlaps(dst []Hit[T, V], c broadside.Capsule[T, V], mask uint32) []Hit[T, V]
	// Slide moves a capsule by delta along all that stops it, and keeps it about skin away from the faces.
	// Add moved to both ends of the capsule. A capsule that starts nearer than skin, or in a face,
	// can slide and leave but goes no deeper. It is not pushed out.
	//
	// Slide appends a hit for each face that turned or stopped the move, once, in the order in which they did.
	// Entry is the share of delta that was spent by then, and Depth is 0.
	//
	// An invalid capsule or delta, or a skin that is negative or not finite, is a [broadside.ErrInvalid].
	Slide(dst []Hit[T, V], c broadside.Capsule[T, V], delta V, skin T, mask uint32) (moved V, hits []Hit[T, V], err error)
}

// Searcher2 is [Searcher] in 2D.
type Searcher2[T broadside.Float] = Searcher[T, [2]T]

// Searcher3 is [Searcher] in 3D.
type Searcher3[T broadside.Float] = Searcher[T, [3]T]
