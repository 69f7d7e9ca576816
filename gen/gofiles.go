package main

import (
	"fmt"
	"go/format"
	"strings"

	"github.com/broadside/broadside/gen/drivers"
)

const (
	doc = `// Package asm holds the generated AVX2 and NEON kernels. It is not for import: its functions take
// internal types, check nothing, and may change in any release. Package fallback defines what they do.
package asm
`
	imports = `
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)
`
	withAssembly = "(amd64 || arm64) && !purego"
	signature    = "\n// %s %s.\nfunc %[1]s[T broadside.Float, V broadside.Vec[T]](%[3]s) {\n"
)

// goFiles returns the Go side of package asm: a function per driver, which picks its kernel.
func goFiles() (map[string]string, error) {
	var present, absent strings.Builder
	present.WriteString("//go:build " + withAssembly + "\n\npackage asm\n\nimport (\n\"unsafe\"\n" + imports)
	absent.WriteString("//go:build !(" + withAssembly + ")\n\npackage asm\n\nimport (" + imports)
	for _, d := range drivers.Drivers {
		fmt.Fprintf(&absent, signature+"panic(\"asm: this build has no assembly\")\n}\n", d.Name, d.Doc, d.Params)
		fmt.Fprintf(&present, signature, d.Name, d.Doc, d.Params)
		writeChoice(&present, d)
	}
	files := map[string]string{"doc.go": doc, "asm.go": present.String(), "noasm.go": absent.String()}
	for name, text := range files {
		formatted, err := format.Source([]byte(text))
		if err != nil {
			return files, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = string(formatted)
	}
	return files, nil
}

// writeChoice writes the body of d's function, and declares its kernels. The compiler folds the
// outer switch. A table of functions would defeat go:noescape.
func writeChoice(w *strings.Builder, d drivers.Driver) {
	var declarations strings.Builder
	pointers := strings.ReplaceAll(d.Args, ", ", "), unsafe.Pointer(")
	fmt.Fprintf(w, "state, data, with := unsafe.Pointer(%s)\nvar v V\nswitch unsafe.Sizeof(v) {\n", pointers)
	for _, v := range drivers.Variants {
		fmt.Fprintf(w, "case %d * %d:\n", v.Dims, v.FloatSize)
		if d.Kind != "" {
			fmt.Fprintf(w, "switch %s {\n", d.Kind)
		}
		for _, k := range d.Kernels(v) {
			if d.Kind != "" {
				fmt.Fprintf(w, "case query.%s:\n", k.Kind)
			}
			fmt.Fprintf(w, "%s(state, data, with)\n", k.Name)
			fmt.Fprintf(&declarations, "\n//go:noescape\nfunc %s(state, data, with unsafe.Pointer)\n", k.Name)
		}
		if d.Kind != "" {
			w.WriteString("}\n")
		}
	}
	w.WriteString("}\n}\n" + declarations.String())
}
