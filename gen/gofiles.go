package main

import (
	"fmt"
	"go/format"
	"path"
	"regexp"
	"strings"

	"github.com/broadside/broadside/gen/drivers"
)

const module = "github.com/broadside/broadside"

// importable is the packages that generated Go may use.
var importable = []string{
	"unsafe", module, module + "/asm", module + "/fallback",
	module + "/internal/abi", module + "/internal/block", module + "/internal/columns", module + "/internal/query",
}

// meshImportable is the same for the kernels of meshes.
var meshImportable = []string{
	"unsafe", module, module + "/internal/dispatch",
	module + "/internal/meshes/abi", module + "/internal/meshes/asm", module + "/internal/meshes/fallback",
}

// addGo records a Go file, given its declarations.
func (f files) addGo(name, build, declarations string) error {
	packages := importable
	if strings.HasPrefix(name, drivers.MeshHome) {
		packages = meshImportable
	}
	source := "package " + path.Base(path.Dir(name)) + "\n\n" + imports(declarations, packages) + declarations
	formatted, err := format.Source([]byte(source))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return f.add(name, build, string(formatted))
}

var comments = regexp.MustCompile(`//.*`)

// imports returns the import declaration that some code needs.
func imports(code string, packages []string) string {
	code = comments.ReplaceAllString(code, "")
	var lines string
	for _, pkg := range packages {
		if !strings.Contains(code, path.Base(pkg)+".") {
			continue
		}
		lines += fmt.Sprintf("%q\n", pkg)
		if !strings.HasPrefix(pkg, module) {
			lines += "\n" // the standard library is a group of its own
		}
	}
	if lines == "" {
		return ""
	}
	return "import (\n" + lines + ")\n"
}

// signature returns the head of d's function, which is the same in asm, fallback and dispatch.
func signature(d drivers.Driver) string {
	var params []string
	for _, p := range d.Params {
		params = append(params, p.Name+" "+p.Type)
	}
	return fmt.Sprintf("func %s[T broadside.Float, V broadside.Vec[T]](%s)", d.Name, strings.Join(params, ", "))
}
