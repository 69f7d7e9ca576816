package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/abi"
)

var castBatchDriver = Driver{
	Name:   "CastBatch",
	Doc:    "lists the items on the rays and sweeps of qs that are in the queue",
	Params: []Param{{"s", "*abi.Cast"}, blocksParam, {"qs", "[]query.Params[T, V]"}},
	emit:   castBatch,
}

// castBatch is cast with a query for each entry.
func castBatch(k *emitter) {
	c := openCast(k, abi.CastBatchStride)
	c.begin()
	k.Comment("Prefetch the block of a later entry.")
	k.prefetch(k.arg("blocks"), c.column(castValues, c.head).Plus(lookahead*wordSize))
	k.Comment("Find this entry's query.")
	own := c.column(castMembers, c.head)
	m := k.loadQuery(k.Indexed(k.arg("qs"), k.load(wordSize, own), k.params.size()))
	c.open(m, func(at vm.Reg) {
		member := k.Force(k.Splat(wordSize, own))
		k.storeRow(c.column(castMembers, at), k.words(func(int) vm.Vec { return member }))
	})
}
