package contacts

import (
	"slices"

	"github.com/broadside/broadside/internal/par"
)

// editGrain is the fewest keys of a batch worth a goroutine.
const editGrain = 2048

// run is the keys of a batch that fall in one page.
type run struct{ at, from, to int }

// pageEdit applies a run to its page. It returns false if the directory must then change.
type pageEdit func(p *page, keys []Key, slots []int32) bool

// editPages applies a batch to each page that it falls in, and returns the runs that need more.
// Pages do not depend on each other, so workers can share them.
func (l *list) editPages(keys []Key, slots []int32, workers int, edit pageEdit) []run {
	parts := par.Parts(workers, len(keys), editGrain)
	l.pending = lengthen(l.pending, parts)
	if parts == 1 {
		l.pending[0] = l.editRuns(l.pending[0][:0], keys, slots, 0, edit)
		return l.pending[0]
	}
	par.Do(parts, parts, func(i int) {
		from, to := par.Range(len(keys), parts, i)
		l.pending[i] = l.editRuns(l.pending[i][:0], keys[:l.runStart(keys, to)], slots, l.runStart(keys, from), edit)
	})
	for _, runs := range l.pending[1:] {
		l.pending[0] = append(l.pending[0], runs...)
	}
	return l.pending[0]
}

// runStart returns the start of the run that has some position.
func (l *list) runStart(keys []Key, position int) int {
	if position < len(keys) {
		position, _ = slices.BinarySearch(keys, l.directory[l.locate(keys[position])].floor)
	}
	return position
}

// editRuns takes the keys from some position on.
func (l *list) editRuns(pending []run, keys []Key, slots []int32, from int, edit pageEdit) []run {
	for at := 0; from < len(keys); at++ {
		if keys[from] >= l.ceiling(at) {
			at = l.locate(keys[from])
		}
		to, ceiling := from+1, l.ceiling(at)
		for to < len(keys) && keys[to] < ceiling {
			to++
		}
		if !edit(l.directory[at].page, keys[from:to], slots[from:to]) {
			pending = append(pending, run{at, from, to})
		}
		from = to
	}
	return pending
}
