// Package walk answers every query for every index. It gives the kernels their buffers, calls them
// again when they stop, and turns what they find into results.
package walk

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// maxOutputWords is the words of the largest output, an abi.Neighbor[float64].
const maxOutputWords = 4

// sizes bounds each call of a kernel. Tests shrink it, so that every way to resume runs.
var sizes = struct{ limit, want, frames, heap, steps int }{abi.MaxLimit, largeWant, smallFrames, heapStart, maxSteps}

// limitFor returns a queue limit under which a call takes some tens of microseconds at most.
// Each plane of a frustum makes a block take longer. So a frustum halves the limit, and every eight planes do so again.
func limitFor(planes uint8) int { return max(2, sizes.limit>>(planes/8+min(planes, 1))) }

// scratch is the memory of a walk that outgrows the stack.
type scratch struct {
	entries [2 * abi.Partner]uint32
	out     [maxOutputWords * (largeWant + block.Lanes)]uint32
	counts  [window]int // of a batch in mode Grouped
	backlog backlog
	frames  []abi.StackEntry
	heap    []abi.Candidate
	ranker  ranker
	cross   *abi.Prune
	pruning pruning
	loan    *reuse.Loan[scratch]
	needed  int // the bytes of stack or heap that this walk has used
}

// If a callback panics, the walk may not return its scratch. The next walk then allocates another.
var scratches = reuse.NewFreeList[scratch]()

func borrow() *scratch {
	loan := scratches.Get()
	s := &loan.Value
	s.loan = loan
	s.needed = 0
	s.backlog.most = 0
	s.backlog.top = len(s.backlog.words[0])
	return s
}

func (s *scratch) release() {
	if s != nil {
		s.giveBack()
	}
}

func (s *scratch) giveBack() {
	scratches.Put(s.loan, s.needed+2*bytesOf(s.backlog.words[0][:s.backlog.most]))
}

func bytesOf[E any](s []E) int {
	var e E
	return len(s) * int(unsafe.Sizeof(e))
}

// backlog is the part of a frontier that the queue has no room for. It lies in order from top on,
// and grows downward. It has no limit, so no depth or width of tree can lose a hit.
type backlog struct {
	words [2][]uint32 // entries, and their partners
	top   int
	most  int // its greatest length in this walk
}

func (b *backlog) len() int { return len(b.words[0]) - b.top }

// park moves what is left in q to the front. Entries have the given number of words.
func (b *backlog) park(q *abi.Queue, words int) {
	n := q.Tail - q.Head
	if n > b.top {
		size := 2 * (len(b.words[0]) + n)
		top := size - b.len()
		for w, old := range b.words {
			b.words[w] = make([]uint32, size)
			copy(b.words[w][top:], old[b.top:])
		}
		b.top = top
	}
	b.top -= n
	b.most = max(b.most, b.len())
	for w := range words {
		frontier(b.words[w][b.top:], q.Entries[w*abi.Partner:], q)
	}
	q.Head, q.End, q.Tail = 0, 0, 0
}

// frontier copies what is left of a queue's entries in order: the next level comes first.
func frontier(dst, entries []uint32, q *abi.Queue) {
	n := copy(dst, entries[q.End:q.Tail])
	copy(dst[n:], entries[q.Head:q.End])
}

// resume readies q for another call of its kernel, and reports whether there is work left.
func (b *backlog) resume(q *abi.Queue, words int) bool {
	if q.Head < q.Tail && q.Tail < q.Limit {
		return true // only the output was full
	}
	if q.Head < q.Tail {
		b.park(q, words)
	}
	n := min(b.len(), q.Limit/32+1) // leaves room for about two levels
	for w := range words {
		copy(q.Entries[w*abi.Partner:], b.words[w][b.top:b.top+n])
	}
	b.top += n
	q.Head, q.End, q.Tail = 0, n, n
	return n > 0
}

// ready reports whether q can match anything in t.
func ready[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V]) bool {
	return t != nil && t.Len > 0 && q.Valid()
}

// plainlyReady is the usual case of ready, and short enough to inline.
func plainlyReady[T broadside.Float, V broadside.Vec[T]](t *block.Tree[T, V], q *query.Params[T, V]) bool {
	return t != nil && t.Len > 0 && q.Shape.Settled()
}

// as views the words that a kernel wrote as a slice of results.
func as[E int32 | broadside.Match](words []uint32) []E { return abi.Outputs[E](words) }
