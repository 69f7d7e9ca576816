// Command collide finds all overlapping pairs among the boxes of a file, or of a made-up scene,
// and times that beside the scalar back end.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/scene"
	"github.com/broadside/broadside/kernels"
	"github.com/broadside/broadside/trees"
)

const usage = `usage: collide [FILE]

FILE is Wavefront OBJ, with one box a face, or text with one box a line:
    minx miny maxx maxy    or    minx miny minz maxx maxy maxz
Without a file, collide makes a scene of 100,000 boxes.
`

// maxPairs keeps the list of pairs under a gigabyte.
const maxPairs = 100_000_000

func main() {
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	if err := run(flag.Args(), os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "collide:", err)
		os.Exit(1)
	}
}

func run(files []string, out, notes io.Writer) error {
	if len(files) == 0 {
		return collide(out, scene.Uniform[float32, [3]float32](100_000, 0).Boxes)
	}
	if len(files) > 1 {
		return fmt.Errorf("want one file, not %d", len(files))
	}
	s, err := scene.ReadFile(files[0])
	if err != nil {
		return err
	}
	for _, note := range s.Notes {
		fmt.Fprintln(notes, "collide:", note)
	}
	// Files get float64: rounding to float32 could close a narrow gap, and so add a pair.
	if s.Dims == 2 {
		return collide(out, scene.Boxes[float64, [2]float64](s))
	}
	return collide(out, scene.Boxes[float64, [3]float64](s))
}

func collide[T broadside.Float, V broadside.Vec[T]](out io.Writer, boxes []broadside.Box[T, V]) error {
	backend := kernels.Active()
	fmt.Fprintf(out, "boxes: %d\nbackend: %v\n", len(boxes), backend)
	if err := checkCrowding(scene.Items(boxes)); err != nil {
		return err
	}
	fast, err := findPairs(boxes)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "pairs: %d\ntime: %v\n", fast.pairs, fast)
	if backend == kernels.Scalar {
		return nil
	}

	if err := kernels.Use(kernels.Scalar); err != nil {
		return err
	}
	slow, err := findPairs(boxes)
	if err := errors.Join(err, kernels.Use(backend)); err != nil {
		return err
	}
	if slow.pairs != fast.pairs {
		return fmt.Errorf("the scalar back end finds %d pairs: please report this", slow.pairs)
	}
	fmt.Fprintf(out, "scalar time: %v\n", slow)
	return nil
}

type result struct {
	pairs int
	time  time.Duration
}

func (r result) String() string { return fmt.Sprintf("%.3f ms", r.time.Seconds()*1e3) }

// findPairs keeps the best time of a few runs, as the first also pays for growing buffers.
func findPairs[T broadside.Float, V broadside.Vec[T]](boxes []broadside.Box[T, V]) (best result, err error) {
	var pairs []broadside.Pair
	best.time = math.MaxInt64
	for range 3 {
		start := time.Now()
		pairs, err = trees.AppendPairs(pairs[:0], boxes)
		if err != nil {
			return result{}, err
		}
		best = result{len(pairs), min(best.time, time.Since(start))}
	}
	return best, nil
}

// checkCrowding refuses a scene whose pairs would not fit in memory. Counting lists nothing.
func checkCrowding[T broadside.Float, V broadside.Vec[T]](items []broadside.Item[T, V]) error {
	var tree trees.BVH[T, V]
	if err := tree.Load(items); err != nil {
		return err
	}
	neighbours := 0
	for _, item := range items {
		if neighbours += tree.Count(broadside.InBox(item.Box)) - 1; neighbours > 2*maxPairs {
			return fmt.Errorf("more than %d pairs overlap, which is too many to list", maxPairs)
		}
	}
	return nil
}
