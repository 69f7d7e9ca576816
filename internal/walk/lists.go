package walk

import (
	"slices"
	"sync"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
)

// tasksEach cuts work finer than the workers, so that one who is done early takes more.
const tasksEach = 16

// lists lends the tasks of a parallel walk their outputs.
type lists[E broadside.Pair | broadside.Match] struct{ pool sync.Pool }

var (
	pairLists  lists[broadside.Pair]
	matchLists lists[broadside.Match]
)

// gather appends the outputs of tasks in their own order, whichever finishes first.
func (l *lists[E]) gather(dst []E, workers, tasks int, task func(list []E, i int) []E) []E {
	kept, _ := l.pool.Get().(*[][]E)
	if kept == nil {
		kept = new([][]E)
	}
	for len(*kept) < tasks {
		*kept = append(*kept, nil)
	}
	outputs := (*kept)[:tasks]
	par.Do(workers, tasks, func(i int) { outputs[i] = task(outputs[i][:0], i) })
	total := 0
	for _, list := range outputs {
		total += len(list)
	}
	dst = slices.Grow(dst, total)
	for _, list := range outputs {
		dst = append(dst, list...)
	}
	l.pool.Put(kept)
	return dst
}
