// Render draws a mesh with its shadow, by the batched rays of package mesh. It writes a PNG, and prints
// how many rays it cast in a second. With no file it draws a generated knot.
//
//	go run ./examples/render [-o picture.png] [-turn 0] [-zup] [FILE.obj]
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/broadside/broadside/kernels"
)

type options struct {
	input  string  // an OBJ file, or empty for the knot
	output string  // a PNG file, or empty for a name that is free
	turn   float64 // in degrees
	zUp    bool
	size   image.Point
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("render: ")
	o := options{size: image.Pt(960, 540)}
	flag.StringVar(&o.output, "o", "", "write or replace this PNG `file` (default: the first free name of render.png, render-2.png, ...)")
	flag.Float64Var(&o.turn, "turn", 0, "turn the mesh about the vertical by this many `degrees`")
	flag.BoolVar(&o.zUp, "zup", false, "take z as up in place of y, as CAD and survey files do")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: render [flags] [FILE.obj]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatalf("unexpected argument %q: give the flags first, and then one file", flag.Arg(1))
	}
	o.input = flag.Arg(0)
	if err := run(o, os.Stdout, os.Stderr); err != nil {
		log.Fatal(err)
	}
}

func run(o options, out, notes io.Writer) error {
	if o.output != "" && !strings.EqualFold(filepath.Ext(o.output), ".png") {
		return fmt.Errorf("-o is %q, want a name that ends in .png", o.output)
	}
	if math.IsNaN(o.turn) || math.IsInf(o.turn, 0) {
		return fmt.Errorf("-turn is %v, want a finite number of degrees", o.turn)
	}
	corners, err := load(o.input, notes)
	if err != nil {
		return err
	}
	start := time.Now()
	s, err := newStage(corners, o.turn, o.zUp)
	if err != nil {
		return err
	}
	built := time.Since(start)
	t := tracer{stage: s, camera: frame(s.model, o.size)}
	picture, err := t.draw()
	if err != nil {
		return err
	}
	path, err := save(picture, o.output)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%d triangles, built in %.1f ms\n%d rays on one core with %v: %.1f million a second\nwrote %s\n",
		len(corners)/3, 1000*built.Seconds(), t.rays, kernels.Active(), float64(t.rays)/t.casting.Seconds()/1e6, path)
	return err
}

// save replaces a file only if the user named it. It returns the path that it wrote.
func save(picture image.Image, path string) (string, error) {
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		return "", err
	}
	if path != "" {
		return path, os.WriteFile(path, data.Bytes(), 0o666)
	}
	path = "render.png"
	for next := 2; ; next++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_, err = file.Write(data.Bytes())
			return path, errors.Join(err, file.Close())
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = fmt.Sprintf("render-%d.png", next)
	}
}
