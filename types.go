package broadside

// Float is the type of a coordinate.
type Float interface{ float32 | float64 }

// Vec is a point or direction in 2D or 3D. Named array types, such as mathgl's, assign to it.
type Vec[T Float] interface{ [2]T | [3]T }

// All is the mask, or the category, with every bit set.
const All = ^uint32(0)

// Box is an axis-aligned box. It may be flat, a point, or infinite.
type Box[T Float, V Vec[T]] struct{ Min, Max V }

// Sphere is a ball, or in 2D a disc. Radius may be +Inf.
type Sphere[T Float, V Vec[T]] struct {
	Center V
	Radius T
}

// Ray is Origin + t*Dir for t from TMin to TMax. Dir may have any length, and TMax may be +Inf.
type Ray[T Float, V Vec[T]] struct {
	Origin, Dir V
	TMin, TMax  T
}

// Sweep is a finite box moved by t*Delta, for t from 0 to 1.
type Sweep[T Float, V Vec[T]] struct {
	Box   Box[T, V]
	Delta V
}

// Plane bounds the half-space where Normal·p + Offset >= 0. Normal may have any length.
type Plane[T Float, V Vec[T]] struct {
	Normal V
	Offset T
}

// Item is what an index stores. ID must not be negative, and Category must not be zero.
type Item[T Float, V Vec[T]] struct {
	ID       int32
	Box      Box[T, V]
	Category uint32
}

// Hit is an item that matches a query.
type Hit[T Float, V Vec[T]] struct {
	Item[T, V]
	Entry  T // the t at which a ray or sweep enters the box, else 0
	DistSq T // the squared distance from a sphere's centre to the box, else 0
}

// Pair is the ids of two items whose boxes overlap.
type Pair struct{ A, B int32 }

// Match is a hit of a batch: the position of the query, and the item's id.
type Match struct{ Query, ID int32 }
