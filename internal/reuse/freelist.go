package reuse

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// nesting is how many loans a list keeps beyond one for each core, for calls made from callbacks.
	nesting = 8
	// unit is how many bytes count as one element for a list's Meter.
	unit = 64
	// cacheLine is the largest of any CPU that we run on: that of Apple's arm64.
	cacheLine = 128
	hintBits  = 10
)

// FreeList lends buffers to goroutines. Unlike a sync.Pool it keeps them through garbage collections,
// and drops the large ones once the calls have long been far smaller. Make one with NewFreeList.
//
// Each goroutine tends to use a shelf of its own, so that cores share no memory that they write.
type FreeList[E any] struct {
	shelves []shelf[E]
	// hints has, for each hash of a stack address, the shelf that last served there.
	hints [1 << hintBits]atomic.Uint32
	peak  atomic.Int64 // the meter's peak, or 0 while that is at most Small
	_     [cacheLine]byte

	mutex sync.Mutex
	meter Meter
}

type shelf[E any] struct {
	loan atomic.Pointer[Loan[E]]
	_    [cacheLine]byte
}

// Loan is a value that one goroutine is using. If it is never returned, as after a panic, the list
// just makes another.
type Loan[E any] struct {
	Value E
	hint  *atomic.Uint32
	peak  int // the most units that a borrower has needed
	_     [cacheLine]byte
}

// NewFreeList returns an empty list.
func NewFreeList[E any]() *FreeList[E] {
	cores := max(runtime.NumCPU(), runtime.GOMAXPROCS(0))
	return &FreeList[E]{shelves: make([]shelf[E], cores+nesting)}
}

// stackHash hashes the address of the caller's stack. That mostly tells goroutines apart, and Go offers no id for them.
func stackHash() uint32 {
	const leastStack = 2048
	var local byte
	return uint32(uintptr(unsafe.Pointer(&local))/leastStack) * 0x9e3779b1 >> (32 - hintBits)
}

// Get returns a loan whose value is zero, or as its last borrower left it.
func (l *FreeList[E]) Get() *Loan[E] {
	hint := &l.hints[stackHash()]
	loan := l.shelves[hint.Load()].loan.Swap(nil)
	if loan == nil {
		loan = l.search(hint)
	}
	loan.hint = hint
	return loan
}

// search takes a loan from any shelf, and makes one only if all are out.
func (l *FreeList[E]) search(hint *atomic.Uint32) *Loan[E] {
	first := int(hint.Load())
	for step := range l.shelves {
		i := (first + step) % len(l.shelves)
		if l.shelves[i].loan.Load() == nil {
			continue
		}
		if loan := l.shelves[i].loan.Swap(nil); loan != nil {
			hint.Store(uint32(i))
			return loan
		}
	}
	return new(Loan[E])
}

// Put takes back a loan. The count is how many bytes of its buffers the borrower needed.
func (l *FreeList[E]) Put(loan *Loan[E], bytes int) {
	loan.peak = max(loan.peak, bytes/unit)
	if loan.peak > Small || l.peak.Load() != 0 {
		l.Note(bytes)
		if l.oversized(loan) {
			return
		}
	}
	if !l.shelves[loan.hint.Load()].loan.CompareAndSwap(nil, loan) {
		l.shelve(loan)
	}
}

// shelve puts a loan on any empty shelf, or drops it if there is none.
func (l *FreeList[E]) shelve(loan *Loan[E]) {
	hint := loan.hint
	for i := range l.shelves {
		if s := &l.shelves[i]; s.loan.Load() == nil && s.loan.CompareAndSwap(nil, loan) {
			hint.Store(uint32(i))
			return
		}
	}
}

// Note counts a call that needed so many bytes. Put calls it. A call that is too small to borrow may do so too.
//
// The list has one meter for all its loans, since small calls may never borrow the large ones.
func (l *FreeList[E]) Note(bytes int) {
	need := bytes / unit
	if need > Small {
		l.mutex.Lock()
	} else if l.peak.Load() == 0 || !l.mutex.TryLock() {
		return // a small call never waits
	}
	defer l.mutex.Unlock()
	if l.meter.Oversized(need) {
		l.peak.Store(0)
		l.sweep()
	} else if l.meter.peak > Small && int64(l.meter.peak) != l.peak.Load() {
		l.peak.Store(int64(l.meter.peak))
	}
}

// oversized reports whether a loan grew in a burst that the meter has since forgotten.
func (l *FreeList[E]) oversized(loan *Loan[E]) bool {
	return loan.peak > max(Small, int(l.peak.Load()))
}

// sweep drops the oversized loans. Those that are lent out are dropped when they come back.
func (l *FreeList[E]) sweep() {
	for i := range l.shelves {
		if loan := l.shelves[i].loan.Swap(nil); loan != nil && !l.oversized(loan) {
			l.shelve(loan)
		}
	}
}
