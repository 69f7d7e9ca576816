package broadside

import (
	"fmt"

	"github.com/broadside/broadside/internal/query"
)

// Query is a shape to search with, a category mask, and perhaps an id to skip.
// It is a plain value that can be kept and shared. An invalid query, such as the zero Query,
// matches nothing; [Query.Err] says why.
type Query[T Float, V Vec[T]] struct {
	_      [0]func() // not comparable, so that its fields are free to change
	params query.Params[T, V]
}

// InBox matches the boxes that overlap or touch b.
func InBox[T Float, V Vec[T]](b Box[T, V]) (q Query[T, V]) {
	q.params.SetBox((*query.Corners[T, V])(&b))
	return q
}

// InSphere matches the boxes within s.Radius of s.Center. Hits carry DistSq.
func InSphere[T Float, V Vec[T]](s Sphere[T, V]) (q Query[T, V]) {
	q.params.SetSphere((*query.Ball[T, V])(&s))
	return q
}

// InFrustum matches the boxes that lie wholly outside none of the planes, of which there may be
// up to 32. A box just off an edge of the frustum can match. The query keeps the slice.
func InFrustum[T Float, V Vec[T]](planes []Plane[T, V]) Query[T, V] {
	var first *query.Plane[T, V]
	if len(planes) > 0 {
		first = (*query.Plane[T, V])(&planes[0])
	}
	return Query[T, V]{params: query.Frustum(first, len(planes))}
}

// OnRay matches the boxes that r touches. Hits carry Entry.
func OnRay[T Float, V Vec[T]](r Ray[T, V]) (q Query[T, V]) {
	q.params.SetRay((*query.Ray[T, V])(&r))
	return q
}

// OnSweep matches the boxes that the moving box touches. Hits carry Entry.
func OnSweep[T Float, V Vec[T]](s Sweep[T, V]) (q Query[T, V]) {
	q.params.SetSweep(&s.Box.Min, &s.Box.Max, &s.Delta)
	return q
}

// Near2 is an endless circle around p, for nearest-neighbour searches.
func Near2[T Float](p [2]T) Query2[T] { return InSphere(Sphere2[T]{p, query.Inf[T]()}) }

// Near3 is an endless sphere around p, for nearest-neighbour searches.
func Near3[T Float](p [3]T) Query3[T] { return InSphere(Sphere3[T]{p, query.Inf[T]()}) }

// Toward2 is an endless ray.
func Toward2[T Float](origin, dir [2]T) Query2[T] {
	return OnRay(Ray2[T]{origin, dir, 0, query.Inf[T]()})
}

// Toward3 is an endless ray.
func Toward3[T Float](origin, dir [3]T) Query3[T] {
	return OnRay(Ray3[T]{origin, dir, 0, query.Inf[T]()})
}

// Between2 is the segment from a, where t is 0, to b, where t is 1.
func Between2[T Float](a, b [2]T) Query2[T] {
	return OnRay(Ray2[T]{a, [2]T{b[0] - a[0], b[1] - a[1]}, 0, 1})
}

// Between3 is the segment from a, where t is 0, to b, where t is 1.
func Between3[T Float](a, b [3]T) Query3[T] {
	return OnRay(Ray3[T]{a, [3]T{b[0] - a[0], b[1] - a[1], b[2] - a[2]}, 0, 1})
}

// Only returns q limited to items whose category shares a bit with mask.
// It replaces the mask, which starts as [All].
func (q Query[T, V]) Only(mask uint32) Query[T, V] {
	q.params.Mask = mask
	return q
}

// Except returns q skipping one item, such as the asker itself. It replaces any earlier id.
func (q Query[T, V]) Except(id int32) Query[T, V] {
	q.params.Skip = id
	return q
}

var queryErrors = [...]error{
	query.Unset:         invalidQuery("the zero Query has no shape"),
	query.BadBox:        invalidQuery("the query box has a NaN, or Min above Max"),
	query.BadCenter:     invalidQuery("the sphere's centre is NaN or infinite"),
	query.BadRadius:     invalidQuery("the sphere's radius is NaN or negative"),
	query.BadRay:        invalidQuery("the ray's origin or direction is NaN or infinite"),
	query.BadRange:      invalidQuery("the ray needs 0 <= TMin <= TMax"),
	query.BadSweep:      invalidQuery("the sweep needs a finite delta and a finite box with Min <= Max"),
	query.BadPlane:      invalidQuery("a plane of the frustum is NaN or infinite"),
	query.TooManyPlanes: fmt.Errorf("%w: a frustum has at most %d planes", ErrLimit, query.MaxPlanes),
}

func invalidQuery(cause string) error { return fmt.Errorf("%w: %s", ErrInvalid, cause) }

// Err returns nil for a valid query. Otherwise it gives the cause, wrapping [ErrInvalid], or
// [ErrLimit] for too many planes.
func (q Query[T, V]) Err() error {
	if !q.params.Valid() {
		return queryErrors[q.params.Fault]
	}
	return nil
}
