package locks

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarksTellTheirOwnCalls(t *testing.T) {
	marks := make([]Mark, 40)
	var nest func(depth int)
	nest = func(depth int) {
		for i := range marks {
			require.Equal(t, i < depth, marks[i].Inside(), "mark %d at depth %d", i, depth)
		}
		if depth < len(marks) {
			marks[depth].Run(func() { nest(depth + 1) })
			return
		}
		elsewhere := make(chan bool)
		go func() { elsewhere <- marks[0].Inside() }()
		require.False(t, <-elsewhere)
	}
	nest(0)
	nest(0)
}

// startWriter returns once a writer has closed the door. The channel closes when it has written.
func startWriter(l *Lock) <-chan struct{} {
	written := make(chan struct{})
	go func() {
		l.Lock()
		defer l.Unlock()
		close(written)
	}()
	for l.door.TryRLock() {
		l.door.RUnlock()
		runtime.Gosched()
	}
	return written
}

func TestReadersInALoopPassAWaitingWriter(t *testing.T) {
	var l Lock
	var written <-chan struct{}
	unwritten := func() {
		select {
		case <-written:
			t.Error("the writer got in during a loop")
		default:
		}
	}
	l.Loop(func() {
		written = startWriter(&l)
		l.RLock()
		unwritten()
		l.RUnlock()
		l.Loop(unwritten)

		// This loop starts on another goroutine.
		next, stop := iter.Pull(func(yield func(int) bool) { l.Loop(func() { yield(0) }) })
		defer stop()
		next()
		unwritten()
	})
	<-written
}

func TestWriterOutwaitsSlowLoops(t *testing.T) {
	var l Lock
	var done atomic.Bool
	var readers, started sync.WaitGroup
	value := 0
	for range 3 {
		readers.Add(1)
		started.Add(1)
		go func() {
			defer readers.Done()
			start := sync.OnceFunc(started.Done)
			for !done.Load() {
				l.Loop(func() {
					start()
					before := value
					time.Sleep(3 * firstPatience)
					l.Loop(func() { assert.Equal(t, before, value) })
				})
			}
		}()
		time.Sleep(firstPatience)
	}
	started.Wait()
	l.Lock()
	value++
	l.Unlock()
	done.Store(true)
	readers.Wait()
}
