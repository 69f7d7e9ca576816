package abi

import "github.com/broadside/broadside/internal/block"

// Cast lists the items on a ray or sweep with their distances, in no useful order. Unlike a Walk it
// treats leaves and inner blocks alike, so it has no branch that an uneven tree could mispredict.
//
// Entries has columns, a stride apart: the slots of items or the refs of blocks, then the top 32 bits
// of their distances, and in a batch their members. Items lie before N, and the queue of blocks from
// Head to Tail. The kernel stops when the queue is empty, when Tail reaches Limit, or when Width items
// and blocks are waiting. It writes up to a block's lanes past N and Tail. It leaves Skip to the caller.
type Cast struct {
	Entries       []uint32
	N, Head, Tail int
	Limit, Width  int
}

// The greatest Width and Limit, and the stride, for one query and for a batch.
// The queue starts a block's lanes after that Width.
const (
	CastWidth  = 32
	CastLimit  = 96
	CastStride = CastLimit + block.Lanes

	CastBatchWidth  = 1024
	CastBatchLimit  = 2688
	CastBatchStride = CastBatchLimit + block.Lanes
)
