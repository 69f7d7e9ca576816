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
	if p.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.out = cmd, bufio.NewReader(out)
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

func (p *process) receive() (o outcome, err error) {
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

func nativeLibrary[T broadside.Float, V broadside.Vec[T]](s *stage[T, V], peer nativePeer, p *process) library {
	start := func() error {
		if p.cmd != nil {
			return nil
		}
		if err := p.start(); err != nil {
			return err
		}
		return p.send(fmt.Sprintln(len(s.Boxes), len(s.QueryBoxes), s.Scale), raw(s.Boxes), raw(s.QueryBoxes), raw(s.Spheres), raw(s.Rays))
	}
	l := library{name: peer.name, native: true, abilities: map[verb]ability{}}
	for _, v := range peer.verbs {
		ask := func(r request) (outcome, error) {
			var moved []byte
			if v == frame {
				moved = raw(s.at(r.frame))
			}
			if err := p.send(fmt.Sprintln(v, r.units), moved); err != nil {
				return outcome{}, err
			}
			return p.receive()
		}
		l.abilities[v] = ability{start: func() (pass, error) { return ask, start() }, whole: v == pairs || v == frame}
	}
	return l
}
