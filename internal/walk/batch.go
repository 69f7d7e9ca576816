package walk

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
)

// batch is a walk for many queries, all valid.
type batch[T broadside.Float, V broadside.Vec[T]] struct {
	tree    *block.Tree[T, V]
	qs      []query.Params[T, V]
	mode    abi.Mode
	counts  []int
	out     []uint32 // unless nil, where the next outputs go in place of the scratch
	retired uint64   // the members of this window that want no more
}

// run answers the members in some windows. It gives sink pairs of a member and a value.
func (b *batch[T, V]) run(firstWindow, endWindow int, sink func(out []uint32)) {
	s := borrow()
	for from := firstWindow * window; from < min(endWindow*window, len(b.qs)); from += window {
		b.runWindow(s, from, func(n int) { sink(s.out[:2*n]) })
	}
	s.release()
}

// runWindow answers the window that starts at a member. It tells sink how many outputs there are.
func (b *batch[T, V]) runWindow(s *scratch, from int, sink func(n int)) {
	members := b.qs[from:min(from+window, len(b.qs))]
	b.retired = 0
	// Most windows have only one shape. So seed notes any other shapes as it goes, in place of a pass before it.
	shapes := uint(1) << members[0].Shape
	for done := uint(0); done != shapes; {
		shape := query.Shape(bits.TrailingZeros(shapes &^ done))
		w := abi.Walk{Mode: b.mode, Out: s.out[:], Want: sizes.want, Counts: b.counts}
		w.Entries = s.entries[:]
		done |= 1 << shape
		shapes |= b.seed(&w.Queue, members, from, shape)
		b.drain(&w, s, shape, sink)
	}
}

// seed queues the members of one shape, and returns a bit for each other shape.
func (b *batch[T, V]) seed(q *abi.Queue, members []query.Params[T, V], from int, shape query.Shape) (others uint) {
	starts := [maxShared]uint32{uint32(b.tree.Root)}
	n := 1
	if shape == query.Sphere && len(members) >= minTogether {
		n = descendTogether(&starts, b.tree, members)
	}
	entries := (*[2 * abi.Partner]uint32)(q.Entries)
	tail := 0
	planes := uint8(0)
	for i := range members {
		m := &members[i]
		if m.Shape != shape {
			others |= 1 << m.Shape
			continue
		}
		planes = max(planes, m.PlaneCount)
		for _, ref := range starts[:n] {
			entries[tail], entries[abi.Partner+tail] = ref, uint32(from+i)
			tail++
		}
	}
	q.End = tail
	q.Tail = tail
	q.Limit = limitFor(planes)
	return others
}

// drain calls the kernel until the walk is done.
func (b *batch[T, V]) drain(w *abi.Walk, s *scratch, shape query.Shape, sink func(n int)) {
	for more := true; more; {
		if b.out != nil {
			w.Out = b.out
		}
		dispatch.Batch(w, b.tree.Blocks, shape, b.qs)
		sink(w.N)
		w.N = 0
		if w.Tail >= w.Limit {
			widen(w)
		}
		more = s.backlog.resume(&w.Queue, 2)
		if b.retired != 0 {
			b.dropRetired(&w.Queue)
		}
	}
}

func (b *batch[T, V]) isRetired(member uint32) bool { return b.retired>>(member%window)&1 != 0 }

// dropRetired takes the entries of retired members out of the queue.
func (b *batch[T, V]) dropRetired(q *abi.Queue) {
	tail, end := q.Head, q.Head
	for i := q.Head; i < q.Tail; i++ {
		if member := q.Entries[abi.Partner+i]; !b.isRetired(member) {
			q.Entries[tail], q.Entries[abi.Partner+tail] = q.Entries[i], member
			tail++
			if i < q.End {
				end = tail
			}
		}
	}
	q.End, q.Tail = end, tail
}

func windows(members int) int { return (members + window - 1) / window }

// CountBatch sets counts[i] to the number of matches of qs[i].
func CountBatch[T broadside.Float, V broadside.Vec[T]](counts []int, t *block.Tree[T, V], qs []query.Params[T, V], workers int) {
	clear(counts[:len(qs)])
	if t == nil || t.Len == 0 {
		return
	}
	if workers := par.Parts(workers, len(qs), batchGrain); workers > 1 {
		tasks := workers * tasksEach
		par.Do(workers, tasks, func(i int) {
			from, to := par.Range(windows(len(qs)), tasks, i)
			countWindows(counts, t, qs, from, to)
		})
		return
	}
	countWindows(counts, t, qs, 0, windows(len(qs)))
}

func countWindows[T broadside.Float, V broadside.Vec[T]](counts []int, t *block.Tree[T, V], qs []query.Params[T, V], from, to int) {
	b := batch[T, V]{tree: t, qs: qs, mode: abi.Count, counts: counts}
	b.run(from, to, func(out []uint32) {
		for i := 0; i < len(out); i += 2 {
			counts[out[i]] += int(t.Sizes[block.Ref(out[i+1]).Index()])
		}
	})
}

// AppendBatch appends the matches of all of qs.
func AppendBatch[T broadside.Float, V broadside.Vec[T]](dst []broadside.Match, t *block.Tree[T, V], qs []query.Params[T, V], workers int) []broadside.Match {
	if t == nil || t.Len == 0 {
		return dst
	}
	if workers := par.Parts(workers, len(qs), batchGrain); workers > 1 {
		tasks := workers * tasksEach
		return matchLists.join(dst, workers, tasks, func(list []broadside.Match, i int) []broadside.Match {
			from, to := par.Range(windows(len(qs)), tasks, i)
			return appendWindows(list, t, qs, from, to)
		})
	}
	matchLists.skip()
	return appendWindows(dst, t, qs, 0, windows(len(qs)))
}

func appendWindows[T broadside.Float, V broadside.Vec[T]](dst []broadside.Match, t *block.Tree[T, V], qs []query.Params[T, V], from, to int) []broadside.Match {
	b := batch[T, V]{tree: t, qs: qs}
	b.run(from, to, func(out []uint32) { dst = append(dst, as[broadside.Match](out)...) })
	return dst
}
