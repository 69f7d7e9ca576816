//go:build js

// Page is the part of the playground that runs in the browser. It gives playground.js a global
// object, broadside, whose function advance plays a frame.
package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"syscall/js"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/examples/playground/sim"
	"github.com/broadside/broadside/kernels"
)

// object and array are the types that js.ValueOf converts.
type (
	object = map[string]any
	array  = []any
)

type page struct {
	world  sim.World
	walker *sim.Walker
	bytes  []byte
}

func main() {
	walker, err := sim.NewWalker()
	if err != nil {
		panic(err)
	}
	p := page{walker: walker}
	var outlines array
	for _, outline := range sim.Outlines() {
		outlines = append(outlines, p.points(outline...))
	}
	js.Global().Set("broadside", object{
		"width":     sim.Width,
		"height":    sim.Height,
		"outlines":  outlines,
		"radius":    sim.DiscRadius,
		"toolchain": runtime.Version(),
		"choices":   object{"index": names(sim.Indexes), "shape": names(sim.Shapes), "backend": names(kernels.Available())},
		"backend":   kernels.Active().String(),
		"advance":   js.FuncOf(func(_ js.Value, args []js.Value) any { return p.advance(args[0]) }),
	})
	select {} // the page calls in from here on
}

func names[E string | kernels.Backend](values []E) (all array) {
	for _, value := range values {
		all = append(all, fmt.Sprint(value))
	}
	return all
}

func use(name string) error {
	for _, backend := range kernels.Available() {
		if backend.String() == name {
			return kernels.Use(backend)
		}
	}
	return fmt.Errorf("unknown back end %q", name)
}

func (p *page) advance(controls js.Value) object {
	if err := use(controls.Get("backend").String()); err != nil {
		return object{"error": err.Error()}
	}
	play := p.playBodies
	if controls.Get("scene").String() == "walls" {
		play = p.playWalls
	}
	frame, err := play(controls)
	if err != nil {
		return object{"error": err.Error()}
	}
	frame["backend"] = kernels.Active().String()
	return frame
}

func pointer(controls js.Value) [2]float32 {
	return [2]float32{float32(controls.Get("x").Float()), float32(controls.Get("y").Float())}
}

func (p *page) playBodies(controls js.Value) (object, error) {
	f, err := p.world.Advance(sim.Settings{
		Bodies:  controls.Get("bodies").Int(),
		Index:   controls.Get("index").String(),
		Shape:   controls.Get("shape").String(),
		Pointer: pointer(controls),
		Nodes:   controls.Get("nodes").Bool(),
	})
	if err != nil {
		return nil, err
	}
	return object{
		"bodies":       p.boxes(f.Bodies...),
		"contacts":     p.boxes(f.Contacts...),
		"leaves":       p.boxes(f.Leaves...),
		"branches":     p.boxes(f.Branches...),
		"hits":         p.boxes(f.Hits...),
		"query":        p.boxes(f.Query),
		"milliseconds": 1000 * f.Elapsed.Seconds(),
	}, nil
}

func (p *page) playWalls(controls js.Value) (object, error) {
	v, err := p.walker.Advance(pointer(controls))
	if err != nil {
		return nil, err
	}
	return object{
		"disc":         p.points(v.Disc),
		"touches":      p.points(v.Touches...),
		"sight":        p.points(v.Sight...),
		"seen":         p.points(v.Seen...),
		"hidden":       p.points(v.Hidden...),
		"milliseconds": 1000 * v.Elapsed.Seconds(),
	}, nil
}

// boxes returns a Float32Array with four numbers for each box.
func (p *page) boxes(boxes ...broadside.Box2[float32]) js.Value {
	for i := range boxes {
		p.write(boxes[i].Min)
		p.write(boxes[i].Max)
	}
	return p.flush()
}

// points returns a Float32Array with two numbers for each point.
func (p *page) points(points ...[2]float32) js.Value {
	for _, point := range points {
		p.write(point)
	}
	return p.flush()
}

func (p *page) write(point [2]float32) {
	for _, x := range point {
		p.bytes = binary.LittleEndian.AppendUint32(p.bytes, math.Float32bits(x))
	}
}

// flush hands over what was written in one copy, since a call into JavaScript for each number
// would cost more than the rest of the frame.
func (p *page) flush() js.Value {
	copied := js.Global().Get("Uint8Array").New(len(p.bytes))
	js.CopyBytesToJS(copied, p.bytes)
	p.bytes = p.bytes[:0]
	return js.Global().Get("Float32Array").New(copied.Get("buffer"))
}
