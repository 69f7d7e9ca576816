package walk

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/reuse"
)

// lists lends the tasks of a parallel walk their outputs.
type lists[E broadside.Pair | broadside.Match] struct{ free *reuse.FreeList[[][]E] }

var (
	pairLists  = lists[broadside.Pair]{reuse.NewFreeList[[][]broadside.Pair]()}
	matchLists = lists[broadside.Match]{reuse.NewFreeList[[][]broadside.Match]()}
)

// skip counts a walk that needs no lists. After enough of those, the large lists of an earlier walk are freed.
func (l *lists[E]) skip() { l.free.Note(0) }

// join runs tasks, and appends their outputs in the order of the tasks, whichever finishes first.
func (l *lists[E]) join(dst []E, workers, tasks int, task func(list []E, i int) []E) []E {
	loan := l.free.Get()
	kept := &loan.Value
	for len(*kept) < tasks {
		*kept = append(*kept, nil)
	}
	outputs := (*kept)[:tasks]
	par.Do(workers, tasks, func(i int) { outputs[i] = task(outputs[i][:0], i) })
	total := 0
	for _, list := range outputs {
		total += len(list)
	}
	dst = slices.Grow(dst, total)[:len(dst)+total]
	concat(dst[len(dst)-total:], outputs, par.Parts(workers, total, copyGrain))
	l.free.Put(loan, bytesOf(dst[:total]))
	return dst
}

// concat copies lists to dst, one after another.
func concat[E broadside.Pair | broadside.Match](dst []E, lists [][]E, parts int) {
	par.Do(parts, parts, func(part int) {
		from, to := par.Range(len(lists), parts, part)
		at := 0
		for i, list := range lists[:to] {
			if i >= from {
				copy(dst[at:], list)
			}
			at += len(list)
		}
	})
}
