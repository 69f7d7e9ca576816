// Package par spreads bulk work over goroutines.
package par

import (
	"sync"
	"sync/atomic"
)

// Parts returns how many of the workers are worth starting on n units, if each needs grain of them.
func Parts(workers, n, grain int) int { return max(1, min(workers, n/grain)) }

// Range returns part i of n units cut into even parts.
func Range(n, parts, i int) (from, to int) {
	return int(int64(n) * int64(i) / int64(parts)), int(int64(n) * int64(i+1) / int64(parts))
}

var started atomic.Int64

// Started returns how many goroutines Do has started, so that a test can tell that it used workers.
func Started() int64 { return started.Load() }

// Do runs tasks 0 to n-1 on the caller's goroutine and workers-1 others, and waits for them.
// The task escapes, so a caller that must not allocate calls Do only for more than one worker.
func Do(workers, n int, task func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			task(int(i))
		}
	}
	var others sync.WaitGroup
	defer others.Wait()
	for range min(workers, n) - 1 {
		started.Add(1)
		others.Add(1)
		go func() {
			defer others.Done()
			work()
		}()
	}
	work()
}
