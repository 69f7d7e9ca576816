// Package drivers describes every kernel once, for all back ends and spaces.
// A kernel is a driver (one file each), with a predicate (predicates.go) inside if it serves queries.
// The file of the same name in package fallback says in plain Go what a driver must do, and the one in
// internal/abi has its state.
package drivers

import (
	"fmt"
	"strings"

	"github.com/broadside/broadside/gen/vm"
)

// Drivers lists them all.
var Drivers = []Driver{
	scanDriver,
	walkDriver,
	batchDriver,
	nearestDriver,
	orderedDriver,
	castDriver,
	castBatchDriver,
	crossDriver,
	pruneDriver,
	escapeDriver,
	checkDriver,
	gaugeDriver,
	gatherDriver,
	refitDriver,
	placeDriver,
	splitDriver,
	locateDriver,
	measureDriver,
	siftDriver,
	rankDriver,
	divideDriver,
	encodeDriver,
	bisectDriver,
	fillDriver,
	extentDriver,
	binDriver,
	chopDriver,
	collectDriver,
	pairUpDriver,
	seekDriver,
	seekBatchDriver,
}

// Driver is the loop of a kernel.
type Driver struct {
	Name   string
	Doc    string  // a sentence without its subject and its full stop
	Params []Param // of its Go function; the kernels get the pointers and slices, which must be three
	Switch string  // if it has a kernel for each predicate, the Go expression of the query.Shape
	// Home is the folder, from the module root, of its packages asm and fallback: "" or MeshHome.
	Home  string
	cases []predicate // if they are not the predicates, but the abi.Searches of meshes
	emit  func(k *emitter)
}

// MeshHome keeps the kernels of meshes apart, so that a program without meshes compiles none of them.
const MeshHome = "internal/meshes/"

// Param is a parameter of a generic Go function over T and V.
type Param struct{ Name, Type string }

const slabType = "[]block.Block[T, V]"

// The parameters that several drivers have.
var (
	blocksParam = Param{"blocks", slabType}
	queryParam  = Param{"q", "*query.Params[T, V]"}
	itemsParam  = Param{"items", "[]broadside.Item[T, V]"}
	boxParam    = Param{"box", "*broadside.Box[T, V]"}
)

// Address returns the Go expression of the pointer that a kernel gets for p, or "" if it gets none.
// A slice must not be empty.
func (p Param) Address() string {
	switch {
	case strings.HasPrefix(p.Type, "*"):
		return p.Name
	case strings.HasPrefix(p.Type, "[]"):
		return "&" + p.Name + "[0]"
	}
	return ""
}

// Stem returns the name of d's files, without a suffix.
func (d Driver) Stem() string { return strings.ToLower(d.Name) }

// Pointers returns the parameters that reach the kernels.
func (d Driver) Pointers() [3]Param {
	var pointers []Param
	for _, p := range d.Params {
		if p.Address() != "" {
			pointers = append(pointers, p)
		}
	}
	if len(pointers) != 3 {
		panic(fmt.Sprintf("%s has %d pointers and slices, and a kernel takes 3", d.Name, len(pointers)))
	}
	return [3]Param(pointers)
}

// Kernel is one assembly function.
type Kernel struct {
	vm.Kernel
	predicate predicate
}

// Case returns the name of the query.Shape that k serves, if it has a predicate.
func (k Kernel) Case() string { return k.predicate.name }

// Kernels lists d's kernels for a space, with names such as walkBox2F32 and then the suffix.
func (d Driver) Kernels(s Space, suffix string) (all []Kernel) {
	if d.Switch == "" {
		return []Kernel{d.kernel(predicate{}, s, suffix)}
	}
	cases := d.cases
	if cases == nil {
		cases = predicates
	}
	for _, p := range cases {
		all = append(all, d.kernel(p, s, suffix))
	}
	return all
}

func (d Driver) kernel(p predicate, s Space, suffix string) Kernel {
	k := Kernel{predicate: p}
	unexported := strings.ToLower(d.Name[:1]) + d.Name[1:]
	k.Name = fmt.Sprintf("%s%s%dF%d%s", unexported, p.name, s.Dims, 8*s.FloatSize, suffix)
	k.Doc = d.Doc
	k.FloatSize = s.FloatSize
	for i, param := range d.Pointers() {
		k.Args[i] = param.Name
	}
	return k
}

// Emit writes all of d's kernels to m.
func (d Driver) Emit(m vm.Machine, suffix string) {
	for _, s := range Spaces {
		for _, k := range d.Kernels(s, suffix) {
			regs := m.Begin(k.Kernel)
			args := map[string]vm.Reg{}
			for i, name := range k.Args {
				args[name] = regs[i]
			}
			d.emit(&emitter{Machine: m, Space: s, predicate: k.predicate, args: args})
			m.End()
		}
	}
}
