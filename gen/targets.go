package main

import (
	"strings"

	"github.com/broadside/broadside/gen/avx2"
	"github.com/broadside/broadside/gen/neon"
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/gen/wasm"
)

// target is a back end in assembly. A GOARCH has at most one.
type target struct {
	name    string // the suffix of its symbols, and its constant in package dispatch
	arch    string // its GOARCH
	build   string // a further build constraint, if it has one
	detect  string // a func() bool of package dispatch, if some CPUs of arch cannot run it
	machine func() vm.Machine
}

// targets are numbered by their order, and package kernels exports the numbers. Add rows at the end.
var targets = []target{
	{name: "AVX2", arch: "amd64", detect: "hasAVX2", machine: avx2.New},
	// Go itself needs NEON, and cpuid cannot see it on Windows, iOS or most BSDs.
	{name: "NEON", arch: "arm64", machine: neon.New},
	// A module cannot detect SIMD: a host without it refuses the whole module, and needs the tag purego.
	{name: "SIMD128", arch: "wasm", build: "go1.27", machine: wasm.New},
}

// wantsAssembly is the build constraint that every target has.
const wantsAssembly = "!purego && !noasm"

// platform returns the build constraint under which t exists.
func (t target) platform() string {
	if t.build == "" {
		return t.arch
	}
	return t.arch + " && (" + t.build + ")"
}

// constraint returns the build constraint of t's files.
func (t target) constraint() string { return t.platform() + " && " + wantsAssembly }

// anyTarget returns the build constraint under which there is assembly.
func anyTarget() string {
	var platforms []string
	for _, t := range targets {
		platforms = append(platforms, t.platform())
	}
	return "(" + strings.Join(platforms, " || ") + ") && " + wantsAssembly
}
