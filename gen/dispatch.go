package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/broadside/broadside/gen/drivers"
)

const meshDispatchDoc = `// Package dispatch sends each call of a mesh's kernel to the assembly or to the fallback.
package dispatch
`

// addDispatch records the generated part of package dispatch.
func (f files) addDispatch() error {
	errs := []error{
		f.addGo(dispatchFolder+"backends.go", "", backends()),
		f.addGo(dispatchFolder+"kernels.go", anyTarget(), branches("", "simd.Load()")),
		f.addGo(dispatchFolder+"kernels_other.go", "!("+anyTarget()+")", "\nfunc best() Backend { return Scalar }\n"+scalarOnly("")),
		f.addGo(meshDispatchFolder+"kernels.go", anyTarget(), branches(drivers.MeshHome, "dispatch.Active() != dispatch.Scalar")),
		f.addGo(meshDispatchFolder+"kernels_other.go", "!("+anyTarget()+")", scalarOnly(drivers.MeshHome)),
		f.add(meshDispatchFolder+"doc.go", "", meshDispatchDoc),
	}
	for _, t := range targets {
		errs = append(errs, f.addGo(dispatchFolder+"best_"+t.arch+".go", t.constraint(), best(t)))
	}
	return errors.Join(errs...)
}

// backends returns the constants of the back ends, and their names.
func backends() string {
	constants := "Scalar Backend = iota\n"
	names := "Scalar: \"scalar\",\n"
	for _, t := range targets {
		constants += t.name + "\n"
		names += fmt.Sprintf("%s: %q,\n", t.name, strings.ToLower(t.name))
	}
	return "// The back ends.\nconst (\n" + constants + ")\n\nvar names = [...]string{\n" + names + "}\n"
}

// best returns the function that finds the fastest back end, in a build for t.
func best(t target) string {
	if t.detect == "" {
		return fmt.Sprintf("func best() Backend { return %s }\n", t.name)
	}
	return fmt.Sprintf("func best() Backend {\nif %s() {\nreturn %s\n}\nreturn Scalar\n}\n", t.detect, t.name)
}

// driversIn returns the drivers that have a home.
func driversIn(home string) []drivers.Driver {
	return slices.DeleteFunc(slices.Clone(drivers.Drivers), func(d drivers.Driver) bool { return d.Home != home })
}

// branches returns a function for each driver of a home, in a build with assembly. That runs if a condition holds.
func branches(home, condition string) string {
	code := "\n// These branch rather than call through a value, which would move their arguments to the heap.\n"
	for _, d := range driversIn(home) {
		code += fmt.Sprintf("\n// %s runs [fallback.%[1]s] or its twin in assembly.\n%s {\n", d.Name, signature(d))
		code += fmt.Sprintf("if %s {\nasm.%s\n} else {\nfallback.%[2]s\n}\n}\n", condition, call(d))
	}
	return code
}

// scalarOnly returns what branches does, in a build without assembly.
func scalarOnly(home string) (code string) {
	for _, d := range driversIn(home) {
		code += fmt.Sprintf("\n// %s runs [fallback.%[1]s].\n%s {\nfallback.%s\n}\n", d.Name, signature(d), call(d))
	}
	return code
}

// call returns a call of d's function that passes its parameters on.
func call(d drivers.Driver) string {
	var args []string
	for _, p := range d.Params {
		args = append(args, p.Name)
	}
	return d.Name + "(" + strings.Join(args, ", ") + ")"
}
