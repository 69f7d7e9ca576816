package contacts

import (
	"math"

	"github.com/broadside/broadside"
)

// Key is a pair packed into a number that sorts as pairs do: by A, and then by B.
type Key uint64

// endKey is above every pair.
const endKey Key = math.MaxUint64

func keyOf(p broadside.Pair) Key { return Key(uint32(p.A))<<32 | Key(uint32(p.B)) }

// firstOf returns the least key whose A is id.
func firstOf(id int32) Key { return keyOf(broadside.Pair{A: id}) }

func (k Key) a() int32 { return int32(k >> 32) }
func (k Key) b() int32 { return int32(k) }

// Pair unpacks k.
func (k Key) Pair() broadside.Pair { return broadside.Pair{A: k.a(), B: k.b()} }
