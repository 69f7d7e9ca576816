package fallback

import (
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
)

// more reports whether the queue has an entry, and starts a new level if this one is used up.
func more(q *abi.Queue) bool {
	if q.Head == q.End {
		q.End = q.Tail
	}
	return q.Head < q.Tail
}

// push adds an entry and its partner.
func push(q *abi.Queue, x, y block.Ref) {
	q.Entries[q.Tail], q.Entries[abi.Partner+q.Tail] = uint32(x), uint32(y)
	q.Tail++
}
