package trees

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/engine"
	"github.com/broadside/broadside/internal/nocopy"
	"github.com/broadside/broadside/internal/watch"
)

// Watch repeats queries in each frame, and tells which items entered and left each of them.
// Such a query is a watcher, and may be a player's view or a trigger volume.
// Its zero value is ready to use. It is for one goroutine at a time, and must not be copied by
// assignment: use [Watch.CopyFrom].
type Watch[T broadside.Float, V broadside.Vec[T]] struct {
	_ [0]*Watch[T, V]
	_ nocopy.Marker
	noJSON
	set watchSet
}

type watchSet = watch.Set

// Step runs qs[i] on s for watchers[i], and returns the differences from the last Step. In both lists
// Match.Query is the watcher's id. They are sorted by that and then by ID, and valid until the next Step.
//
// Watchers have ids of their own, in any order: none may be negative or come twice. If a watcher is
// left out, all its items are reported in left. Only ids are compared, so s may be another index or
// snapshot each time. On an error nothing changes.
func (w *Watch[T, V]) Step(s Searcher[T, V], watchers []int32, qs []broadside.Query[T, V]) (entered, left []broadside.Match, err error) {
	return stepWatch(&w.set, s, watchers, qs)
}

// Forget says that an item was removed, so that the next Step reports it in left. If a new item has its id
// by then, the same Step reports that one in entered. So handle left before entered.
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
