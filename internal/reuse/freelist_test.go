package reuse

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

const huge = 100 * Small * unit

// kept returns the values that a list holds.
func kept(l *FreeList[int]) (values []int) {
	for i := range l.shelves {
		if loan := l.shelves[i].loan.Load(); loan != nil {
			values = append(values, loan.Value)
		}
	}
	return values
}

// nest borrows a loan for each need at once, and leaves the need as its value.
func nest(l *FreeList[int], needs ...int) {
	for _, need := range needs {
		loan := l.Get()
		loan.Value = max(loan.Value, need)
		defer l.Put(loan, need)
	}
}

func TestFreeListOutlastsCollectionsAndGoroutines(t *testing.T) {
	l := NewFreeList[int]()
	nest(l, 7)
	runtime.GC()
	runtime.GC()
	for range 50 {
		done := make(chan bool)
		go func() {
			nest(l, 0)
			close(done)
		}()
		<-done
	}
	require.Equal(t, []int{7}, kept(l))
}

func TestFreeListIsBounded(t *testing.T) {
	l := NewFreeList[int]()
	nest(l, make([]int, 3*len(l.shelves))...)
	require.Len(t, kept(l), len(l.shelves))
}

func TestLostLoansCostNoShelves(t *testing.T) {
	l := NewFreeList[int]()
	for range 2 * len(l.shelves) {
		nest(l, 1)
		l.Get()
	}
	require.Zero(t, testing.AllocsPerRun(10, func() { l.Put(l.Get(), 0) }))
}

func TestFreeListDropsABurst(t *testing.T) {
	l := NewFreeList[int]()
	nest(l, 1, 2, huge, huge, huge)
	out := l.Get()
	for out.Value != huge {
		defer l.Put(out, 0)
		out = l.Get()
	}
	require.Contains(t, kept(l), huge)
	for range patience {
		l.Note(0)
	}
	require.NotContains(t, kept(l), huge)
	l.Put(out, 0)
	require.NotContains(t, kept(l), huge, "nor one that was out at the time")
}

func TestFreeListKeepsWhatIsSmallOrNeeded(t *testing.T) {
	l := NewFreeList[int]()
	for range 10 {
		nest(l, huge)
		for range patience / 2 {
			nest(l, 0)
		}
		require.Equal(t, []int{huge}, kept(l))
	}
	l = NewFreeList[int]()
	nest(l, huge, Small*unit)
	for range 2 * patience {
		l.Note(0)
	}
	require.Equal(t, []int{Small * unit}, kept(l))
}

func TestALoanHasOneBorrower(t *testing.T) {
	l := NewFreeList[atomic.Int32]()
	var shared atomic.Bool
	var group sync.WaitGroup
	for range 2 * len(l.shelves) {
		group.Add(1)
		go func() {
			defer group.Done()
			for call := range 5000 {
				loan := l.Get()
				if loan.Value.Add(1) != 1 {
					shared.Store(true)
				}
				if call%16 == 0 {
					runtime.Gosched()
				}
				loan.Value.Add(-1)
				l.Put(loan, huge>>(call%1000))
			}
		}()
	}
	group.Wait()
	require.False(t, shared.Load())
}

func BenchmarkFreeList(b *testing.B) {
	l := NewFreeList[int]()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			l.Put(l.Get(), 0)
		}
	})
}
