package drivers

import "github.com/broadside/broadside/gen/vm"

var siftDriver = Driver{
	Name:   "Sift",
	Doc:    "keeps a coordinate of the points in a range, and counts those below it",
	Params: []Param{{"s", "*abi.Sift[T, V]"}, pointsParam, {"kept", "[]T"}},
	emit:   sift,
}

func sift(k *emitter) {
	state := k.sift.at(k.arg("s"))
	at := k.arg("points")
	compared, copied := k.loadBytes(state("Compared")), k.loadBytes(state("Copied"))
	end := k.endOf(at, state("Count"))
	lo := k.Force(k.Splat(k.FloatSize, state("Lo")))
	hi := k.Force(k.Splat(k.FloatSize, state("Hi")))

	k.Comment("The loop counts in words.")
	counts := map[string]vm.Reg{}
	for _, name := range []string{"Below", "Kept"} {
		counts[name] = k.loadBytes(state(name))
		k.update(vm.Shr, counts[name], vm.Imm(2))
	}
	k.until(at, vm.Imm(stripSize), end, "strip", func() {
		strip := k.forced(k.loadStrip(at.Elem(compared, 1).Named("compared")))
		under := k.under(strip, lo)
		inside := k.calc(vm.Clear, k.under(strip, hi), under)
		k.storeRow(k.arg("kept").Elem(counts["Kept"], wordSize).Named("kept"), k.Pack(inside, k.loadStrip(at.Elem(copied, 1).Named("copied"))))
		k.update(vm.Add, counts["Below"], k.CountLanes(under))
		k.update(vm.Add, counts["Kept"], k.CountLanes(inside))
	})
	for _, name := range []string{"Below", "Kept"} {
		k.storeFloats(state(name), k.calc(vm.Shl, counts[name], vm.Imm(2)))
	}
}
