package kit

import (
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Observed runs f under everything that walks or moves a goroutine's stack: the tracer, the CPU
// profiler and a collector that never rests. Assembly with a bad frame crashes here.
func Observed(tb testing.TB, f func()) {
	tb.Helper()
	// Starting fails only when the test binary's own flags have started one, which serves as well.
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	Meanwhile(1, func(int) { runtime.GC() }, f)
}

// Meanwhile calls background over and over on each of n goroutines, at least once, while f runs.
func Meanwhile(n int, background func(worker int), f func()) {
	var stop atomic.Bool
	var running sync.WaitGroup
	defer running.Wait()
	defer stop.Store(true)
	for worker := range n {
		running.Add(1)
		go func() {
			defer running.Done()
			for again := true; again; again = !stop.Load() {
				background(worker)
				yield()
			}
		}()
	}
	f()
}

// yield lets others run, since WebAssembly never preempts. On js, output waits until all goroutines do.
func yield() {
	if runtime.GOOS == "js" {
		time.Sleep(time.Millisecond)
	}
	runtime.Gosched()
}
