package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/broadside/broadside/bench/internal/measure"
)

// comparison is the report of -against.
type comparison struct {
	*options
	ours, theirs []figure             // the best so far
	ratios       map[string][]float64 // by row: their time over ours, in each round that both did
}

// planComparison starts the builds several times, since where a process's memory falls changes its speed.
func planComparison(o *options) (*comparison, []measure.Job, error) {
	self, err := os.Executable()
	c := &comparison{options: o, ratios: map[string][]float64{}}
	job := measure.Job{Labels: []string{"in turns with", o.against}, Run: func() error {
		ours, theirs, err := takeTurns(self, o.against, o.args)
		c.add(ours, theirs)
		return err
	}}
	return c, slices.Repeat([]measure.Job{job}, o.starts), err
}

func (c *comparison) add(ours, theirs []figure) {
	c.ours = keepBest(c.ours, ours)
	c.theirs = keepBest(c.theirs, theirs)
	for _, our := range ours {
		their, _ := our.among(theirs)
		for round := range min(len(our.Rounds), len(their.Rounds)) {
			c.ratios[our.Row] = append(c.ratios[our.Row], their.Rounds[round]/our.Rounds[round])
		}
	}
}

func (f figure) sameAs(other figure) bool { return f.Row == other.Row && f.Name == other.Name }

// among finds another build's figure for the same thing.
func (f figure) among(figures []figure) (figure, bool) {
	i := slices.IndexFunc(figures, f.sameAs)
	if i < 0 {
		return figure{}, false
	}
	return figures[i], true
}

// keepBest keeps the least of each figure, but prefers any whole run to one that was cut short.
func keepBest(best, next []figure) []figure {
	for _, f := range next {
		i := slices.IndexFunc(best, f.sameAs)
		switch {
		case i < 0:
			best = append(best, f)
		case f.Cut == best[i].Cut:
			best[i].Value = min(best[i].Value, f.Value)
		case best[i].Cut:
			best[i] = f
		}
	}
	return best
}

const comparisonMethod = `# %s

The builds take turns round by round, and each figure is a build's best. "Ratio" is the other's over
this one's, so over 1x this one is better. "Paired" is the median of that ratio in neighbouring
rounds, which noise moves less. A * marks a run that was cut short.
`

func (c *comparison) write(w io.Writer) {
	table := measure.NewTable("Row", "Figure").Columns("Other", "This", "Ratio", "Paired")
	for _, our := range c.ours {
		row := []string{our.Row, our.Name}
		table.Set(row, "This", our.String())
		their, ok := our.among(c.theirs)
		if ok {
			table.Set(row, "Other", their.String())
		}
		if ok && our.Value > 0 {
			table.Set(row, "Ratio", measure.Number(their.Value/our.Value)+"x")
		}
		if ratios := c.ratios[our.Row]; len(ratios) > 0 {
			table.Set(row, "Paired", measure.Number(measure.Median(ratios))+"x")
		}
	}
	fmt.Fprintf(w, comparisonMethod, measure.CPU())
	table.Write(w, "Against "+c.against)
}
