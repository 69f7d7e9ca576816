package strips

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/internal/testing/oracle"
)

// A tree hides what is declined from the tests of package trees. These see what the strips themselves take.

func TestTakenScenesEqualBruteForce(t *testing.T) { kit.Everywhere(t, exact, exact, exact, exact) }

func exact[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	f := new(Finder)
	rounds, cut := kit.Scale(60, 12), 0
	for round := range rounds {
		g.Style, g.Span = kit.Style(round%int(kit.Styles)), 10+g.Intn(30)
		boxes := make([]broadside.Box[T, V], fewBoxes+g.Intn(300))
		for i := range boxes {
			boxes[i] = g.Box()
		}
		pairs, taken := AppendPairs(f, nil, boxes)
		if !taken {
			require.Empty(t, pairs)
			continue
		}
		if len(f.windows) > len(boxes)+lanes {
			cut++
		}
		g.Log.AddPairs(pairs)
		slices.SortFunc(pairs, oracle.ComparePairs)
		kit.Equal(t, oracle.Pairs(scene.Items(boxes)), pairs, "round %d", round)
	}
	assert.Greater(t, cut, rounds/3, "too few scenes had boxes in several strips")
}

func TestWorkStaysLinear(t *testing.T) { kit.Spaces(t, linear, linear, linear, linear) }

func linear[T broadside.Float, V broadside.Vec[T]](t *testing.T, g *kit.Gen[T, V]) {
	n := kit.Scale(8000, 3000)
	f := new(Finder)
	for _, layout := range g.Layouts(n) {
		_, taken := AppendPairs(f, nil, layout.Boxes)
		switch layout.Name {
		case "two-towns", "heap", "heap-of-giants":
			assert.False(t, taken, layout.Name)
		case "giants", "endless-floors", "tiles", "mixed-sizes": // these have many pairs
			assert.True(t, taken, layout.Name)
		default:
			assert.True(t, taken, layout.Name)
			assert.Less(t, f.tests(), int64(24*n), layout.Name)
		}
	}
}
