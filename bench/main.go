// Command bench times Broadside on this CPU, and prints Markdown tables. It shows its progress on standard error.
//
//	go run ./bench
//	go run ./bench -filter 'box|pairs 3d float32'
//	go run ./bench -scene level.obj
//	go run ./bench -frames -filter 'bounce 100k 2d broadphase'
//
// By default it fills a matrix of operations, in about a minute. -frames plays scenarios in which every frame counts.
// Command bench/record stores results for the manual, and the module in bench/peers times other libraries.
//
// The operations and scenarios are also Benchmark functions, for a profile:
//
//	go test ./bench -run '^$' -bench 'Operations/pairs/3D/BVH' -cpuprofile cpu.out
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

type options struct {
	work.Choice
	frames bool
	plan   measure.Plan
	items  int // if not 0, the size of every generated scenario
	traces string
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
	o := new(options)
	flags.BoolVar(&o.frames, "frames", false, "play the scenarios, in place of the matrix; takes about half an hour without a filter")
	flags.IntVar(&o.items, "items", 0, "with -frames, this `number` of items in place of each scenario's own")
	flags.StringVar(&o.traces, "traces", "", "with -frames, also play this trace `file`, or each .trace in this folder;\n"+
		"defaults to $BROADSIDE_TESTDATA/traces")
	rounds := flags.Int("rounds", 0, "the `number` of rounds of which the best counts (default 3, or 6 for the matrix with -benchstat)")
	err := o.Parse(flags, args, "measure every scene, from 100 items to 10 million; takes over half an hour without a filter")
	if err != nil {
		return nil, err
	}

	o.plan = measure.Plan{Rounds: 3, Slice: 5 * time.Millisecond, Limit: 300 * time.Millisecond}
	if o.Benchstat && !o.frames {
		o.plan = measure.Plan{Rounds: 6, Least: 2, Slice: 10 * time.Millisecond, Limit: cmp.Or(o.Limit, math.MaxInt64)}
	}
	o.plan.Rounds = cmp.Or(*rounds, o.plan.Rounds)
	o.plan.Slice = max(o.plan.Slice, measure.ShortestSlice)
	if err := o.check(); err != nil {
		return nil, err
	}
	if data := os.Getenv("BROADSIDE_TESTDATA"); data != "" {
		o.traces = cmp.Or(o.traces, filepath.Join(data, "traces"))
	}
	return o, nil
}

// fewestItems is the size at which every scenario still has something to do.
const fewestItems = 200

func (o *options) check() error {
	switch {
	case o.frames && (o.Full || len(o.Files) > 0):
		return errors.New("-frames has its own scenes, so it does not go with -full or -scene")
	case !o.frames && (o.items != 0 || o.traces != ""):
		return errors.New("-items and -traces need -frames")
	case o.items != 0 && o.items < fewestItems:
		return fmt.Errorf("-items is %d: want at least %d", o.items, fewestItems)
	case o.plan.Rounds < 1:
		return errors.New("-rounds must not be negative")
	}
	return nil
}

// report is the results so far.
type report interface {
	writeTables(io.Writer)
	writeBenchstat(io.Writer)
}

func (o *options) jobs() (report, []measure.Job, error) {
	if o.frames {
		return planScenarios(o)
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
	if o.Benchstat {
		measure.WriteBenchstatMachine(out)
		results.writeBenchstat(out)
	} else {
		measure.WriteMachine(out)
		results.writeTables(out)
	}
	return err
}
