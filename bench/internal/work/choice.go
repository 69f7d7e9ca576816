package work

import (
	"flag"
	"fmt"
	"time"

	"github.com/broadside/broadside/bench/internal/measure"
)

// Choice is the flags with which every benchmark chooses its work.
type Choice struct {
	Full      bool
	Benchstat bool
	Filter    measure.Filter
	Files     Files
	Steps     int           // frames in a run
	Limit     time.Duration // of a run
}

// Parse adds the flags to a command's own, and reads the arguments.
func (c *Choice) Parse(flags *flag.FlagSet, args []string, fullUsage string) error {
	flags.BoolVar(&c.Full, "full", false, fullUsage)
	flags.BoolVar(&c.Benchstat, "benchstat", false, "write benchstat's format in place of tables")
	flags.Var(&c.Filter, "filter", measure.FilterUsage)
	flags.Var(&c.Files, "scene", FilesUsage)
	flags.IntVar(&c.Steps, "steps", 300, "the `number` of frames in a run")
	flags.DurationVar(&c.Limit, "limit", 15*time.Second, "after this `time`, cut short a run of frames, or with -benchstat the rounds of\n"+
		"a cell of the matrix; 0 never does")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: name a file with -scene, and quote a filter of several words", flags.Arg(0))
	}
	if c.Steps < 1 {
		return fmt.Errorf("-steps is %d: want at least 1", c.Steps)
	}
	if c.Limit < 0 {
		return fmt.Errorf("-limit is %v: it must not be negative", c.Limit)
	}
	return nil
}
