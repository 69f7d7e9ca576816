package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// space is a dimension and a width. The size of its vector tells it from the others.
type space struct{ suffix, float, vec, size string }

var spaces = []space{
	{"2F32", "float32", "[2]float32", "2 * 4"},
	{"3F32", "float32", "[3]float32", "3 * 4"},
	{"2F64", "float64", "[2]float64", "2 * 8"},
	{"3F64", "float64", "[3]float64", "3 * 8"},
}

var (
	floatParam = regexp.MustCompile(`\bT\b`)
	vecParam   = regexp.MustCompile(`\bV\b`)
)

// fill replaces T and V in some code.
func (s space) fill(code string) string {
	return vecParam.ReplaceAllString(floatParam.ReplaceAllString(code, s.float), s.vec)
}

// way is how a value gets through an entry point, whose signature may name no generic type: its
// callers would compile that type for all four spaces.
type way int

const (
	// asIs is for a type that is the same in every space and in both packages.
	asIs way = iota
	// byAddress is for any other type. A result is written to an address that the caller gives.
	byAddress
	// inPlace is for a result that the engine writes at that address itself, which spares a copy.
	// There it is the last parameter: a pointer to a zero value, whose name ends in Out.
	inPlace
	// bySlice is byAddress for a slice. But as a result it is an engine.Slice, since to store it
	// through a pointer would move the caller's buffer to the heap.
	bySlice
	// byReference is for a parameter that is a pointer to a V, or to a type of the root package.
	// Users pass a value, and the engine gets its address, so that it is copied only once.
	byReference
	// byHandle is for a pointer to a type that has a face.
	byHandle
	// bySource is for a parameter of type Source. Users pass a Searcher.
	bySource
)

// value is a receiver, parameter or result.
type value struct {
	name     string // a result may have none
	typ      string // as the engine spells it, with []E for ...E
	variadic bool
	way      way
	face     face // if it goes by handle
}

func (a *api) newValue(name string, expr ast.Expr) value {
	v := value{name: name, typ: types.ExprString(expr)}
	if element, ok := strings.CutPrefix(v.typ, "..."); ok {
		v.typ = "[]" + element
		v.variadic = true
	}
	faceAt := slices.IndexFunc(a.faces, func(f face) bool { return v.typ == "*"+f.engine+"[T, V]" })
	switch {
	case faceAt >= 0:
		v.way = byHandle
		v.face = a.faces[faceAt]
	case v.typ == "Source":
		v.way = bySource
	case !a.differs(expr):
		v.way = asIs
	case v.typ == "*V" || strings.HasPrefix(v.typ, "*broadside."):
		v.way = byReference
	case strings.HasPrefix(v.typ, "[]"):
		v.way = bySlice
	default:
		v.way = byAddress
	}
	return v
}

// differs reports whether a type depends on the space, or on the package that it is written in.
func (a *api) differs(typ ast.Expr) bool {
	for node := range ast.Preorder(typ) {
		word, ok := node.(*ast.Ident)
		if !ok {
			continue
		}
		isTwin := slices.ContainsFunc(a.twins, func(twin *ast.TypeSpec) bool { return twin.Name.Name == word.Name })
		if isTwin || word.Name == "T" || word.Name == "V" {
			return true
		}
	}
	return false
}

// publicType returns the type as trees spells it.
func (v value) publicType() string {
	switch {
	case v.variadic:
		return "..." + strings.TrimPrefix(v.typ, "[]")
	case v.way == byReference:
		return strings.TrimPrefix(v.typ, "*")
	case v.way == byHandle:
		return "*" + v.face.public + "[T, V]"
	case v.way == bySource:
		return "Searcher[T, V]"
	}
	return v.typ
}
