package engine

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/locks"
	"github.com/broadside/broadside/internal/walk"
	"github.com/broadside/broadside/internal/watch"
)

// watchSet has this name in package trees too, so that generated code can spell it in both.
type watchSet = watch.Set

// StepWatch is trees.Watch.Step.
func StepWatch[T broadside.Float, V broadside.Vec[T]](
	set *watchSet, s Source, watchers []int32, qs []broadside.Query[T, V],
) (entered, left []broadside.Match, err error) {
	index := searcherOf[T, V](s, "s")
	if len(watchers) != len(qs) {
		return nil, nil, fmt.Errorf("%w: %d watchers and %d queries", broadside.ErrInvalid, len(watchers), len(qs))
	}
	members, err := checkBatch(qs)
	if err != nil {
		return nil, nil, err
	}
	seen, err := set.Begin(watchers)
	if err != nil {
		return nil, nil, err
	}
	if index == nil { // a zero value that has never been used
		walk.FindIDs(seen, nil, members, 1)
	} else {
		locks.Each(s.Lock, nil, (*locks.Lock).RLock)
		walk.FindIDs(seen, index.read(), members, index.workers)
		locks.Each(s.Lock, nil, (*locks.Lock).RUnlock)
	}
	entered, left = set.End()
	return entered, left, nil
}
