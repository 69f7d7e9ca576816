package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/broadside/broadside/gen/drivers"
)

// addDispatch records the generated part of package dispatch.
func (f files) addDispatch() error {
	errs := []error{
		f.addGo(dispatchFolder+"backends.go", "", backends()),
		f.addGo(dispatchFolder+"kernels.go", anyTarget(), branches()),
		f.addGo(dispatchFolder+"kernels_other.go", "!("+anyTarget()+")", scalarOnly()),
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

// branches returns a function for each driver, in a build with assembly.
func branches() string {
	code := "\n// These branch rather than call through a value, which would move their arguments to the heap.\n"
	for _, d := range drivers.Drivers {
		code += fmt.Sprintf("\n// %s runs [fallback.%[1]s] or its twin in assembly.\n%s {\n", d.Name, signature(d))
		code += fmt.Sprintf("if simd.Load() {\nasm.%s\n} else {\nfallback.%[1]s\n}\n}\n", call(d))
	}
	return code
}

// scalarOnly returns what best and branches do, in a build without assembly.
func scalarOnly() string {
	code := "\nfunc best() Backend { return Scalar }\n"
	for _, d := range drivers.Drivers {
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
