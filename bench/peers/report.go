package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/kernels"
)

// timing is one library's time for an operation.
type timing struct {
	library string
	native  bool
	ns      float64
	partial bool  // measured on a first part of the work
	fault   error // if not nil, there is no time
}

func (t timing) String() string {
	switch {
	case t.fault != nil:
		return "FAILED"
	case t.partial:
		return "*" + measure.Time(t.ns)
	}
	return measure.Time(t.ns)
}

// result is one operation on one scene.
type result struct {
	operation
	scene, dims, width string
	hits               int
	times              []timing // Broadside's is the first
}

func (r *result) heading() string { return r.scene + ", " + r.dims + ", " + r.width }

// fastest returns the best of the peers that pass a test.
func (r *result) fastest(among func(timing) bool) (best timing, ok bool) {
	for _, t := range r.times[1:] {
		if t.fault == nil && among(t) && (!ok || t.ns < best.ns) {
			best = t
			ok = true
		}
	}
	return best, ok
}

func anyPeer(timing) bool  { return true }
func goOnly(t timing) bool { return !t.native }

// lead returns how many times as fast Broadside is as the best of some peers.
func (r *result) lead(among func(timing) bool) (float64, bool) {
	best, ok := r.fastest(among)
	return best.ns / r.times[0].ns, ok
}

type report struct {
	results []result
	missing map[string]error
	faults  []error
}

func (r *report) noteMissing(peer string, why error) {
	if r.missing == nil {
		r.missing = map[string]error{}
	}
	r.missing[peer] = why
}

func (r *report) add(results ...result) {
	r.results = append(r.results, results...)
	for _, res := range results {
		for _, t := range res.times {
			if t.fault != nil {
				r.faults = append(r.faults, fmt.Errorf("%s, %s, %s: %w", t.library, res.name, res.heading(), t.fault))
			}
		}
	}
}

// groups returns the results by scene, dimension and width.
func (r *report) groups() (groups [][]result) {
	for i, res := range r.results {
		if i == 0 || res.heading() != r.results[i-1].heading() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], res)
	}
	return groups
}

const explanation = `
Broadside is a BVH with default options, on %v. All run on one thread, in alternating rounds of
which the best counts, and every pass's answers are compared with Broadside's. "Lead" is how many
times as fast Broadside is as the fastest peer; "Go lead" counts Go peers only. A time with * is from
a first part of the work, as all of it would take over four times as long as Broadside does.

"frame" is the mean of %d frames in which every box keeps its course, and bounces off the world's
walls. Each frame's time is its least in %d identical runs. Here * marks a run that was cut short.
`

func (r *report) write(w io.Writer, steps int) {
	measure.WriteMachine(w)
	fmt.Fprintf(w, explanation, kernels.Active(), steps, frameRounds)
	for _, peer := range slices.Sorted(maps.Keys(r.missing)) {
		fmt.Fprintf(w, "\n**%s is missing**, so leads may be overstated: `%v`\n", peer, r.missing[peer])
	}
	for _, group := range r.groups() {
		table := measure.NewTable("Operation").Columns("Lead", "Go lead", "Hits")
		for _, res := range group {
			res.fill(table)
		}
		table.Write(w, group[0].heading())
	}
	for _, fault := range r.faults {
		fmt.Fprintf(w, "\n**Failed:** %v\n", fault)
	}
}

func (r *result) fill(table *measure.Table) {
	row := []string{r.name}
	for column, among := range map[string]func(timing) bool{"Lead": anyPeer, "Go lead": goOnly} {
		if lead, ok := r.lead(among); ok {
			table.Set(row, column, measure.Number(lead)+"x")
		}
	}
	table.Set(row, "Hits", fmt.Sprint(r.hits))
	for _, t := range r.times {
		table.Set(row, t.library, t.String())
	}
}

// writeBenchstat writes the best time of each library. It returns an error if a peer is missing, which its lines cannot say.
func (r *report) writeBenchstat(w io.Writer) (err error) {
	measure.WriteBenchstatMachine(w)
	for _, res := range r.results {
		for _, t := range res.times {
			if t.fault == nil {
				name := measure.Name("Peers", "op", res.name, "scene", res.scene, "dims", res.dims, "width", res.width, "by", t.library)
				measure.WriteTime(w, name, 1, t.ns)
			}
		}
	}
	for _, peer := range slices.Sorted(maps.Keys(r.missing)) {
		err = errors.Join(err, fmt.Errorf("%s is missing: %w", peer, r.missing[peer]))
	}
	return err
}
