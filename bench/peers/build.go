package main

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
	"github.com/broadside/broadside/bench/internal/work"
)

//go:embed harness
var harness embed.FS

// space is the dimension and width that a C++ peer is compiled for.
type space struct {
	dims   int
	double bool
}

// nativePeer is a C++ library, with its program in the harness folder.
type nativePeer struct {
	name    string
	verbs   []work.Verb // besides frames, which all have
	reloads bool        // see library
	flags   func(*builder, space) ([]string, error)
}

var nativePeers = []nativePeer{
	{
		name: "Embree", flags: (*builder).embreeFlags,
		verbs: []work.Verb{work.Box, work.Sphere, work.Ray, work.Nearest, work.Pairs, work.Load},
	},
	{
		name: "Boost", flags: func(*builder, space) ([]string, error) { return nil, nil }, reloads: true,
		verbs: []work.Verb{work.Box, work.Sphere, work.Ray, work.Nearest, work.Pairs, work.Load, work.Insert},
	},
	{
		name: "Bullet", flags: (*builder).bulletFlags,
		verbs: []work.Verb{work.Box, work.Sphere, work.Ray, work.Pairs, work.Load, work.Insert},
	},
}

type builder struct {
	peers    []nativePeer
	embree   string
	progress io.Writer
	failures map[string]error // by program, so that each is tried once
}

func (b *builder) embreeFlags(space) ([]string, error) {
	if b.embree == "" {
		return []string{"-lembree4"}, nil
	}
	root, err := filepath.Abs(b.embree)
	lib := filepath.Join(root, "lib")
	return []string{"-I" + filepath.Join(root, "include"), "-L" + lib, "-Wl,-rpath," + lib, "-lembree4"}, err
}

func (*builder) bulletFlags(s space) ([]string, error) {
	name := "bullet"
	if s.double {
		name = "bullet-float64"
	}
	out, err := output(exec.Command("pkg-config", "--cflags", "--libs", name))
	return strings.Fields(out), err
}

// output runs a tool. If it fails, the error has the line that says why.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		lines := strings.Split(string(out), "\n")
		why := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") }))
		return "", fmt.Errorf("%s: %s", cmd.Args[0], cmp.Or(lines[why], err.Error()))
	}
	return string(out), nil
}

// build returns the path of a peer's program, and compiles it unless it is in the cache.
func (b *builder) build(peer nativePeer, s space) (string, error) {
	libraries, err := peer.flags(b, s)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	source := strings.ToLower(peer.name) + ".cpp"
	command := slices.Concat(compiler(s), []string{source}, libraries)
	key := sha256.New()
	fmt.Fprintln(key, command, measure.CPU(), measure.Features())
	for _, name := range []string{source, "harness.hpp"} {
		text, err := harness.ReadFile("harness/" + name)
		if err != nil {
			return "", err
		}
		key.Write(text)
	}
	program := filepath.Join(cache, "broadside-peers", fmt.Sprintf("%s-%x.exe", peer.name, key.Sum(nil)[:8]))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	if b.failures == nil {
		b.failures = map[string]error{}
	}
	if b.failures[program] == nil {
		fmt.Fprintln(b.progress, strings.Join(command, " "))
		b.failures[program] = compile(command, program)
	}
	return program, b.failures[program]
}

// compiler leaves products unfused, so that the exact tests round as Broadside's do.
func compiler(s space) []string {
	width := "float"
	if s.double {
		width = "double"
	}
	target := "-march=native"
	if runtime.GOARCH == "arm64" {
		target = "-mcpu=native"
	}
	return append(strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++")),
		"-std=c++17", "-O3", target, "-ffp-contract=off", "-DNDEBUG",
		"-DREAL="+width, fmt.Sprint("-DDIMS=", s.dims), fmt.Sprint("-DNEIGHBOURS=", work.Neighbours))
}

// compile works in a folder of its own, so that a program in the cache is always complete.
func compile(command []string, program string) error {
	if err := os.MkdirAll(filepath.Dir(program), 0o755); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(filepath.Dir(program), "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, harness); err != nil {
		return err
	}
	built := filepath.Join(folder, "peer.exe")
	cmd := exec.Command(command[0], slices.Concat(command[1:], []string{"-o", built})...)
	cmd.Dir = filepath.Join(folder, "harness")
	if _, err := output(cmd); err != nil {
		return err
	}
	return os.Rename(built, program)
}
