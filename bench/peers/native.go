package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// process is a running C++ peer. harness/harness.hpp describes what it reads and writes.
type process struct {
	program string
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  strings.Builder
}

func (p *process) start() (err error) {
	cmd := exec.Command(p.program)
	p.stderr.Reset()
	cmd.Stderr = &p.stderr
	p.in, err = cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd = cmd
	p.out = bufio.NewReader(out)
	return nil
}

// stop ends the process, if it runs, and returns its last words.
func (p *process) stop() string {
	if p.cmd == nil {
		return ""
	}
	p.in.Close()
	status := p.cmd.Wait()
	p.cmd = nil
	return fmt.Sprintf("%s (%v)", strings.TrimSpace(p.stderr.String()), status)
}

func (p *process) send(line string, data ...[]byte) error {
	parts := []io.Reader{strings.NewReader(line)}
	for _, d := range data {
		parts = append(parts, bytes.NewReader(d))
	}
	_, err := io.Copy(p.in, io.MultiReader(parts...))
	return p.explain(err)
}

// ask sends a request, and returns the answer.
func (p *process) ask(v work.Verb, number int, data ...[]byte) (o outcome, err error) {
	if err := p.send(fmt.Sprintln(v, number), data...); err != nil {
		return o, err
	}
	_, err = fmt.Fscanln(p.out, &o.elapsed, &o.Hits, &o.Distance)
	return o, p.explain(err)
}

func (p *process) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s stopped: %s", err, p.program, p.stop())
}

// raw returns the memory of shapes, which are floats without padding.
func raw[S any](shapes []S) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(shapes))), len(shapes)*int(unsafe.Sizeof(shapes[0])))
}

func nativeLibrary[T broadside.Float, V broadside.Vec[T]](f *fixture[T, V], peer nativePeer, p *process) library {
	start := func() error {
		if p.cmd != nil {
			return nil
		}
		if err := p.start(); err != nil {
			return err
		}
		return p.send(fmt.Sprintln(len(f.Boxes), len(f.QueryBoxes), f.Scale), raw(f.Boxes), raw(f.QueryBoxes), raw(f.Spheres), raw(f.Rays))
	}
	l := library{name: peer.name, native: true, setups: map[work.Verb]setup{}, reloads: peer.reloads}
	for _, v := range peer.verbs {
		l.setups[v] = func() (timedPass, error) {
			return func(units int) (outcome, error) { return p.ask(v, units) }, start()
		}
	}
	l.startFrames = func() (nextFrame, error) {
		if err := start(); err != nil {
			return nil, err
		}
		m := f.motion()
		frame := 0
		_, err := p.ask(work.Frame, frame, raw(m.Boxes))
		return func() (outcome, error) {
			m.Bounce()
			frame++
			return p.ask(work.Frame, frame, raw(m.Boxes))
		}, err
	}
	return l
}
