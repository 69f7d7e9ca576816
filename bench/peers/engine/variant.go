package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/broadside/broadside/bench/peers/engine/record"
)

const (
	box2dModule = "github.com/ByteArena/box2d"
	peersModule = "github.com/broadside/broadside/bench/peers"
)

// variant is the engine with at most one file replaced.
type variant struct {
	name string
	file string // from the folder of peersModule
}

var (
	stock        = variant{name: "Stock"}
	plainStack   = variant{"Stock, stack not allocating", "engine/testdata/CommonB2GrowableStack.go"}
	ourBroadside = variant{"Broadside", "../../examples/_box2d/CollisionB2BroadPhase.go"}
)

// player is the path of the play command, built on one variant.
type player string

// build copies the engine into an empty folder, replaces the file, and builds a player there.
func (v variant) build(folder string) (player, error) {
	listed, err := output(exec.Command("go", "list", "-f", "{{.Module.Dir}}", box2dModule, peersModule))
	if err != nil {
		return "", err
	}
	source, peers, _ := strings.Cut(strings.TrimSpace(string(listed)), "\n")
	if err := os.CopyFS(folder, os.DirFS(source)); err != nil {
		return "", err
	}
	files := map[string][]byte{
		"go.mod":  fmt.Appendf(nil, "module %s\ngo 1.24.0\n", box2dModule),
		"go.work": fmt.Appendf(nil, "go 1.24.0\nuse .\nuse %q\n", peers),
	}
	if v.file != "" {
		if files[filepath.Base(v.file)], err = os.ReadFile(filepath.Join(peers, v.file)); err != nil {
			return "", err
		}
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o644); err != nil {
			return "", err
		}
	}
	path := filepath.Join(folder, "play.exe")
	compile := exec.Command("go", "build", "-buildvcs=false", "-o", path, peersModule+"/engine/play")
	compile.Env = append(os.Environ(), "GOWORK="+filepath.Join(folder, "go.work"))
	_, err = output(compile)
	return player(path), err
}

func (p player) play(world string, size int) ([]record.Step, error) {
	lines, err := output(exec.Command(string(p), "-world", world, "-size", strconv.Itoa(size)))
	if err != nil {
		return nil, err
	}
	steps := make([]record.Step, record.Steps)
	decoder := json.NewDecoder(bytes.NewReader(lines))
	for i := range steps {
		if err := decoder.Decode(&steps[i]); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &complaint)
	}
	return out, nil
}

// compare names the first step in which two runs differ.
func compare(want, got []record.Step) error {
	for i := range want {
		if got[i].State != want[i].State {
			return fmt.Errorf("step %d is %+v, but in stock %+v", i, got[i].State, want[i].State)
		}
	}
	return nil
}
