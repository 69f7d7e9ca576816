// Swarm bounces thousands of discs off each other with a trees.Broadphase. It prints the time a
// frame takes, and writes an animated GIF of the bodies, their contacts and the tree's nodes.
//
//	go run ./examples/swarm [-bodies 2000] [-frames 120] [-o swarm.gif]
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image/gif"
	"io"
	"log"
	"os"
	"time"
)

// Every frame is held in memory until the GIF is written, and a body should cover a pixel.
const maxFrames, maxBodies = 5000, 100_000

func main() {
	log.SetFlags(0)
	bodies := flag.Int("bodies", 2000, "number of moving bodies")
	frames := flag.Int("frames", 120, "number of frames")
	path := flag.String("o", "swarm.gif", "GIF file to write")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("swarm: unexpected argument %q", flag.Arg(0))
	}
	if err := run(os.Stdout, *bodies, *frames, *path); err != nil {
		log.Fatal("swarm: ", err)
	}
}

func run(out io.Writer, bodies, frames int, path string) error {
	if bodies < 1 || bodies > maxBodies {
		return fmt.Errorf("-bodies is %d, want 1 to %d", bodies, maxBodies)
	}
	if frames < 1 || frames > maxFrames {
		return fmt.Errorf("-frames is %d, want 1 to %d", frames, maxFrames)
	}
	w, err := newWorld(bodies)
	if err != nil {
		return err
	}
	var (
		film         gif.GIF
		broad, whole time.Duration
		contacts     int
	)
	for range frames {
		start := time.Now()
		w.advance()
		moved := time.Now()
		if err := w.findContacts(); err != nil {
			return err
		}
		broad += time.Since(moved)
		w.respond()
		whole += time.Since(start)
		contacts += w.contacts
		film.Image, film.Delay = append(film.Image, w.draw()), append(film.Delay, frameDelay)
	}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &film); err != nil {
		return err
	}
	if err := os.WriteFile(path, file.Bytes(), 0o666); err != nil {
		return err
	}
	perFrame := func(d time.Duration) float64 { return 1000 * d.Seconds() / float64(frames) }
	_, err = fmt.Fprintf(out, "%d bodies, %d contacts and %d impacts a frame\n"+
		"%.3f ms a frame without drawing, %.3f ms of it in the broad phase\nwrote %d frames to %s\n",
		bodies, contacts/frames, w.impacts/frames, perFrame(whole), perFrame(broad), frames, path)
	return err
}
