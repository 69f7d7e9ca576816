package trees

import "github.com/broadside/broadside"

// Slide moves the box of an OnSweep query, slides it along the items that it meets, and returns how far it went.
// The query's mask and Except choose the items. Items that lie side by side act as one, so their seams stop nothing.
//
// On each axis, normal is the sign of the face that stopped the box, or 0. An axis that is stopped stays
// so for the rest of the move, and the others go on.
//
// An overlap of up to skin counts as touching, as in [broadside.Sweep.Blocks]. A box that starts deeper
// than that can slide along the surface and leave it, but go no deeper.
//
// Any other query is an [broadside.ErrInvalid].
func Slide[T broadside.Float, V broadside.Vec[T]](s Searcher[T, V], q broadside.Query[T, V], skin T) (moved, normal V, err error) {
	return slideBox(s, q, skin)
}
