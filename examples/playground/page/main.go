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
	world sim.World
	bytes []byte
}

func main() {
	var p page
	js.Global().Set("broadside", object{
		"width":     sim.Width,
		"height":    sim.Height,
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
	f, err := p.world.Advance(sim.Settings{
		Bodies:  controls.Get("bodies").Int(),
		Index:   controls.Get("index").String(),
		Shape:   controls.Get("shape").String(),
		Pointer: [2]float32{float32(controls.Get("x").Float()), float32(controls.Get("y").Float())},
		Nodes:   controls.Get("nodes").Bool(),
	})
	if err != nil {
		return object{"error": err.Error()}
	}
	return object{
		"bodies":       p.floats(f.Bodies...),
		"contacts":     p.floats(f.Contacts...),
		"leaves":       p.floats(f.Leaves...),
		"branches":     p.floats(f.Branches...),
		"hits":         p.floats(f.Hits...),
		"query":        p.floats(f.Query),
		"milliseconds": 1000 * f.Elapsed.Seconds(),
		"backend":      kernels.Active().String(),
	}
}

// floats returns a Float32Array with four numbers for each box. It is filled by one copy, since a
// call into JavaScript for each box would cost more than the rest of the frame.
func (p *page) floats(boxes ...broadside.Box2[float32]) js.Value {
	p.bytes = p.bytes[:0]
	for i := range boxes {
		b := &boxes[i]
		for _, x := range [...]float32{b.Min[0], b.Min[1], b.Max[0], b.Max[1]} {
			p.bytes = binary.LittleEndian.AppendUint32(p.bytes, math.Float32bits(x))
		}
	}
	copied := js.Global().Get("Uint8Array").New(len(p.bytes))
	js.CopyBytesToJS(copied, p.bytes)
	return js.Global().Get("Float32Array").New(copied.Get("buffer"))
}
