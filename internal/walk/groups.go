package walk

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// Groups holds the results of a batch, member by member.
type Groups[E any] struct {
	Spans []Span // one for each member
	Lists [][]E  // one for each task, so that workers need not join theirs
	meter reuse.Meter
}

// Span says where the results of one member lie in a Groups.
type Span struct {
	End         int
	Count, List int32
}

// Start returns where the results begin in their list.
func (s Span) Start() int { return s.End - int(s.Count) }

// Of returns the results of one member.
func (g *Groups[E]) Of(member int) []E {
	span := g.Spans[member]
	return g.Lists[span.List][span.Start():span.End:span.End]
}

// runGrouped answers a batch in mode Grouped. It gives sink outputs, of which counts[i] in a row belong
// to member first+i. sink returns a bit for each i that wants no more. Unless list is nil, the kernel
// appends the outputs to it, which spares a copy.
func runGrouped[E any, T broadside.Float, V broadside.Vec[T]](
	t *block.Tree[T, V], qs []query.Params[T, V], mode abi.Mode, list *[]E,
	sink func(out []E, first int, counts []int) (retired uint64),
) {
	if t == nil || t.Len == 0 {
		return
	}
	s := borrow()
	clear(s.counts[:])
	for first := 0; first < len(qs); first += window {
		members := qs[first:min(first+window, len(qs))]
		counts := s.counts[:len(members)]
		b := batch[T, V]{tree: t, qs: members, mode: mode | abi.Grouped, counts: counts}
		b.out = s.out[:]
		if list != nil {
			b.out = extend(list, 0)
		}
		b.runWindow(s, 0, func(n int) {
			if n == 0 {
				return
			}
			out := abi.Outputs[E](b.out)[:n]
			if list != nil {
				b.out = extend(list, n)
			}
			b.retired |= sink(out, first, counts)
			clear(counts)
		})
	}
	s.release()
}

// extend lengthens a list over the n outputs that the kernel wrote past its end. It returns room for the next ones.
func extend[E any](list *[]E, n int) []uint32 {
	end := len(*list) + n
	*list = slices.Grow((*list)[:end], sizes.want+block.Lanes)
	return abi.Words((*list)[end:cap(*list)])
}

// divide empties g for a batch, and returns how many workers are to share how many tasks. It drops
// the memory of a large batch once the batches have long been far smaller.
func divide[E any](g *Groups[E], members, workers int) (started, tasks int) {
	used := len(g.Spans) // by the last batch
	for i, list := range g.Lists {
		used += len(list)
		g.Lists[i] = list[:0]
	}
	if g.meter.Oversized(used) {
		*g = Groups[E]{}
	}
	g.Spans = reuse.Resize(g.Spans, members)
	started = par.Parts(workers, members, batchGrain)
	tasks = 1
	if started > 1 {
		tasks = started * tasksEach
	}
	for len(g.Lists) < tasks {
		g.Lists = append(g.Lists, nil)
	}
	return started, tasks
}

// share returns the members of task i, and gives them empty spans in list i.
func share(spans []Span, tasks, i int) (from, to int) {
	from, to = par.Range(len(spans), tasks, i)
	for member := from; member < to; member++ {
		spans[member] = Span{List: int32(i)}
	}
	return from, to
}

// FindIDs refills g with the ids that match each of qs, in the order of Each.
func FindIDs[T broadside.Float, V broadside.Vec[T]](g *Groups[int32], t *block.Tree[T, V], qs []query.Params[T, V], workers int) {
	workers, tasks := divide(g, len(qs), workers)
	if workers == 1 {
		findIDs(g, t, qs, tasks, 0)
		return
	}
	par.Do(workers, tasks, func(i int) { findIDs(g, t, qs, tasks, i) })
}

func findIDs[T broadside.Float, V broadside.Vec[T]](g *Groups[int32], t *block.Tree[T, V], qs []query.Params[T, V], tasks, i int) {
	from, to := share(g.Spans, tasks, i)
	g.Lists[i] = appendGroups(g.Lists[i][:0], g.Spans[from:to], t, qs[from:to], 0)
}

// FindNeighbors refills g with the k nearest items of each of qs, or if k is 0 with all that match.
func FindNeighbors[T broadside.Float, V broadside.Vec[T]](g *Groups[abi.Neighbor[T]], t *block.Tree[T, V], qs []query.Params[T, V], k, workers int) {
	workers, tasks := divide(g, len(qs), workers)
	if workers == 1 {
		findNeighbors(g, t, qs, k, tasks, 0)
		return
	}
	par.Do(workers, tasks, func(i int) { findNeighbors(g, t, qs, k, tasks, i) })
}

func findNeighbors[T broadside.Float, V broadside.Vec[T]](g *Groups[abi.Neighbor[T]], t *block.Tree[T, V], qs []query.Params[T, V], k, tasks, i int) {
	from, to := share(g.Spans, tasks, i)
	list := g.Lists[i][:0]
	if k == 0 {
		g.Lists[i] = appendGroups(list, g.Spans[from:to], t, qs[from:to], abi.Distances)
		return
	}
	for member := from; member < to; member++ {
		start := len(list)
		list = appendNearestNeighbors(list, t, &qs[member], k)
		g.Spans[member].End = len(list)
		g.Spans[member].Count = int32(len(list) - start)
	}
	g.Lists[i] = list
}

// appendNearestNeighbors is AppendNearest without the boxes.
func appendNearestNeighbors[T broadside.Float, V broadside.Vec[T]](list []abi.Neighbor[T], t *block.Tree[T, V], q *query.Params[T, V], k int) []abi.Neighbor[T] {
	if !ready(t, q) {
		return list
	}
	var best []abi.Candidate
	var large *scratch
	if k = min(k, t.Len); k <= maxSorted {
		best = nearest(new([maxSorted + 2]abi.Candidate)[:k+2], t, q)
	} else {
		large = borrow()
		best = manyNearest(large, t, q, k)
	}
	for _, c := range best {
		list = append(list, abi.Neighbor[T]{ID: c.ID(), Dist: query.FromBits[T](c.Dist)})
	}
	large.release()
	return list
}

// appendGroups appends all outputs of each member, and notes in its span where they lie.
func appendGroups[E any, T broadside.Float, V broadside.Vec[T]](list []E, spans []Span, t *block.Tree[T, V], qs []query.Params[T, V], mode abi.Mode) []E {
	runGrouped(t, qs, mode, &list, func(out []E, first int, counts []int) uint64 {
		end := len(list) - len(out)
		for i, count := range counts {
			if count > 0 {
				end += count
				spans[first+i].End = end
				spans[first+i].Count += int32(count)
			}
		}
		return 0
	})
	return list
}
