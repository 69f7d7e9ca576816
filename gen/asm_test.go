package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside/gen/drivers"
)

// eachListing calls f with every committed file of assembly.
func eachListing(t *testing.T, f func(d drivers.Driver, tg target, source string)) {
	t.Helper()
	for _, d := range drivers.Drivers {
		for _, tg := range targets {
			source, err := os.ReadFile(filepath.Join("..", d.Home, asmFolder, d.Stem()+"_"+tg.arch+".s"))
			require.NoError(t, err)
			f(d, tg, string(source))
		}
	}
}

func TestEveryKernelIsOnEveryTarget(t *testing.T) {
	eachListing(t, func(d drivers.Driver, tg target, source string) {
		symbols := regexp.MustCompile(`TEXT ·\w+`).FindAllString(source, -1)
		for _, space := range drivers.Spaces {
			for _, k := range d.Kernels(space, tg.name) {
				assert.Contains(t, symbols, "TEXT ·"+k.Name)
			}
		}
	})
}

func TestEveryAccessIsNamed(t *testing.T) {
	bare := regexp.MustCompile(`(?m)^\t[^/\n]*\((R\d+|[A-D]X|[SD]I)\)[^/\n]*$`)
	require.Regexp(t, bare, "\tMOVQ 24(AX), SI\n")
	eachListing(t, func(d drivers.Driver, tg target, source string) {
		assert.Empty(t, bare.FindAllString(source, 3), "%s on %s: name the address with vm.Mem.Named", d.Name, tg.name)
	})
}

func TestADriverHasOneStem(t *testing.T) {
	for _, d := range drivers.Drivers {
		abi := cmp.Or(d.Home, "internal/") + "abi"
		for _, folder := range []string{d.Home + "fallback", "gen/drivers", abi} {
			assert.FileExists(t, filepath.Join("..", folder, d.Stem()+".go"))
		}
	}
}

func TestATargetCarriesItsOwnConstraint(t *testing.T) {
	before := targets
	t.Cleanup(func() { targets = before })
	targets = []target{{name: "Old", arch: "amd64"}, {name: "New", arch: "riscv64", build: "go1.27"}}

	out := files{}
	require.NoError(t, out.addDispatch())
	for name, want := range map[string]string{
		"best_riscv64.go":  "//go:build riscv64 && go1.27 && !purego && !noasm\n",
		"kernels.go":       "//go:build (amd64 || (riscv64 && go1.27)) && !purego && !noasm\n",
		"kernels_other.go": "//go:build !((amd64 || (riscv64 && go1.27)) && !purego && !noasm)\n",
		"backends.go":      "Scalar Backend = iota\n\tOld\n\tNew\n",
	} {
		assert.Contains(t, out[dispatchFolder+name], want)
	}
}
