package main

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

const typeParams = "[T broadside.Float, V broadside.Vec[T]]"

// source writes the method that lets a face be the argument of another. It accepts a nil receiver.
func (f *file) source(of face) {
	f.line(`
func (s *%s[T, V]) source() engine.Source {
	return engine.Source{Handle: (*engine.Handle)(unsafe.Pointer(s))}
}`, of.public)
}

// forward writes the method or function of trees that makes a call.
//
// Each one chooses its entry point itself. A shared generic helper would cost a call, and be one more
// function for every user's package to compile.
func (f *file) forward(c call) {
	f.line("")
	if c.receiver != nil {
		for _, text := range strings.Split(strings.TrimSpace(c.doc), "\n") {
			f.line("// %s", text)
		}
	}
	if c.yields == nil {
		f.line("func %s(%s) (%s) {", c.heading(), declare(c.params), declare(c.results))
		f.callEntry(c)
		f.line("}")
		return
	}
	last := len(c.params) - 1
	seq := [...]string{1: "iter.Seq", 2: "iter.Seq2"}[len(c.yields)]
	f.line("func %s(%s) %s[%s] {", c.heading(), declare(c.params[:last]), seq, list(c.yields))
	f.line("return func(%s) {", declare(c.params[last:]))
	for _, v := range c.params[:last] {
		f.line("%s := %[1]s // to take the address of the captured one could move it to the heap", v.name)
	}
	f.callEntry(c)
	f.line("}\n}")
}

// heading returns what stands between func and the parameters.
func (c call) heading() string {
	if c.receiver == nil {
		return strings.ToLower(c.name[:1]) + c.name[1:] + typeParams
	}
	return fmt.Sprintf("(%s) %s", declare([]value{*c.receiver}), c.name)
}

func declare(values []value) string {
	var fields []string
	for _, v := range values {
		fields = append(fields, v.name+" "+v.publicType())
	}
	return list(fields)
}

// callEntry writes a switch on the space. The compiler keeps one case, so the linker drops unused spaces.
func (f *file) callEntry(c call) {
	var args, got, returned []string
	for _, v := range c.inputs() {
		args = append(args, f.argument(v))
	}
	for i, v := range c.results {
		variable, result := f.result(v, fmt.Sprint("r", i))
		if v.way == byAddress || v.way == inPlace {
			args = append(args, "unsafe.Pointer(&"+variable+")")
		} else {
			got = append(got, variable)
		}
		returned = append(returned, result)
	}
	assignment := ""
	if len(got) > 0 {
		assignment = list(got) + " = "
	}
	f.line("var space V\nswitch unsafe.Sizeof(space) {")
	for _, s := range spaces {
		all := args
		if c.shared() {
			all = slices.Insert(slices.Clone(args), 1, "engine."+c.receiver.face.zero(s))
		}
		f.line("case %s:\n%sengine.%s(%s)", s.size, assignment, c.entry(s), list(all))
	}
	f.line("}")
	if len(returned) > 0 {
		f.line("return %s", list(returned))
	}
}

// argument returns what to pass for a parameter, and writes any statements that this needs.
func (f *file) argument(v value) string {
	switch v.way {
	case asIs:
		return v.name
	case byHandle:
		return "(*engine.Handle)(unsafe.Pointer(" + v.name + "))"
	case bySource:
		f.line("var %sSource engine.Source\nif %[1]s != nil {\n%[1]sSource = %[1]s.source()\n}", v.name)
		return v.name + "Source"
	}
	return "unsafe.Pointer(&" + v.name + ")"
}

// result returns the variable that receives a result, and what to return. It declares the variable
// under the spare name, unless the result's own name will do.
func (f *file) result(v value, spare string) (variable, returned string) {
	switch {
	case v.way == bySlice:
		f.line("var %s engine.Slice", spare)
		return spare, fmt.Sprintf("*(*%s)(unsafe.Pointer(&%s))", v.typ, spare)
	case v.way == byHandle:
		f.line("var %s *engine.Handle", spare)
		return spare, fmt.Sprintf("(%s)(unsafe.Pointer(%s))", v.publicType(), spare)
	case v.name == "":
		f.line("var %s %s", spare, v.typ)
		return spare, spare
	}
	return v.name, v.name
}

// checkTwins writes a conversion for each twin, since the entry points take one for the other.
func (f *file) checkTwins(twins []*ast.TypeSpec) {
	if len(twins) == 0 {
		return
	}
	f.line("\n// This compiles only if each type has the same fields in both packages.\nfunc _%s() {", typeParams)
	for _, twin := range twins {
		typ := twin.Name.Name
		if twin.TypeParams != nil {
			typ += [...]string{1: "[T]", 2: "[T, V]"}[twin.TypeParams.NumFields()]
		}
		f.line("_ = engine.%s(%[1]s{})", typ)
	}
	f.line("}")
}
