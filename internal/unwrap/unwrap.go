// Package unwrap opens the public types whose insides other packages of this module need.
// Each of them is a struct with the layout of what it is opened to.
package unwrap

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/soa"
)

// Query returns what q holds.
func Query[T broadside.Float, V broadside.Vec[T]](q *broadside.Query[T, V]) *query.Params[T, V] {
	return (*query.Params[T, V])(unsafe.Pointer(q))
}

// Queries returns what qs hold, in the same memory.
func Queries[T broadside.Float, V broadside.Vec[T]](qs []broadside.Query[T, V]) []query.Params[T, V] {
	return unsafe.Slice(Query(unsafe.SliceData(qs)), len(qs))
}

// Boxes returns the columns of b.
func Boxes[T broadside.Float, V broadside.Vec[T]](b *soa.Boxes[T, V]) *columns.Data[T] {
	return (*columns.Data[T])(unsafe.Pointer(b))
}

// Public undoes Query.
func Public[T broadside.Float, V broadside.Vec[T]](p *query.Params[T, V]) *broadside.Query[T, V] {
	return (*broadside.Query[T, V])(unsafe.Pointer(p))
}
