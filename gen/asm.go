package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/broadside/broadside/gen/drivers"
)

const asmDoc = `// Package asm holds the generated kernels. It is not for import: its functions take internal types,
// check nothing, and may change in any release. Package fallback defines what they do.
package asm
`

// addAsm records package asm: for each driver and target, the kernels and the Go that calls them.
func (f files) addAsm() error {
	for _, d := range drivers.Drivers {
		for _, t := range targets {
			stem := d.Home + asmFolder + d.Stem() + "_" + t.arch
			m := t.machine()
			d.Emit(m, t.name)
			source, err := m.Source()
			if err != nil {
				return fmt.Errorf("%s.s: %w", stem, err)
			}
			if err := f.add(stem+".s", t.constraint(), source); err != nil {
				return err
			}
			if err := f.addGo(stem+".go", t.constraint(), chooser(d, t)+prototypes(d, t)); err != nil {
				return err
			}
		}
	}
	return errors.Join(f.add(asmFolder+"doc.go", "", asmDoc), f.add(drivers.MeshHome+asmFolder+"doc.go", "", asmDoc))
}

// chooser returns the function that picks one of d's kernels. The compiler folds the switch on the
// space. A table of functions would defeat go:noescape.
func chooser(d drivers.Driver, t target) string {
	var pointers []string
	for _, p := range d.Pointers() {
		pointers = append(pointers, "unsafe.Pointer("+p.Address()+")")
	}
	var w strings.Builder
	fmt.Fprintf(&w, "\n// %s %s.\n%s {\n", d.Name, d.Doc, signature(d))
	fmt.Fprintf(&w, "p0, p1, p2 := %s\n", strings.Join(pointers, ", "))
	w.WriteString("var v V\nswitch unsafe.Sizeof(v) {\n")
	for _, space := range drivers.Spaces {
		fmt.Fprintf(&w, "case %d * %d:\n", space.Dims, space.FloatSize)
		kernels := d.Kernels(space, t.name)
		if d.Switch == "" {
			fmt.Fprintf(&w, "%s(p0, p1, p2)\n", kernels[0].Name)
			continue
		}
		fmt.Fprintf(&w, "switch %s {\n", d.Switch)
		home := map[string]string{"": "query", drivers.MeshHome: "abi"}[d.Home]
		for _, k := range kernels {
			fmt.Fprintf(&w, "case %s.%s:\n%s(p0, p1, p2)\n", home, k.Case(), k.Name)
		}
		w.WriteString("}\n")
	}
	w.WriteString("}\n}\n")
	return w.String()
}

// prototypes returns the Go declarations of d's kernels.
func prototypes(d drivers.Driver, t target) string {
	var w strings.Builder
	for _, space := range drivers.Spaces {
		for _, k := range d.Kernels(space, t.name) {
			fmt.Fprintf(&w, "\n//go:noescape\nfunc %s(%s unsafe.Pointer)\n", k.Name, strings.Join(k.Args[:], ", "))
		}
	}
	return w.String()
}
