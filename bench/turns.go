package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// build is a running build of this program, with -in-turn. Two take turns round by round, since the
// speed of a shared machine changes within a second.
//
// Before each round a build writes an empty line, and waits for one. Its last line is its figures.
type build struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  strings.Builder
	ended   bool
	figures []figure
}

// waitForTurn is a build's own side of that. Once its input has ended, it no longer waits.
func waitForTurn() {
	fmt.Println()
	_, _ = os.Stdin.Read(make([]byte, 1))
}

// exporter is a report that can be compared with another build's.
type exporter interface{ figures() []figure }

// startBuild returns when the build waits for its first turn.
func startBuild(program string, args []string) (*build, error) {
	// Of a flag that is given twice, the last counts.
	b := &build{cmd: exec.Command(program, slices.Concat(args, []string{"-against=", "-in-turn"})...)}
	b.cmd.Stderr = &b.stderr
	in, errIn := b.cmd.StdinPipe()
	out, errOut := b.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	b.in = in
	b.out = bufio.NewReader(out)
	if err := b.cmd.Start(); err != nil {
		return nil, err
	}
	return b, b.await()
}

// takeTurn lets the build do one round, unless it has ended.
func (b *build) takeTurn() error {
	if b.ended {
		return nil
	}
	fmt.Fprintln(b.in) // if it has died, await says why
	return b.await()
}

// await returns when the build waits, or has ended.
func (b *build) await() error {
	line, err := b.out.ReadString('\n')
	if err == nil && line == "\n" {
		return nil
	}
	b.ended = true
	b.in.Close()
	_, _ = io.Copy(io.Discard, b.out) // or a program that has more to say would never end
	if err := b.cmd.Wait(); err != nil {
		return fmt.Errorf("%s: %w:\n%s", b.cmd.Path, err, strings.TrimSpace(b.stderr.String()))
	}
	if err := json.Unmarshal([]byte(line), &b.figures); err != nil {
		return fmt.Errorf("%s is not a build of bench: %w", b.cmd.Path, err)
	}
	return nil
}

// stop ends a build that has not ended by itself.
func (b *build) stop() {
	if !b.ended {
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait()
	}
}

// takeTurns runs two builds with the same arguments, and returns the figures of each.
func takeTurns(first, second string, args []string) (ofFirst, ofSecond []figure, err error) {
	a, err := startBuild(first, args)
	if err != nil {
		return nil, nil, err
	}
	defer a.stop()
	b, err := startBuild(second, args)
	if err != nil {
		return nil, nil, err
	}
	defer b.stop()
	for err == nil && (!a.ended || !b.ended) {
		err = errors.Join(a.takeTurn(), b.takeTurn())
	}
	return a.figures, b.figures, err
}
