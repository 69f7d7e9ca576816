package trees_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/trees"
)

const (
	// raceEnv makes the test below play the cases, whose races would fail it, for its parent to judge.
	raceEnv = "BROADSIDE_TEST_RACES"
	// Each case prints a line that starts with caseMark, and then says whether it should be reported.
	caseMark = "\ncase: "
)

// There are hundreds of cases, so one child process plays them all, where kit.RaceReported starts one each.
func TestRaceDetectorSeesEditsBesideQueries(t *testing.T) {
	if !kit.Race {
		t.Skip("it needs the race detector")
	}
	if os.Getenv(raceEnv) != "" {
		playRaces(t)
		return
	}
	name := t.Name()
	kit.Backends(t, func(t *testing.T) {
		child := exec.Command(must(os.Executable()), "-test.run=^"+name+"$")
		child.Env = append(os.Environ(), raceEnv+"=1", "BROADSIDE_BACKEND="+kernels.Active().String(),
			"GORACE=suppress_equal_stacks=0 suppress_equal_addresses=0 atexit_sleep_ms=0")
		out, _ := child.CombinedOutput() // it fails, as it must
		played, _, finished := strings.Cut(string(out), "\nplayed on "+kernels.Active().String())
		require.True(t, finished, "%s", out[max(0, len(out)-4000):])
		cases := strings.Split(played, caseMark)[1:]
		require.NotEmpty(t, cases)
		for _, text := range cases {
			assert.Equal(t, strings.HasPrefix(text, "racy=true"), strings.Contains(text, "DATA RACE"), text)
		}
	})
}

// unordered plays one case. The detector forgets accesses now and then, and so misses a few races in a thousand.
func unordered(racy bool, name string, first, second func()) {
	fmt.Fprintf(os.Stderr, "%sracy=%v %s\n", caseMark, racy, name)
	before := kit.RacesReported()
	for try := 0; try < 3 && kit.RacesReported() == before; try++ {
		kit.RunUnordered(first, second)
	}
}

func playRaces(t *testing.T) {
	g := kit.NewGen[float32, vec2](1)
	g.Style = kit.Smooth
	items := g.Items(100)
	eachSubject(t, g, 1000, func(t *testing.T, s subject[float32, vec2]) {
		index := must(s.create(arena(g)))
		require.NoError(t, index.Load(items))
		spare := clone(index)
		racy := s.name != "RTree" && s.name != "Locked"
		playVerbs(racy, s.name, index, map[string]func(){
			"Update":    func() { must(index.Update(0, items[0].Box)) },
			"UpdateAll": func() { _ = index.UpdateAll([]int32{0}, []box2{items[0].Box}) },
			"Insert":    func() { _ = index.Insert(int32(index.Len()), items[0].Box, 1) },
			"Remove":    func() { index.Remove(int32(index.Len() - 1)) },
			"Load":      func() { _ = index.Load(items) },
			"CopyFrom":  func() { copyFrom(index, spare) },
		})
		unordered(racy, s.name+": Update, Get", func() { must(index.Update(0, items[0].Box)) }, func() { index.Get(50) })
		unordered(racy, s.name+": Clone, Update", func() { clone(index) }, func() { must(index.Update(0, items[0].Box)) })
	})
	p := new(trees.Broadphase2[float32])
	for _, item := range items {
		require.NoError(t, p.Add(item.ID, trees.Body2[float32]{Box: item.Box, Category: 1}))
	}
	playVerbs(true, "Broadphase", p, map[string]func(){
		"Update": func() { _ = p.Move(0, items[0].Box, vec2{}) },
		"Step":   func() { mustStep(p) },
	})
	fmt.Fprintln(os.Stderr, "\nplayed on", kernels.Active())
}

// playVerbs plays each query beside the edit named Update, and each edit beside one query, in both orders.
func playVerbs(racy bool, name string, s trees.Searcher2[float32], edits map[string]func()) {
	q := broadside.Near2(vec2{})
	qs := []broadside.Query2[float32]{q}
	other := new(trees.BVH2[float32])
	_ = other.Insert(0, box2{}, 1)
	queries := map[string]func(){
		"AppendIDs":       func() { s.AppendIDs(nil, q) },
		"Count":           func() { s.Count(q) },
		"Any":             func() { s.Any(q) },
		"AppendNearest":   func() { s.AppendNearest(nil, q, 3) },
		"First of boxes":  func() { s.First(q, nil) },
		"CountBatch":      func() { _ = s.CountBatch([]int{0}, qs) },
		"AppendBatch":     func() { must(s.AppendBatch(nil, qs)) },
		"AppendPairs":     func() { s.AppendPairs(nil) },
		"AppendPairsWith": func() { s.AppendPairsWith(nil, other) },
		"as the other":    func() { other.AppendPairsWith(nil, s) },
	}
	for verb, visit := range callbackVerbs(s, q) {
		queries[verb] = func() { visit(func(int32) {}) }
	}
	both := func(edit, query string) {
		unordered(racy, name+": "+edit+", "+query, edits[edit], queries[query])
		unordered(racy, name+": "+query+", "+edit, queries[query], edits[edit])
	}
	for query := range queries {
		both("Update", query)
		unordered(false, name+": "+query+" twice", queries[query], queries[query])
	}
	for edit := range edits {
		both(edit, "AppendIDs")
	}
}
