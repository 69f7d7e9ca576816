package drivers

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

// Space is a dimension and a float width, with the structs whose offsets depend on them.
type Space struct {
	Dims, FloatSize                             int
	escape                                      structType
	params, block, box, plane, split, sketch    structType
	measure, sift, rank, divide, encode, bisect structType
	axisPlane, item                             structType
	chop, pairUp                                structType
	extent, bin, bins                           structType
	binOffset                                   float64
	mesh                                        meshTypes
}

// Spaces lists them all.
var Spaces = []Space{
	spaceOf[float32, [2]float32](),
	spaceOf[float32, [3]float32](),
	spaceOf[float64, [2]float64](),
	spaceOf[float64, [3]float64](),
}

func spaceOf[T broadside.Float, V broadside.Vec[T]]() Space {
	return Space{
		Dims:      reflect.TypeFor[V]().Len(),
		FloatSize: int(reflect.TypeFor[T]().Size()),
		params:    structOf[query.Params[T, V]](),
		block:     structOf[block.Block[T, V]](),
		box:       structOf[broadside.Box[T, V]](),
		plane:     structOf[query.Plane[T, V]](),
		split:     structOf[abi.Split[T, V]](),
		escape:    structOf[abi.Escape[T, V]](),
		sketch:    structOf[columns.Sketch[T]](),
		item:      structOf[broadside.Item[T, V]](),
		axisPlane: structOf[abi.Plane[T]](),
		measure:   structOf[abi.Measure[T, V]](),
		sift:      structOf[abi.Sift[T, V]](),
		rank:      structOf[abi.Rank[T, V]](),
		divide:    structOf[abi.Divide[T, V]](),
		encode:    structOf[abi.Encode[T, V]](),
		bisect:    structOf[abi.Bisect[T, V]](),
		chop:      structOf[abi.Chop[T, V]](),
		pairUp:    structOf[abi.PairUp[T, V]](),
		extent:    structOf[abi.Extent[T, V]](),
		bin:       structOf[abi.Bin[T, V]](),
		bins:      structOf[abi.Bins[T]](),
		binOffset: float64(abi.BinOffset[T]()),
		mesh:      meshTypesOf[T, V](),
	}
}

// sliceSize is the bytes in a slice header: a pointer, a length and a capacity.
const sliceSize = 3 * 8

// structType gives the offsets and names of the fields of a struct that Go shares with the kernels.
type structType struct{ reflect.Type }

func structOf[S any]() structType { return structType{reflect.TypeFor[S]()} }

func (t structType) size() int { return int(t.Size()) }

func (t structType) offset(name string) (offset int) {
	field, ok := t.FieldByName(name)
	if !ok {
		panic(fmt.Sprintf("%v has no field %s", t, name))
	}
	for i := range field.Index {
		offset += int(t.FieldByIndex(field.Index[:i+1]).Offset)
	}
	return offset
}

// at returns the fields of the struct that r points to.
func (t structType) at(r vm.Reg) fields { return t.in(r.At(0)) }

// in returns the fields of the struct at an address. They are named after it, or else after the type.
func (t structType) in(start vm.Mem) fields {
	typeName, _, _ := strings.Cut(t.Name(), "[")
	prefix := cmp.Or(start.Name, typeName) + "."
	return func(name string) vm.Mem { return start.Plus(t.offset(name)).Named(prefix + name) }
}

// fields returns the address of a field. That of a slice holds its pointer.
type fields func(name string) vm.Mem

// length returns the address of the length of a slice.
func (f fields) length(name string) vm.Mem {
	slice := f(name)
	return slice.Plus(8).Named("len(" + slice.Name + ")")
}
