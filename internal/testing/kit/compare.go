package kit

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
)

// Bits returns a number that is equal for two floats only if they are identical, sign of zero included.
func Bits[T broadside.Float](x T) uint64 { return math.Float64bits(float64(x)) }

// Identical reports whether two hits are the same to the bit.
func Identical[T broadside.Float, V broadside.Vec[T]](p, q broadside.Hit[T, V]) bool {
	same := p == q && Bits(p.Entry) == Bits(q.Entry) && Bits(p.DistSq) == Bits(q.DistSq)
	for a := range len(p.Box.Min) {
		same = same && Bits(p.Box.Min[a]) == Bits(q.Box.Min[a]) && Bits(p.Box.Max[a]) == Bits(q.Box.Max[a])
	}
	return same
}

// Equal stops the test at the first difference between two slices. Unlike require.Equal it takes
// nil for empty, and stays quick and readable on a million elements.
func Equal[E comparable](tb testing.TB, want, got []E, format string, args ...any) {
	if diff := difference(want, got, func(p, q E) bool { return p == q }); diff != "" {
		tb.Helper()
		require.FailNowf(tb, diff, format, args...)
	}
}

// EqualHits is Equal for hits, to the bit.
func EqualHits[T broadside.Float, V broadside.Vec[T]](tb testing.TB, want, got []broadside.Hit[T, V], format string, args ...any) {
	if diff := difference(want, got, Identical[T, V]); diff != "" {
		tb.Helper()
		require.FailNowf(tb, diff, format, args...)
	}
}

func difference[E any](want, got []E, same func(p, q E) bool) string {
	i := 0
	for i < len(want) && i < len(got) && same(want[i], got[i]) {
		i++
	}
	if i == len(want) && i == len(got) {
		return ""
	}
	return fmt.Sprintf("want %d elements, got %d; from index %d\nwant %+v\ngot  %+v",
		len(want), len(got), i, want[i:min(i+4, len(want))], got[i:min(i+4, len(got))])
}

// Appended gives f a slice that holds two elements and has room for spare more, and returns what f
// appended. It fails if f changed the two, or wrote past its result.
func Appended[E comparable](tb testing.TB, spare int, filler E, f func(dst []E) []E) []E {
	const kept = 2
	buffer := make([]E, kept+spare)
	for i := range buffer {
		buffer[i] = filler
	}
	out := f(buffer[:kept])
	intact := len(out) >= kept && out[0] == filler && out[1] == filler && buffer[0] == filler && buffer[1] == filler
	for i := len(out); i < len(buffer); i++ {
		intact = intact && buffer[i] == filler
	}
	if !intact {
		tb.Helper()
		require.FailNowf(tb, "wrote outside its result", "%T with room for %d, result of %d", out, spare, len(out)-kept)
	}
	return out[kept:]
}

// Spare returns a room for Appended, given the length of the result: none, too little, exact or ample.
func (g *Gen[T, V]) Spare(n int) int { return [...]int{n, 0, n / 2, n + 1, n + 70}[g.Intn(5)] }

// Digest is a hash of a sequence of results, the same on every platform.
type Digest uint64

// Add notes one number.
func (d *Digest) Add(x uint64) {
	h := (uint64(*d) + x + 1) * 0x9e3779b97f4a7c15
	*d = Digest(h ^ h>>29)
}

// AddBool notes one truth value.
func (d *Digest) AddBool(b bool) {
	if b {
		d.Add(1)
	}
	d.Add(0)
}

// AddPairs notes pairs and their order.
func (d *Digest) AddPairs(pairs []broadside.Pair) {
	d.Add(uint64(len(pairs)))
	for _, p := range pairs {
		d.Add(uint64(p.A)<<32 | uint64(p.B))
	}
}

// AddMatches notes matches and their order.
func (d *Digest) AddMatches(matches []broadside.Match) {
	d.Add(uint64(len(matches)))
	for _, m := range matches {
		d.Add(uint64(m.Query)<<32 | uint64(m.ID))
	}
}

// LogHits notes the ids, distances and order of hits in g.Log.
func (g *Gen[T, V]) LogHits(hits []broadside.Hit[T, V]) {
	g.Log.Add(uint64(len(hits)))
	for _, h := range hits {
		g.Log.Add(uint64(h.ID))
		g.Log.Add(Bits(h.Entry))
		g.Log.Add(Bits(h.DistSq))
	}
}
