package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
	"github.com/broadside/broadside/internal/nocopy"
	"github.com/broadside/broadside/internal/watch"
)

// Watch tells what entered and left standing queries, such as players' views and trigger volumes.
// Its zero value is ready to use. It is for one goroutine at a time, and must not be copied by
// assignment: use [Watch.CopyFrom].
type Watch[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]*Watch[T, V]
	_ nocopy.Marker
	noJSON
	set watchSet
}

type watchSet = watch.Set

// Step asks qs[i] for watchers[i], and returns the differences from the last Step. In both lists
// Match.Query is the watcher's id. They are sorted by that and then by ID, and valid until the next Step.
//
// Watchers have ids of their own, in any order: none may be negative or come twice. A watcher that is
// left out leaves everything. Only ids are compared, so s may be another index or snapshot each time.
// On an error nothing changes.
func (w *Watch[T, V]) Step(s Searcher[T, V], watchers []int32, qs []broadside.Query[T, V]) (entered, left []broadside.Match, err error) {
	return stepWatch(&w.set, s, watchers, qs)
}

// Forget says that an item is gone. It leaves at the next Step, and if its id is back by then, as
// another item's, that enters in the same Step. So handle what left before what entered.
func (w *Watch[T, V]) Forget(id int32) { w.set.Forget(id) }

// CopyFrom makes w give the events that src would from here on, for rollback. It reuses the memory that w has.
func (w *Watch[T, V]) CopyFrom(src *Watch[T, V]) {
	if src == nil {
		engine.PanicNil("src")
	}
	if w != src {
		w.set.CopyFrom(&src.set)
	}
}
