package main

import (
	"fmt"
	"strings"
)

// opener writes the function that returns the engine behind a handle.
func (f *file) opener(of face) {
	f.line(`
func open%[1]s[T broadside.Float, V broadside.Vec[T]](h *Handle) *%[1]s[T, V] {
	if h.load() == nil {
		h.fill(unsafe.Pointer(zero%[1]s[T, V]()))
	}
	return (*%[1]s[T, V])(h.load())
}`, of.engine)
}

// zeros writes what a face needs to use the entry points of its base.
func (f *file) zeros(of face, base string) {
	f.line(`
// This compiles only if the base comes first.
var _ [0]byte = [unsafe.Offsetof(%s[float32, [2]float32]{}.%s)]byte{}`, of.engine, base)
	for _, s := range spaces {
		f.line("\n//go:noinline\nfunc %s() unsafe.Pointer {", of.zero(s))
		f.line("return unsafe.Pointer(zero%s%s())\n}", of.engine, s.fill("[T, V]"))
	}
}

// entry is the parts of an entry point, with T and V still in them.
type entry struct {
	params, results []string // its signature
	before          []string // statements
	args            []string // to the engine
	got             []string // the variables for the engine's results
	after           []string // statements
	returned        []string
}

// entries writes the entry points of a call.
func (f *file) entries(c call) {
	var e entry
	callee := c.name + "[T, V]"
	if c.receiver != nil {
		callee = e.receive(c) + "." + c.name
	}
	for _, v := range c.params {
		e.take(v, c.receiver)
	}
	for i, v := range c.results {
		e.give(v, fmt.Sprint("r", i))
	}
	statement := fmt.Sprintf("%s(%s)", callee, list(e.args))
	if len(e.got) > 0 {
		statement = list(e.got) + " := " + statement
	}
	body := append(append(e.before, statement), e.after...)
	if len(e.returned) > 0 {
		body = append(body, "return "+list(e.returned))
	}
	for _, s := range spaces {
		f.line("\n//go:noinline\nfunc %s(%s) (%s) {", c.entry(s), list(e.params), list(e.results))
		f.line("%s\n}", s.fill(strings.Join(body, "\n")))
	}
}

// receive adds the receiver, and returns its engine. It spells the usual case out, since the opener
// is too long to inline.
func (e *entry) receive(c call) string {
	v := c.receiver
	e.params = append(e.params, v.name+" *Handle")
	opened := fmt.Sprintf("open%s[T, V](%s)", c.owner, v.name)
	if c.shared() {
		e.params = append(e.params, "zero func() unsafe.Pointer")
		opened = fmt.Sprintf("(*%s[T, V])(%s.open(zero))", c.owner, v.name)
	}
	e.before = append(e.before, fmt.Sprintf(`engine := (*%[1]s[T, V])(%[2]s.load())
if engine == nil {
engine = %[3]s
}`, c.owner, v.name, opened))
	return "engine"
}

// take adds a parameter.
func (e *entry) take(v value, receiver *value) {
	typ, arg := v.typ, v.name
	switch v.way {
	case byAddress, bySlice:
		typ, arg = "unsafe.Pointer", fmt.Sprintf("*(*%s)(%s)", v.typ, v.name)
	case byReference:
		typ, arg = "unsafe.Pointer", fmt.Sprintf("(%s)(%s)", v.typ, v.name)
	case byHandle:
		typ, arg = "*Handle", fmt.Sprintf("open%s[T, V](%s)", v.face.engine, v.name)
		if receiver != nil && v.name == "src" {
			e.before = append(e.before, receiver.name+".mustBeSource(src)")
		}
	}
	if v.variadic {
		arg += "..."
	}
	e.params = append(e.params, v.name+" "+typ)
	e.args = append(e.args, arg)
}

// give adds a result, which the given variable receives from the engine.
func (e *entry) give(v value, variable string) {
	if v.way == inPlace {
		e.params = append(e.params, variable+"At unsafe.Pointer")
		e.args = append(e.args, fmt.Sprintf("(*%s)(%sAt)", v.typ, variable))
		return
	}
	e.got = append(e.got, variable)
	typ, returned := v.typ, variable
	switch v.way {
	case byAddress:
		e.params = append(e.params, variable+"At unsafe.Pointer")
		e.after = append(e.after, fmt.Sprintf("*(*%s)(%sAt) = %[2]s", v.typ, variable))
		return
	case bySlice:
		typ, returned = "Slice", fmt.Sprintf("*(*Slice)(unsafe.Pointer(&%s))", variable)
	case byHandle:
		typ, returned = "*Handle", fmt.Sprintf("handleOf(unsafe.Pointer(%s))", variable)
	}
	e.results = append(e.results, typ)
	e.returned = append(e.returned, returned)
}

func list(items []string) string { return strings.Join(items, ", ") }
