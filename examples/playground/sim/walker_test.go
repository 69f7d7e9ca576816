package sim

import (
	"iter"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The checks below are plain loops over the walls, with points as complex numbers.

func point(p vec) complex128 { return complex(float64(p[0]), float64(p[1])) }

var outlines = Outlines()

// wallsFrom yields each wall's ends as they lie from a point.
func wallsFrom(p vec) iter.Seq2[complex128, complex128] {
	return func(yield func(a, b complex128) bool) {
		for _, outline := range outlines {
			for i, a := range outline {
				if !yield(point(a)-point(p), point(outline[(i+1)%len(outline)])-point(p)) {
					return
				}
			}
		}
	}
}

func clearance(p vec) float64 {
	least := math.Inf(1)
	for a, b := range wallsFrom(p) {
		along := min(max(real(a/(a-b)), 0), 1)
		least = min(least, cmplx.Abs(a+(b-a)*complex(along, 0)))
	}
	return least
}

// freePart returns how much of the way between two points is before the first wall. It may be over 1.
func freePart(from, to vec) float64 {
	least, way := math.Inf(1), point(to)-point(from)
	for a, b := range wallsFrom(from) {
		a, b = a/way, b/way // now the way runs from 0 to 1
		if x := real(a) + real(b-a)*imag(a)/imag(a-b); imag(a)*imag(b) <= 0 && x >= 0 {
			least = min(least, x)
		}
	}
	return least
}

func walk(t *testing.T, w *Walker, pointer vec, frames int) (v *View) {
	for range frames {
		from := w.view.Disc
		var err error
		v, err = w.Advance(pointer)
		require.NoError(t, err)
		require.GreaterOrEqual(t, clearance(v.Disc), float64(DiscRadius), "at %v", v.Disc)
		require.LessOrEqual(t, cmplx.Abs(point(v.Disc)-point(from)), speed+2*skin)
	}
	return v
}

func TestTheDiscSlidesAlongWallsAndRestsInACrease(t *testing.T) {
	w, err := NewWalker()
	require.NoError(t, err)
	v := walk(t, w, vec{720, 400}, 60)
	assert.InDeltaSlice(t, []float32{720, 400}, v.Disc[:], 0.01, "nothing is in the way")
	assert.Empty(t, v.Touches)

	rest := walk(t, w, vec{Width, 400}, 60).Disc
	assert.InDeltaSlice(t, []float32{832, 420}, rest[:], 1, "the funnel leads it to where both sides touch")
	v = walk(t, w, vec{Width, 400}, 5)
	assert.InDeltaSlice(t, rest[:], v.Disc[:], 0.001)
	assert.NotEmpty(t, v.Touches)
}

func TestTheDiscSeesUpToTheWalls(t *testing.T) {
	w, err := NewWalker()
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range 15 {
		v := walk(t, w, vec{Width * random.Float32(), Height * random.Float32()}, 40)
		require.Len(t, v.Sight, sightRays)
		for i := 0; i < sightRays; i += 7 {
			require.Less(t, clearance(v.Sight[i]), 0.01, "from %v", v.Disc)
			require.Greater(t, freePart(v.Disc, v.Sight[i]), 0.999, "from %v", v.Disc)
		}
		require.NotEmpty(t, v.Seen)
		for _, coin := range v.Seen {
			require.Greater(t, freePart(v.Disc, coin), 1.0, "%v from %v", coin, v.Disc)
		}
		require.NotEmpty(t, v.Hidden)
		for _, coin := range v.Hidden {
			require.Less(t, freePart(v.Disc, coin), 1.0, "%v from %v", coin, v.Disc)
		}
	}
}
