package drivers

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/meshes/abi"
)

// searchNames are those of the constants of abi.Search.
var searchNames = []string{
	abi.FirstRay: "FirstRay", abi.EachRay: "EachRay", abi.FirstPoint: "FirstPoint", abi.EachPoint: "EachPoint",
	abi.FirstSweep: "FirstSweep", abi.EachBox: "EachBox", abi.EachOverlap: "EachOverlap",
	abi.FirstBall: "FirstBall", abi.FirstCapsule: "FirstCapsule",
}

// searchesUpTo returns the kinds of a driver that serves the searches up to one.
func searchesUpTo(last abi.Search) (kinds []predicate) {
	for _, name := range searchNames[:last+1] {
		kinds = append(kinds, predicate{kind: name})
	}
	return kinds
}

func (k *emitter) search() abi.Search { return abi.Search(slices.Index(searchNames, k.predicate.kind)) }

// meshTypes is the structs of meshes whose offsets depend on the space.
type meshTypes struct {
	walker, capsule, leaf structType
	epsilon, tiny         float64
}

func meshTypesOf[T broadside.Float, V broadside.Vec[T]]() meshTypes {
	return meshTypes{
		walker:  structOf[abi.Walker[T, V]](),
		capsule: structOf[abi.Capsule[T, V]](),
		leaf:    structOf[abi.Leaf[T, V]](),
		epsilon: float64(abi.Epsilon[T]()),
		tiny:    float64(abi.Tiny[T]()),
	}
}

var seekDriver = Driver{
	Name:   "Seek",
	Doc:    "walks a mesh until it is done, stops at a leaf, or has used its fuel",
	Params: []Param{{"search", "abi.Search"}, {"w", "*abi.Walker[T, V]"}, {"slab", "*abi.Word"}, {"c", "*abi.Capsule[T, V]"}},
	Kind:   "search",
	Home:   MeshHome,
	kinds:  searchesUpTo(abi.FirstCapsule),
	emit:   seek,
}

func seek(k *emitter) {
	s := loadSeeker(k, k.arg("w"), k.arg("slab"))
	fuel := k.value(vm.Imm(abi.Fuel))
	k.Store(wordSize, s.state("Lanes"), k.value(vm.Imm(0)))

	k.phase("next", "Open the next node or leaf.")
	k.JumpIf(fuel, vm.Eq, vm.Imm(0), "done")
	k.update(vm.Sub, fuel, vm.Imm(1))
	k.JumpIf(s.next, vm.AnyOf, vm.Imm(abi.IsLeaf), "leaf")
	s.openNode()
	k.Jump("next")

	k.phase("leaf", "Test the faces of a leaf.")
	k.JumpIf(s.next, vm.AnyOf, vm.Imm(abi.IsDone), "done")
	s.openLeaf("stop")
	s.pop()
	k.Jump("next")

	k.Label("stop")
	s.pop()
	k.phase("done", "Record where to resume.")
	s.save()
}

// seeker is a walker whose next ref and top of the stack are in registers.
type seeker struct {
	*emitter
	state     fields
	slab      vm.Reg
	next, top vm.Reg
}

func loadSeeker(k *emitter, walker, slab vm.Reg) seeker {
	state := k.mesh.walker.at(walker)
	return seeker{emitter: k, state: state, slab: slab, next: k.load(wordSize, state("Next")), top: k.load(wordSize, state("Top"))}
}

func (s seeker) save() {
	s.Store(wordSize, s.state("Next"), s.next)
	s.Store(wordSize, s.state("Top"), s.top)
}

func (s seeker) pop() {
	s.update(vm.Sub, s.top, vm.Imm(1))
	s.LoadInto(s.next, wordSize, s.state("Refs").Elem(s.top, wordSize))
}

// opened returns where the next node or leaf lies, given its flags.
func (s seeker) opened(flags abi.Ref) vm.Reg {
	at := s.Indexed(s.slab, s.next, abi.WordSize)
	if flags != 0 {
		s.update(vm.Sub, at, vm.Imm(flags)*abi.WordSize)
	}
	return at
}

// passBoxes applies the search's test to the eight boxes of a node. It returns a mask of words, and their keys.
func (s seeker) passBoxes(node vm.Reg) (pass, keys vm.Row) {
	f := s.newFormula()
	side := func(side, axis int) vm.Mem { return s.faceAt(node.At(0), side, axis) }
	if s.search().Moves() {
		s.Comment("The slab test, on the faces that the move meets first and last.")
		var rows [2][3]vm.Mem
		for i, name := range []string{"Near", "Far"} {
			for axis := range s.Dims {
				rows[i][axis] = s.Base(node.Elem(s.load(1, s.state(name).Nth(axis, 1)), s.FloatSize)).Named("Block." + name + "XYZ"[axis:axis+1])
			}
		}
		side = func(side, axis int) vm.Mem { return rows[side][axis] }
	}
	var masks, dists []*term
	for offset := 0; offset < lanes*s.FloatSize; offset += s.VecSize() {
		mask, dist := s.passBox(f, func(i, axis int) *term { return f.load(side(i, axis).Plus(offset)) })
		masks, dists = append(masks, mask), append(dists, dist)
	}
	if !s.search().First() {
		dists = nil
	}
	results := vm.Row(f.emit(spillRoom{}, append(masks, dists...)...))
	pass = s.narrow(results[:len(masks)])
	if dists != nil {
		keys = s.narrow(results[len(masks):])
	}
	mask := s.Splat(wordSize, s.state("Mask"))
	cats := s.cats(node)
	return s.words(func(p int) vm.Vec { return s.Sharing(pass[p], cats[p], mask) }), keys
}

// openNode goes on to one child that passes, or else to the top of the stack, and pushes the other children.
// It has no branch, and the next ref does not wait for a store.
func (s seeker) openNode() {
	node := s.opened(0)
	pass, keys := s.passBoxes(node)
	var lane, rest, found vm.Reg
	none := vm.Imm(0) // what found is if no child passes
	if keys == nil {
		s.Comment("Take the first child that passes.")
		found = s.bits(pass)
		lane = s.Lowest(found)
		s.update(vm.And, lane, laneBits)
		rest = s.calc(vm.And, found, s.calc(vm.Sub, found, vm.Imm(1)))
	} else {
		s.Comment("Take the nearest child that passes.")
		sorted := s.sortKeys(keys, s.labels(s.isZero(pass)))
		var least vm.Vec
		least, found = s.LeastWord(sorted)
		lane = s.calc(vm.And, found, laneBits)
		rest = s.bits(s.both(vm.BitClear, pass, s.against(vm.WEq, sorted, least)))
		none = 1 << 31
		s.storeRow(s.state("Keys").Elem(s.top, wordSize), s.Pack(rest, keys))
	}
	below := s.load(wordSize, s.state("Refs").Elem(s.top, wordSize).Plus(-wordSize))
	s.LoadInto(s.next, wordSize, s.refAt(node, lane))
	s.storeRow(s.state("Refs").Elem(s.top, wordSize), s.Pack(rest, s.refs(node)))
	s.update(vm.Add, s.top, s.CountLanes(rest))
	empty := vm.Eq
	if none != 0 {
		empty = vm.Ge
		none--
	}
	s.SetIf(s.next, below, found, empty, none)
	s.SetIf(s.top, s.calc(vm.Sub, s.top, vm.Imm(1)), found, empty, none)
}

// openLeaf tests the faces of the next leaf. It keeps the nearest, or jumps to a label to leave them to Go.
func (s seeker) openLeaf(stop string) {
	miss := s.fresh("miss")
	leaf := s.opened(abi.IsLeaf)
	dist := s.measure(leaf, miss)

	s.Comment("Keep the faces that are near enough, pass the mask, and are not skipped.")
	head := s.mesh.leaf.at(leaf)
	cats, faces := s.loadRow(wordSize, head("Cats")), s.loadRow(wordSize, head("Faces"))
	near := s.narrow(s.against(vm.FLe, dist, s.Splat(s.FloatSize, s.state("Best"))))
	mask, skip := s.Splat(wordSize, s.state("Mask")), s.Splat(wordSize, s.state("Skip"))
	kept := s.words(func(p int) vm.Vec {
		return s.Vector(vm.BitClear, s.Sharing(near[p], cats[p], mask), s.Vector(vm.WEq, faces[p], skip))
	})
	bits := s.bits(kept)
	s.JumpIf(bits, vm.Eq, vm.Imm(0), miss)
	if s.search().First() {
		doubt := s.fresh("doubt")
		s.JumpIf(s.bits(s.against(vm.FEq, dist, s.number(abi.Doubt))), vm.AnyOf, bits, doubt)
		s.keepNearest(head, dist, kept, miss)
		s.Jump(miss)
		s.Label(doubt)
	}
	s.Store(wordSize, s.state("Lanes"), bits)
	s.Store(wordSize, s.state("Leaf"), s.next)
	s.Jump(stop)
	s.Label(miss)
}

// keepNearest makes the nearest of some faces the best, unless it ties with a lower one.
func (s seeker) keepNearest(head fields, dist, kept vm.Row, done string) {
	s.Comment("The faces of a leaf rise, so the first lane wins a tie.")
	wide := s.Widen(kept)
	dist = s.floats(func(p int) vm.Vec { return s.BySign(wide[p], s.number(inf), dist[p]) })
	least := s.Fold(vm.FMin, dist)
	lane := s.Lowest(s.bits(s.against(vm.FEq, dist, s.SplatFirst(least))))
	face := s.load(wordSize, head("Faces").Elem(lane, wordSize))
	before := s.load(s.FloatSize, s.state("Best"))
	s.StoreFirst(s.state("Best"), least)
	nearer := s.fresh("nearer")
	s.JumpIf(s.load(s.FloatSize, s.state("Best")), vm.Ne, before, nearer)
	s.JumpIf(face, vm.Ge, s.load(wordSize, s.state("Face")), done)
	s.Label(nearer)
	s.Store(wordSize, s.state("Face"), face)
	s.update(vm.Or, lane, s.calc(vm.And, s.next, ^laneBits))
	s.Store(wordSize, s.state("Addr"), lane)
	s.cull()
}

// cull drops the entries of the stack that lie beyond the best face.
func (s seeker) cull() {
	loop := s.fresh("cull")
	from, end := s.value(vm.Imm(1)), s.cursor(s.top)
	s.Set(s.top, vm.Imm(1))
	s.phase(loop, "Drop the entries of the stack that lie beyond the best face.")
	keys := s.loadRow(wordSize, s.state("Keys").Elem(from, wordSize))
	left := s.SplatWord(s.calc(vm.Sub, end, from))
	limit := s.Splat(wordSize, s.state("Best").Plus(s.FloatSize-wordSize))
	iota := s.Iota()
	bits := s.bits(s.words(func(p int) vm.Vec {
		return s.Vector(vm.BitClear, s.Vector(vm.WGt, left, iota[p]), s.Vector(vm.WGt, keys[p], limit))
	}))
	s.storeRow(s.state("Keys").Elem(s.top, wordSize), s.Pack(bits, keys))
	s.storeRow(s.state("Refs").Elem(s.top, wordSize), s.Pack(bits, s.loadRow(wordSize, s.state("Refs").Elem(from, wordSize))))
	s.update(vm.Add, s.top, s.CountLanes(bits))
	s.update(vm.Add, from, vm.Imm(lanes))
	s.JumpIf(from, vm.Lt, end, loop)
}
