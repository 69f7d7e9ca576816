package diff

import (
	"math"

	"github.com/broadside/broadside"
)

// Key is two ids packed into a number that sorts as pairs do: by A, and then by B. A is never negative.
type Key uint64

// End is above every key.
const End Key = math.MaxUint64

// KeyOf packs two ids.
func KeyOf(a, b int32) Key { return Key(uint32(a))<<32 | Key(uint32(b)) }

// A returns the first id.
func (k Key) A() int32 { return int32(k >> 32) }

// B returns the second id.
func (k Key) B() int32 { return int32(k) }

// Pair unpacks k.
func (k Key) Pair() broadside.Pair { return broadside.Pair{A: k.A(), B: k.B()} }
