package trees_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

func TestRecipesQuoteTheExamples(t *testing.T) {
	unindented := func(path string) string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return regexp.MustCompile(`(?m)^\t+|\r`).ReplaceAllString(string(text), "")
	}
	paths, err := filepath.Glob("../*/example_*_test.go")
	require.NoError(t, err)
	var examples []string
	for _, path := range paths {
		examples = append(examples, unindented(path))
	}
	quotes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(unindented("../docs/recipes.md"), -1)
	require.NotEmpty(t, quotes)
	for _, quote := range quotes {
		assert.True(t, slices.ContainsFunc(examples, func(text string) bool { return strings.Contains(text, quote[1]) }), "no example has\n%s", quote[1])
	}
}

func TestWrappedFlockSeesEachNeighbourOnce(t *testing.T) {
	flock := wrappedFlock{side: 16, sight: 5}
	random := rand.New(rand.NewPCG(1, 2))
	for id := range int32(80) {
		at := [2]float32{float32(random.IntN(16)), float32(random.IntN(16))}
		flock.birds = append(flock.birds, at)
		require.NoError(t, flock.tree.Insert(id, broadside.Box2[float32]{Min: at, Max: at}, broadside.All))
	}
	want, got := map[[2]int32][2]float32{}, map[[2]int32][2]float32{}
	for a, from := range flock.birds {
		for b, to := range flock.birds {
			x, y := math.Remainder(float64(to[0]-from[0]), 16), math.Remainder(float64(to[1]-from[1]), 16)
			if a != b && x*x+y*y <= 25 {
				want[[2]int32{int32(a), int32(b)}] = [2]float32{float32(x), float32(y)}
			}
		}
	}
	visits := 0
	require.NoError(t, flock.visit(func(bird int32, other trees.Neighbor[float32], way [2]float32) {
		got[[2]int32{bird, other.ID}] = way
		visits++
	}))
	require.Equal(t, want, got)
	require.Len(t, want, visits)
}
