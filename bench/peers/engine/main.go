// Command engine times a real physics engine, ByteArena/box2d, with its own broad phase and with
// Broadside's from examples/_box2d. It shows times only if the worlds are the same to the bit.
//
//	go run -C bench/peers ./engine [-size 3] [-rounds 5] [world ...]
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/peers/engine/record"
)

var timedWorlds = []string{"pyramid", "tumbler", "tiles", "bullets", "churn"}

func main() {
	log.SetFlags(0)
	size := flag.Int("size", 3, "the size of the worlds; their bodies grow with its square")
	rounds := flag.Int("rounds", 5, "how often each world is played; each step counts with its least time")
	benchstat := flag.Bool("benchstat", false, "write benchstat's format in place of tables")
	flag.Parse()
	worlds := flag.Args()
	if len(worlds) == 0 {
		worlds = timedWorlds
	}
	if err := run(os.Stdout, worlds, *size, measure.Plan{Rounds: *rounds}, *benchstat); err != nil {
		log.Fatal("engine: ", err)
	}
}

func run(out io.Writer, worlds []string, size int, plan measure.Plan, benchstat bool) error {
	temp, err := os.MkdirTemp("", "box2d")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	variants := []variant{stock, plainStack, ourBroadside}
	players := make([]player, len(variants))
	for i, v := range variants {
		if players[i], err = v.build(filepath.Join(temp, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	whole, broad := measure.NewTable("World", "Fixtures"), measure.NewTable("World", "Fixtures")
	var lines bytes.Buffer
	for _, world := range worlds {
		t := trial{world: world, size: size}
		var runs []measure.Run
		for _, p := range players {
			runs = append(runs, t.runOn(p))
		}
		results, err := plan.Replay(runs...)
		if err != nil {
			return fmt.Errorf("%s: %w", world, err)
		}
		row := []string{world, strconv.Itoa(t.first[0].State.Proxies)}
		for i, laps := range results {
			whole.Set(row, variants[i].name, meanAndWorst(laps.Whole()))
			broad.Set(row, variants[i].name, meanAndWorst(laps.Edits()))
			name := measure.Name("Engine", "world", world, "by", variants[i].name)
			measure.WriteLaps(&lines, name+"/part=step", len(laps), laps.Whole())
			measure.WriteLaps(&lines, name+"/part=broad", len(laps), laps.Edits())
		}
	}
	if benchstat {
		measure.WriteBenchstatMachine(out)
		_, err := lines.WriteTo(out)
		return err
	}
	measure.WriteMachine(out)
	whole.Write(out, "The whole step: mean / worst")
	broad.Write(out, "Its broad phase: mean / worst")
	return nil
}

func meanAndWorst(s measure.Spread) string {
	return measure.Time(s.Mean) + " / " + measure.Time(s.Worst)
}

// trial plays one world, and holds each run to the first.
type trial struct {
	world string
	size  int
	first []record.Step
}

// runOn returns a run that is played whole when it starts, and then hands out its times.
func (t *trial) runOn(p player) measure.Run {
	return measure.Run{Steps: record.Steps, Start: func() (measure.Step, error) {
		steps, err := p.play(t.world, t.size)
		if err != nil {
			return nil, err
		}
		if t.first == nil {
			t.first = steps
		}
		return func() (measure.Lap, error) {
			step := steps[0]
			steps = steps[1:]
			return measure.Lap{Whole: step.Whole, Edits: step.Broad}, nil
		}, compare(t.first, steps)
	}}
}
