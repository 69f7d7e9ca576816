package broadside_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The module also requires what its tests and programs use. None of that may reach a user's build.
func TestLibraryNeedsOnlyCPUID(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the go command")
	}
	allowed := []string{
		module,
		"github.com/klauspost/cpuid/v2",
		"golang.org/x/sys", // cpuid's own, on arm64
	}
	for _, arch := range []string{"amd64", "arm64", "riscv64"} {
		t.Setenv("GOARCH", arch)
		t.Setenv("GOOS", "linux")
		out, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}",
			".", "./trees", "./kernels", "./soa", "./mesh").Output()
		require.NoError(t, err)
		modules := strings.Fields(string(out))
		require.Contains(t, modules, module)
		require.Empty(t, slices.DeleteFunc(modules, func(m string) bool { return slices.Contains(allowed, m) }), arch)
	}
}
