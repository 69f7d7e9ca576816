// Command play steps one world of ByteArena/box2d, and writes each step as a line of JSON.
// The engine command builds it on each copy of that module.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"

	"github.com/ByteArena/box2d"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/peers/engine/record"
)

func main() {
	log.SetFlags(0)
	name := flag.String("world", "pyramid", "the world to step")
	size := flag.Int("size", 1, "its size; the bodies grow with the square")
	flag.Parse()
	build := builders[*name]
	if build == nil || *size < 1 {
		log.Fatalf("play: there is no world %q of size %d", *name, *size)
	}
	world := box2d.MakeB2World(vec(0, -10))
	world.SetContactFilter(&box2d.B2ContactFilter{}) // this port filters nothing by default
	edit := build(&world, *size)
	world.Step(0, 0, 0) // the first pairs belong to the setup

	out := json.NewEncoder(os.Stdout)
	for step := range record.Steps {
		start := measure.Now()
		edit(step)
		world.Step(1.0/60, 8, 3)
		whole := measure.Now() - start
		broad := time.Duration(world.GetProfile().Broadphase * float64(time.Millisecond))
		if err := out.Encode(record.Step{Whole: whole, Broad: broad, State: observe(&world, step)}); err != nil {
			log.Fatal("play: ", err)
		}
	}
}
