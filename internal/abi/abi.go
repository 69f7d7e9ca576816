// Package abi holds the state that Go and the kernels pass each other. Assembly cannot be
// preempted, so a kernel does a bounded amount of work, records where it stopped, and is called again.
// The generator takes its offsets from these types.
package abi

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
)

// Scan tests the boxes From to To of some columns. Their number is a multiple of eight, and if it
// reaches columns.LeastSketched, From is a multiple of columns.Group.
type Scan[T broadside.Float] struct {
	From, To int
	Masked   bool // the categories count

	// The output, from its start: distances, or -1 for no match; if that is nil, one bit a box.
	Distances []T
	Bits      []uint64
	Found     int // grows by one for each bit that is set

	Due int // the kernel's own: the box by which screening will have paid for its failures
}

// Partner is how far behind a queue entry its second word lies: a batch's member, or the other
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

// Mode selects what a Walk does.
type Mode uint64

// The modes, which combine.
const (
	// Slots outputs an item's slot in place of its id.
	Slots Mode = 1 << iota
	// Count adds a leaf's matches to Counts, and outputs only the refs of subtrees that match whole.
	Count
	// Whole looks for subtrees that match whole, and tests nothing in them.
	Whole
)

// Walk finds the items that match one query, or a batch of queries of one kind.
// In a batch each entry has a partner, and each output is two words: the member, then the value.
type Walk struct {
	Queue
	Mode    Mode
	Out     []uint32 // with room for a block's lanes beyond Want
	N, Want int      // the kernel stops once it has Want outputs
	Counts  []int    // per member
}

// MaxPending is how many pairs of leaves with overlaps Cross handles in a call.
const MaxPending = 128

// Pending is a pair of leaves. Bit 8i+j of Mask says that lane i of A overlaps lane j of B.
type Pending struct {
	Mask uint64
	A, B block.Ref
}

// Apart marks a Cross between two trees. It is above every id.
const Apart = 1 << 32

// Cross finds overlapping pairs of items by descending pairs of blocks.
type Cross struct {
	Queue
	Apart   uint64 // Apart, or 0 if both sides are one tree: each pair then comes once, lower id first
	N       int    // pairs in Out, from this call
	Pending [MaxPending + 1]Pending
	Out     [MaxPending * CrossSlack]broadside.Pair
}

// Candidate is an item or a block at a distance. They sort by Dist and then Tag, which puts blocks
// before the items that they could beat on a tie, and items in order of id.
type Candidate struct {
	Dist uint64 // the bits of a T
	Tag  uint64 // an item's id plus one in the high half, and its slot; or a block's ref
}

// Less reports whether c sorts before o.
func (c Candidate) Less(o Candidate) bool {
	return c.Dist < o.Dist || c.Dist == o.Dist && c.Tag < o.Tag
}

// IsItem tells an item from a block.
func (c Candidate) IsItem() bool { return c.Tag>>32 != 0 }

// StackEntry is an open block of a Nearest search. A key is the top 29 bits of a lane's distance and
// then the lane; it is all ones if the lane failed or has been visited.
type StackEntry struct {
	SortKeys [block.Lanes]uint32
	Least    uint32 // of SortKeys
	Ref      block.Ref
}

// Nearest finds the K nearest items depth first, nearest lane first.
type Nearest struct {
	Stack []StackEntry // the kernel stops if it fills
	Depth int          // a kernel may leave out an entry that has no lane worth opening

	// Best[1:Found+1] is sorted. Best[0] is zero, Best[K] starts at an infinite distance, and
	// Best[K+1] takes what falls off.
	Best     []Candidate
	Found, K int

	Next  block.Ref // the block to open
	Done  bool
	Steps int // blocks that this call may open

	Dist [block.Lanes]uint64 // the kernel's own
}

// Ordered finds the next nearest item, best first.
type Ordered struct {
	Heap  []Candidate // a binary heap in Heap[1:Size+1], and Heap[0] is zero; the kernel stops if it fills
	Size  int
	Bound uint64    // the bits of the greatest distance worth queueing
	Found Candidate // zero if the kernel stopped without an item
	Steps int

	Dist [block.Lanes]uint64 // the kernel's own
}

// Place descends from a lane to the leaf that a box would enlarge least. A lane costs its growth
// times its size after that, both summed over the axes, which is about the area that it gains.
// Adding the bits of the two stands in for multiplying them, and cannot overflow.
//
// Unless Sizes is nil, each lane on the way takes in the box and Category, and its child counts one more.
type Place struct {
	Sizes    []int32
	Slot     block.Slot // where to start, and then the lane that holds Leaf
	Leaf     block.Ref
	Category uint32
}

// SizeWeight is the share of a lane's own size that Place adds to its growth, so that of two lanes
// that hold the box the smaller wins, and a huge lane does not attract everything. Much more than
// this, and a small lane would grow into a larger one that holds the box already.
const SizeWeight = 1.0 / 1024

// Split divides the boxes of a full block and one more at the mean of their centres, along the axis
// on which those lie farthest from it in sum, but leaves at least MinSide on each side. The lanes on
// the side of the extra box move to the same lanes of To, whose others become empty.
type Split[T broadside.Float, V broadside.Vec[T]] struct {
	Kept, Moved broadside.Box[T, V] // around each side
	From, To    block.Ref
	Lanes       uint8 // a bit for each that moved
}

// MinSide keeps a tree shallow, whatever its boxes.
const MinSide = 2

// CenterScale shrinks the centres that Split adds up, so that their sum is finite.
const CenterScale = 1.0 / 16

// Link is a block and the lane that holds its bounds.
type Link struct {
	Child block.Ref
	Slot  block.Slot
}

// Refit writes the box around each link's child into its slot, in order. No child may be empty.
type Refit struct{ Links []Link }
