package drivers

import "github.com/broadside/broadside/gen/vm"

var batchDriver = Driver{
	Name:   "Batch",
	Doc:    "walks a tree for the members of qs in the queue, which are all of one shape",
	Params: []Param{{"s", "*abi.Batch"}, blocksParam, {"shape", "query.Shape"}, {"qs", "[]query.Params[T, V]"}},
	Switch: "shape",
	emit:   batch,
}

// batch is walk with a query for each entry, which the entry's partner names.
func batch(k *emitter) {
	w := openWalk(k)
	w.batch = true
	w.begin()
	k.Comment("Prefetch the block of a later entry.")
	k.prefetch(k.arg("blocks"), w.fromHead(lookahead))
	k.Comment("Find this entry's query.")
	member := k.load(wordSize, partner(w.first()))
	w.matcher = k.loadQuery(k.Indexed(k.arg("qs"), member, k.params.size()))
	w.visit()
}

// member returns where the number of the query lies, once its entry has been taken.
func (w walker) member() vm.Mem { return partner(w.fromHead(-1)) }

// members returns that number in every lane.
func (w walker) members() vm.Row {
	member := w.Force(w.Splat(wordSize, w.member()))
	return w.words(func(int) vm.Vec { return member })
}
