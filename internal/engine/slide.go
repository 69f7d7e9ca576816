package engine

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/locks"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/slide"
	"github.com/broadside/broadside/internal/unwrap"
)

// SlideBox is trees.Slide. All its searches see one version of the index.
func SlideBox[T broadside.Float, V broadside.Vec[T]](s Source, q *broadside.Query[T, V], skin T, movedOut, normalOut *V) (err error) {
	index, sweep := searcherOf[T, V](s, "s"), unwrap.Query(q)
	if err = q.Err(); err != nil {
		return err
	}
	if !sweep.IsSweep() {
		return fmt.Errorf("%w: Slide needs a query from OnSweep", broadside.ErrInvalid)
	}
	if index == nil { // a zero value that has never been used
		*movedOut = sweep.Dir
		return nil
	}
	locks.Each(s.Lock, nil, (*locks.Lock).RLock)
	defer locks.Each(s.Lock, nil, (*locks.Lock).RUnlock)
	*movedOut, *normalOut = slide.Box(index.read(), sweep, query.Max(skin, 0))
	return nil
}
