// Command bench times Broadside's kernels and indexes on this CPU, and prints Markdown tables.
// It shows its progress on standard error.
//
//	go run ./bench
//	go run ./bench -filter 'box|pairs 3d float32'
//	go run ./bench -scene level.obj
//	go run ./bench -frames -filter 'bounce 100k 2d broadphase'
//	go run ./bench -targets
//
// By default it fills a matrix of operations, in about a minute. -frames plays scenarios in which
// every frame counts, and -targets checks ratios. scripts/compare sets the first two beside another
// commit's, and the module in bench/peers compares Broadside with other libraries.
//
// The operations and scenarios are also Benchmark functions, for a profile:
//
//	go test ./bench -run '^$' -bench 'Operations/pairs/3D/BVH' -cpuprofile cpu.out
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

type options struct {
	work.Choice
	benchstat, targets, frames, inTurn bool

	plan    measure.Plan
	items   int // if not 0, the size of every generated scenario
	traces  string
	against string
	starts  int
	args    []string
}

func main() {
	o, err := parse(flag.CommandLine, os.Args[1:])
	if err == nil {
		err = run(o, os.Stdout, os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parse(flags *flag.FlagSet, args []string) (*options, error) {
	o := &options{args: args}
	flags.BoolVar(&o.benchstat, "benchstat", false, "take more samples, and write them in benchstat's format")
	flags.BoolVar(&o.targets, "targets", false, "check the ratios that Broadside sets itself, in place of the matrix")
	flags.BoolVar(&o.frames, "frames", false, "play the scenarios, in place of the matrix; takes about half an hour without a filter")
	flags.BoolVar(&o.inTurn, "in-turn", false, "be one side of -against, which sets this itself")
	flags.IntVar(&o.items, "items", 0, "with -frames, this `number` of items in place of each scenario's own")
	flags.StringVar(&o.traces, "traces", "", "with -frames, also play this trace `file`, or each .trace in this folder;\n"+
		"defaults to $BROADSIDE_TESTDATA/traces")
	flags.StringVar(&o.against, "against", "", "take turns with this other `build` of bench, and print the ratios; scripts/compare makes one")
	flags.IntVar(&o.starts, "starts", 0, "with -against, the `number` of times that both builds are started (default 2, or 1 with -frames)")
	rounds := flags.Int("rounds", 0, "the `number` of rounds of which the best counts (default 3; 6 with -benchstat or\n"+
		"-targets; 15 for the matrix with -against)")
	err := o.Parse(flags, args, "measure every scene, from 100 items to 10 million; takes over half an hour without a filter")
	if err != nil {
		return nil, err
	}

	o.plan = o.defaultPlan()
	o.plan.Rounds = cmp.Or(*rounds, o.plan.Rounds)
	o.plan.Slice = max(o.plan.Slice, measure.ShortestSlice)
	if o.inTurn {
		o.plan.BeforeRound = waitForTurn
	}
	if o.frames {
		o.starts = cmp.Or(o.starts, 1)
	}
	o.starts = cmp.Or(o.starts, 2)
	if err := o.check(); err != nil {
		return nil, err
	}
	if data := os.Getenv("BROADSIDE_TESTDATA"); data != "" {
		o.traces = cmp.Or(o.traces, filepath.Join(data, "traces"))
	}
	return o, nil
}

func (o *options) defaultPlan() measure.Plan {
	switch {
	case o.targets:
		return measure.Plan{Rounds: 6, Slice: 15 * time.Millisecond, Limit: 10 * time.Second, Span: time.Second}
	case o.benchstat:
		return measure.Plan{Rounds: 6, Slice: 15 * time.Millisecond, Limit: 10 * time.Second}
	case o.frames:
		return measure.Plan{Rounds: 3, Slice: 20 * time.Millisecond, Limit: time.Second}
	case o.inTurn:
		return measure.Plan{Rounds: 15, Slice: 8 * time.Millisecond, Limit: time.Second}
	}
	return measure.Plan{Rounds: 3, Slice: 5 * time.Millisecond, Limit: 300 * time.Millisecond}
}

// fewestItems is the size at which every scenario still has something to do.
const fewestItems = 200

func (o *options) check() error {
	compares := o.inTurn || o.against != ""
	switch {
	case o.targets && (o.Full || o.benchstat || o.frames || compares || len(o.Files) > 0):
		return errors.New("-targets has its own scenes and table, so it goes only with -filter and -rounds")
	case o.frames && (o.Full || o.benchstat || len(o.Files) > 0):
		return errors.New("-frames has its own scenes and table, so it does not go with -full, -benchstat or -scene")
	case !o.frames && (o.items != 0 || o.traces != ""):
		return errors.New("-items and -traces need -frames")
	case o.benchstat && compares:
		return errors.New("-against has its own table, so it does not go with -benchstat")
	case o.items != 0 && o.items < fewestItems:
		return fmt.Errorf("-items is %d: want at least %d", o.items, fewestItems)
	case o.plan.Rounds < 1 || o.starts < 1:
		return errors.New("-rounds and -starts must not be negative")
	}
	return nil
}

// report is the results so far.
type report interface{ write(io.Writer) }

func (o *options) jobs() (report, []measure.Job, error) {
	switch {
	case o.against != "":
		return planComparison(o)
	case o.frames:
		return planScenarios(o)
	case o.targets:
		results, jobs := planTargets(o, 100_000)
		return results, jobs, nil
	}
	results, jobs := planMatrix(o)
	return results, jobs, nil
}

func run(o *options, out, progress io.Writer) error {
	results, jobs, err := o.jobs()
	if err != nil {
		return err
	}
	if len(jobs) == 0 {
		return o.Filter.ErrNothing()
	}
	err = measure.RunAll(jobs, progress)
	// What was measured before a failure is still worth having.
	if e, ok := results.(exporter); ok && o.inTurn {
		return errors.Join(err, json.NewEncoder(out).Encode(e.figures()))
	}
	results.write(out)
	return err
}
