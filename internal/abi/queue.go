package abi

import "github.com/broadside/broadside/internal/block"

// Partner is how far after a queue entry its second word lies: a batch's member, or the other
// block of a pair. A fixed distance spares the kernels a register.
const Partner = MaxLimit + CrossSlack + 2*block.Lanes

// MaxLimit is the greatest Queue.Limit.
const MaxLimit = 2048

// CrossSlack is the room that Cross needs beyond Queue.Limit. A Walk needs one block's lanes.
const CrossSlack = block.Lanes * block.Lanes

// Queue is the frontier of a walk, kept in depth-first lane order.
//
// It is expanded a level at a time, so that many blocks load at once. Entries from Head to End are
// what is left of this level, and those from End to Tail are the next. A leaf is opened only when
// nothing precedes it, that is while the next level is empty; otherwise it moves on to the next
// level. So results come in one order, wherever a walk stops and however it is cut up.
type Queue struct {
	Entries         []uint32
	Head, End, Tail int
	Limit           int // nothing is expanded once Tail reaches this
}
