package meshes

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// scratch is the memory of a Scene's query or of a slide.
type scratch[T broadside.Float, V broadside.Vec[T]] struct {
	loan   *reuse.Loan[scratch[T, V]]
	leaf   Leaf
	hits   []Hit[T, V]
	window *window[T, V]
	crew   *crew[T, V]

	mostLeads int // that the window has held in this call

	// Those of a slide.
	stances          [2]stance
	positions, faces []int32
	near             []nearFace
	walker           abi.Walker[T, V]
	shape            abi.Capsule[T, V]
}

// scratches has a list for each space.
var scratches = [4]any{
	reuse.NewFreeList[scratch[float32, [2]float32]](),
	reuse.NewFreeList[scratch[float32, [3]float32]](),
	reuse.NewFreeList[scratch[float64, [2]float64]](),
	reuse.NewFreeList[scratch[float64, [3]float64]](),
}

func scratchList[T broadside.Float, V broadside.Vec[T]]() *reuse.FreeList[scratch[T, V]] {
	var v V
	return scratches[len(v)-2+2*query.Bit(query.Wide[T]())].(*reuse.FreeList[scratch[T, V]])
}

func borrow[T broadside.Float, V broadside.Vec[T]]() *scratch[T, V] {
	loan := scratchList[T, V]().Get()
	s := &loan.Value
	s.loan, s.hits, s.near, s.mostLeads = loan, s.hits[:0], s.near[:0], 0
	return s
}

func (s *scratch[T, V]) giveBack() {
	bytes := len(s.hits)*int(unsafe.Sizeof(s.hits[0])) + len(s.near)*int(unsafe.Sizeof(s.near[0])) + s.mostLeads*int(unsafe.Sizeof(noLead))
	scratchList[T, V]().Put(s.loan, bytes)
}
