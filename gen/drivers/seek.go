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
	abi.FirstCapsule: "FirstCapsule",
}

// searchesUpTo returns the cases of a driver that serves the searches up to one.
func searchesUpTo(last abi.Search) (cases []predicate) {
	for _, name := range searchNames[:last+1] {
		cases = append(cases, predicate{name: name})
	}
	return cases
}

func (k *emitter) search() abi.Search { return abi.Search(slices.Index(searchNames, k.predicate.name)) }

// meshTypes is the structs of meshes whose offsets depend on the space.
type meshTypes struct {
	walker, capsule, leaf structType
	epsilon, tiny         float64
	planeNoise, rayMargin float64
}

func meshTypesOf[T broadside.Float, V broadside.Vec[T]]() meshTypes {
	return meshTypes{
		walker:  structOf[abi.Walker[T, V]](),
		capsule: structOf[abi.Capsule[T, V]](),
		leaf:    structOf[abi.Leaf[T, V]](),
		epsilon: float64(abi.Epsilon[T]()),
		tiny:    float64(abi.Tiny[T]()),

		planeNoise: float64(abi.PlaneNoise[T]()),
		rayMargin:  float64(abi.RayMargin[T]()),
	}
}

var seekDriver = Driver{
	Name:   "Seek",
	Doc:    "walks a mesh until it is done, stops at a leaf, or has used its fuel",
	Params: []Param{{"search", "abi.Search"}, {"w", "*abi.Walker[T, V]"}, {"slab", "*abi.Word"}, {"c", "*abi.Capsule[T, V]"}},
	Switch: "search",
	Home:   MeshHome,
	cases:  searchesUpTo(abi.FirstCapsule),
	emit:   seek,
}

func seek(k *emitter) {
	s := loadSeeker(k, k.arg("w"), k.arg("slab"))
	spent := k.value(vm.Imm(0))
	k.Store(wordSize, s.state("Lanes"), spent)

	k.phase("next", "Open the next node or leaf.")
	k.JumpIf(spent, vm.Ge, vm.Imm(abi.Fuel), "done")
	k.JumpIf(s.next, vm.AnyOf, vm.Imm(abi.IsLeaf), "leaf")
	k.update(vm.Add, spent, vm.Imm(1))
	s.openNode()
	k.Jump("next")

	k.phase("leaf", "Test the faces of a leaf.")
	k.JumpIf(s.next, vm.AnyOf, vm.Imm(abi.IsDone), "done")
	k.update(vm.Add, spent, vm.Imm(k.search().LeafCost()))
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

// passBoxes applies the search's test to the eight boxes of a node. It returns a mask of words of those that
// fail, and their keys.
func (s seeker) passBoxes(node vm.Reg) (fail, keys vm.Row) {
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
		load := func(i, axis int) *term { return f.load(side(i, axis).Plus(offset)) }
		if s.search().IsBox() {
			masks = append(masks, s.missesBox(f, load))
			continue
		}
		dist, limit := s.measureBox(f, load)
		masks, dists = append(masks, f.less(limit, dist)), append(dists, dist)
	}
	if !s.search().First() {
		dists = nil
	}
	results := vm.Row(f.emit(spillRoom{}, append(masks, dists...)...))
	fail = s.narrow(results[:len(masks)])
	if dists != nil {
		keys = s.narrow(results[len(masks):])
	}
	return fail, keys
}

// openNode goes on to one child that passes, or else to the top of the stack, and pushes the other children.
// It has no branch, and the next ref does not wait for a store.
func (s seeker) openNode() {
	node := s.opened(0)
	masked := s.isZero(s.against(vm.BitAnd, s.cats(node), s.Splat(wordSize, s.state("Mask"))))
	fail, keys := s.passBoxes(node)
	var lane, rest, none vm.Reg // none is 1 if no child passes
	var pack func(vm.Row) vm.Row
	if keys == nil {
		s.Comment("Take the first child that passes.")
		found := s.calc(vm.Clear, s.value(vm.Imm(1<<lanes-1)), s.bits(s.both(vm.BitOr, fail, masked)))
		lane = s.calc(vm.And, s.Lowest(found), laneBits)
		less := s.calc(vm.Sub, found, vm.Imm(1))
		rest, none = s.calc(vm.And, found, less), s.calc(vm.Shr, less, vm.Imm(63))
		pack = s.Partition(rest)
	} else {
		s.Comment("Take the nearest child that passes.")
		sorted := s.both(vm.BitOr, s.sortKeys(keys, s.labels(masked)), fail)
		least, found := s.LeastWord(sorted)
		lane, none = s.calc(vm.And, found, laneBits), s.calc(vm.Shr, found, vm.Imm(31))
		rest = s.bits(s.against(vm.WGt, sorted, least)) // as a signed word, that of a child that fails is -1
		pack = s.Partition(rest)
		s.storeRow(s.state("Keys").Elem(s.top, wordSize), pack(keys))
	}
	below := s.load(wordSize, s.state("Refs").Elem(s.top, wordSize).Plus(-wordSize))
	s.LoadInto(s.next, wordSize, s.refAt(node, lane))
	s.storeRow(s.state("Refs").Elem(s.top, wordSize), pack(s.refs(node)))
	s.SetIf(s.next, below, none, vm.Ne, vm.Imm(0))
	s.update(vm.Sub, s.top, none)
	s.update(vm.Add, s.top, s.CountLanes(rest))
}

// passFaces tests the faces of the next leaf, and returns the lanes that match or are in doubt. For a First search it
// also returns their distances, with +Inf in the other lanes. If there are none it may jump to miss instead.
func (s seeker) passFaces(miss string) (bits vm.Reg, dist vm.Row) {
	leaf := s.opened(abi.IsLeaf)
	dist = s.measure(leaf, miss)

	s.Comment("Keep the faces that are near enough, pass the mask, and are not skipped.")
	head := s.mesh.leaf.at(leaf)
	cats, faces := s.loadRow(wordSize, head("Cats")), s.loadRow(wordSize, head("Faces"))
	near := s.narrow(s.against(vm.FLe, dist, s.Splat(s.FloatSize, s.state("Best"))))
	mask, skip := s.Splat(wordSize, s.state("Mask")), s.Splat(wordSize, s.state("Skip"))
	kept := s.words(func(p int) vm.Vec {
		return s.Vector(vm.BitClear, s.Sharing(near[p], cats[p], mask), s.Vector(vm.WEq, faces[p], skip))
	})
	bits = s.bits(kept)
	if s.search().First() {
		wide, all := s.Widen(kept), dist
		dist = s.floats(func(p int) vm.Vec { return s.BySign(wide[p], s.number(inf), all[p]) })
	}
	s.storeRow(s.state("Dist"), dist)
	return bits, dist
}

// openLeaf tests the faces of the next leaf. It keeps the nearest, or jumps to a label to leave them to Go.
func (s seeker) openLeaf(stop string) {
	miss, found := s.fresh("miss"), s.fresh("found")
	bits, dist := s.passFaces(miss)
	s.JumpIf(bits, vm.Eq, vm.Imm(0), miss)
	if s.search().First() {
		s.keepNearest(s.next, dist, found)
		s.Jump(miss)
		s.Label(found)
	}
	s.Store(wordSize, s.state("Lanes"), bits)
	s.Store(wordSize, s.state("Leaf"), s.next)
	s.Jump(stop)
	s.Label(miss)
}

// keepNearest makes the nearest face of a leaf the best, unless it ties with a lower one. If one is in doubt
// it jumps to a label instead.
func (s seeker) keepNearest(leaf vm.Reg, dist vm.Row, doubt string) {
	s.JumpIf(s.bits(s.against(vm.FLt, dist, s.number(0))), vm.Ne, vm.Imm(0), doubt)
	s.Comment("The faces of a leaf rise, so the first lane wins a tie.")
	before := s.Force(s.Splat(s.FloatSize, s.state("Best")))
	least := s.Fold(vm.FMin, dist)
	s.StoreFirst(s.state("Best"), least)
	if s.search().IsRay() {
		s.StoreFirst(s.state("Limit"), s.Vector(vm.FMul, least, s.number(1+s.mesh.rayMargin)))
	}
	addr := s.calc(vm.And, leaf, ^laneBits)
	faces := s.mesh.leaf.at(s.Indexed(s.slab, addr, abi.WordSize))("Faces")
	lane := s.Lowest(s.bits(s.against(vm.FEq, dist, s.SplatFirst(least))))
	face, rival := s.load(wordSize, faces.Elem(lane, wordSize)), s.load(wordSize, s.state("Face"))
	s.update(vm.Or, addr, lane)
	s.SetIf(rival, face, s.bits(s.against(vm.FLt, dist, before)), vm.Ne, vm.Imm(0))
	s.SetIf(addr, s.load(wordSize, s.state("Addr")), rival, vm.Lt, face)
	s.SetIf(face, rival, rival, vm.Lt, face)
	s.Store(wordSize, s.state("Face"), face)
	s.Store(wordSize, s.state("Addr"), addr)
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
	_, farthest := s.boxRange()
	limit := s.Splat(wordSize, farthest.Plus(s.FloatSize-wordSize))
	positions := s.Iota()
	bits := s.bits(s.words(func(p int) vm.Vec {
		return s.Vector(vm.BitClear, s.Vector(vm.WGt, left, positions[p]), s.Vector(vm.WGt, keys[p], limit))
	}))
	pack := s.Partition(bits)
	s.storeRow(s.state("Keys").Elem(s.top, wordSize), pack(keys))
	s.storeRow(s.state("Refs").Elem(s.top, wordSize), pack(s.loadRow(wordSize, s.state("Refs").Elem(from, wordSize))))
	s.update(vm.Add, s.top, s.CountLanes(bits))
	s.update(vm.Add, from, vm.Imm(lanes))
	s.JumpIf(from, vm.Lt, end, loop)
}
