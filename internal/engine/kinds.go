package engine

import (
	"cmp"
	"slices"

	"github.com/broadside/broadside/internal/query"
)

const (
	// maxKinds leaves one bit of a word for the bodies that are of no kind.
	maxKinds = 31
	// kindSamples is how many bodies the kinds are drawn from, and leastSamples how many of them
	// a group needs for a kind of its own.
	kindSamples  = 512
	leastSamples = 4
)

// kinds is the filters that many bodies have. See abi.Rules. They change speed only.
type kinds struct {
	n       int
	filters [maxKinds]filter     // sorted, with those that have a group first; group 0 stands for any
	shuns   [maxKinds + 1]uint32 // a bit for each kind that one cannot touch
}

// of returns the kind of a body, which is maxKinds if it has none.
func (k *kinds) of(body filter) int {
	for i, f := range k.filters[:k.n] {
		if f.group == 0 {
			f.group = body.group
		}
		if f == body {
			return i
		}
	}
	return maxKinds
}

// drawKinds returns the commonest filters of a sample, which it reorders.
func drawKinds(sample []filter) (k kinds) {
	eachRun(sample, func(run []filter) {
		for i := 0; len(run) < leastSamples && i < len(run); i++ {
			run[i].group = 0
		}
	})
	var memory [kindSamples][]filter
	runs := memory[:0]
	eachRun(sample, func(run []filter) { runs = append(runs, run) })
	slices.SortStableFunc(runs, func(a, b []filter) int { return len(b) - len(a) })
	k.n = min(len(runs), maxKinds)
	for i := range k.n {
		k.filters[i] = runs[i][0]
	}
	slices.SortFunc(k.filters[:k.n], compareFilters)
	for i, a := range k.filters[:k.n] {
		for j, b := range k.filters[:k.n] {
			k.shuns[i] |= uint32(query.Bit(!a.allows(b))) << j
		}
	}
	return k
}

// eachRun sorts filters, and visits each run of equal ones.
func eachRun(all []filter, visit func([]filter)) {
	slices.SortFunc(all, compareFilters)
	for len(all) > 0 {
		n := 1
		for n < len(all) && all[n] == all[0] {
			n++
		}
		visit(all[:n])
		all = all[n:]
	}
}

func compareFilters(a, b filter) int {
	return cmp.Or(
		cmp.Compare(uint32(b.group), uint32(a.group)),
		cmp.Compare(a.category, b.category),
		cmp.Compare(a.ignore, b.ignore),
		query.Bit(a.static)-query.Bit(b.static),
	)
}
