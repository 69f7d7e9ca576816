// Package drivers describes every kernel once, for all CPUs, dimensions and widths.
// A kernel is a test (tests.go) inside a driver (one file each).
// Package fallback says in plain Go what each must do.
package drivers

import (
	"fmt"
	"reflect"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

// Variant is a dimension and a float width.
type Variant struct {
	Dims, FloatSize                     int
	params, block, plane, split, sketch layout
}

func variant[T broadside.Float, V broadside.Vec[T]]() Variant {
	return Variant{
		reflect.TypeFor[V]().Len(), int(reflect.TypeFor[T]().Size()),
		layoutOf[query.Params[T, V]](), layoutOf[block.Block[T, V]](), layoutOf[query.Plane[T, V]](), layoutOf[abi.Split[T, V]](),
		layoutOf[columns.Sketch[T]](),
	}
}

// Variants lists them all.
var Variants = []Variant{
	variant[float32, [2]float32](), variant[float32, [3]float32](),
	variant[float64, [2]float64](), variant[float64, [3]float64](),
}

// Driver is a loop. Its kernels take three pointers: their state, their data, and one more.
type Driver struct {
	Name   string
	Doc    string
	Params string // of its Go function
	Args   string // which make the three pointers
	Kind   string // if it has a kernel for each test, the query.Kind to choose by
	emit   func(k *emitter)
}

const (
	slabAndQuery = "blocks []block.Block[T, V], q *query.Params[T, V]"
	slabAndBox   = "blocks []block.Block[T, V], box *broadside.Box[T, V]"
	slabPointers = "&blocks[0], q"
)

// Drivers lists them all.
var Drivers = []Driver{
	{"Scan", "tests columns", "s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]", "s, d, q", "q.Kind", scan},
	{"Walk", "walks a tree for one query", "s *abi.Walk, " + slabAndQuery, "s, " + slabPointers, "q.Kind", singleWalk},
	{
		"Batch", "walks a tree for the members of qs in the queue, which are all of one kind",
		"s *abi.Walk, blocks []block.Block[T, V], kind query.Kind, qs []query.Params[T, V]",
		"s, &blocks[0], &qs[0]", "kind", batchWalk,
	},
	{"Nearest", "finds the nearest items", "s *abi.Nearest, " + slabAndQuery, "s, " + slabPointers, "q.Kind", nearest},
	{"Ordered", "finds the next nearest item", "s *abi.Ordered, " + slabAndQuery, "s, " + slabPointers, "q.Kind", ordered},
	{"Cross", "finds overlapping pairs", "s *abi.Cross, a, b []block.Block[T, V]", "s, &a[0], &b[0]", "", cross},
	{"Refit", "writes bounds", "s *abi.Refit, from, to []block.Block[T, V]", "s, &from[0], &to[0]", "", refit},
	{"Place", "makes way for a box down to a leaf", "s *abi.Place, " + slabAndBox, "s, &blocks[0], box", "", place},
	{"Split", "divides a full block", "s *abi.Split[T, V], " + slabAndBox, "s, &blocks[0], box", "", split},
}

// Kernel is one assembly function.
type Kernel struct {
	Name string
	Kind string // the query.Kind that it serves, if it has a test
	test test
}

// Kernels lists d's kernels for a variant.
func (d Driver) Kernels(v Variant) (all []Kernel) {
	name := func(test string) string {
		return fmt.Sprintf("%c%s%s%dF%d", d.Name[0]-'A'+'a', d.Name[1:], test, v.Dims, 8*v.FloatSize)
	}
	if d.Kind == "" {
		return []Kernel{{Name: name("")}}
	}
	for _, t := range tests {
		all = append(all, Kernel{name(t.kind), t.kind, t})
	}
	return all
}

// Emit writes all of d's kernels to m.
func (d Driver) Emit(m vm.Machine) {
	for _, v := range Variants {
		for _, k := range d.Kernels(v) {
			args := m.Begin(k.Name, v.FloatSize)
			d.emit(&emitter{Machine: m, Variant: v, test: k.test, state: args[0], data: args[1], with: args[2]})
			m.End()
		}
	}
}

// layout gives the offsets of a struct that Go shares with the kernels.
type layout struct{ reflect.Type }

func layoutOf[S any]() layout { return layout{reflect.TypeFor[S]()} }

func (l layout) size() int { return int(l.Size()) }

func (l layout) offset(name string) (offset int) {
	field, ok := l.FieldByName(name)
	if !ok {
		panic(fmt.Sprintf("%v has no field %s", l, name))
	}
	for i := range field.Index {
		offset += int(l.FieldByIndex(field.Index[:i+1]).Offset)
	}
	return offset
}

// at returns the fields of the struct at r. A slice's field is its pointer.
func (l layout) at(r vm.Reg) fields { return func(name string) vm.Mem { return r.At(l.offset(name)) } }

type fields func(name string) vm.Mem

// length is the length of a slice.
func (f fields) length(name string) vm.Mem { return f(name).Plus(8) }
