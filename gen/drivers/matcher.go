package drivers

import (
	"github.com/broadside/broadside/gen/vm"
	"github.com/broadside/broadside/internal/query"
)

// matcher is a query whose numbers are loaded.
type matcher struct {
	*emitter
	query    fields
	evaluate evaluator
	mask     vm.Vec // the categories that it wants
}

// loadQuery loads the query.Params that q points to.
func (k *emitter) loadQuery(q vm.Reg) matcher {
	k.Comment("Load the query.")
	m := matcher{emitter: k, query: k.params.at(q)}
	m.evaluate = k.predicate.load(k, m.query)
	m.mask = k.Hold(k.Splat(wordSize, m.query("Mask")))
	return m
}

// directedSides are the fields that say which row a slab query meets first, and which last.
var directedSides = [2]string{"Near", "Far"}

// facing loads the number of a directed side's row on an axis, times query.RowStep.
func (m matcher) facing(side, axis int) vm.Reg {
	return m.load(1, m.query(directedSides[side]).Nth(axis, 1))
}

// faces returns the rows of a block, as the predicate wants them.
func (m matcher) faces(blk vm.Reg) faces {
	if !m.predicate.directed {
		return m.blockFaces(blk)
	}
	return func(side, axis int) vm.Row {
		row := blk.Elem(m.facing(side, axis), lanes*m.FloatSize/query.RowStep)
		return m.loadRow(m.FloatSize, row.Named("Block.rows["+directedSides[side]+"]"))
	}
}

// unwanted marks the lanes whose categories miss the mask, empty lanes among them.
func (m matcher) unwanted(cats vm.Row) vm.Row { return m.isZero(m.against(vm.BitAnd, cats, m.mask)) }

// matches returns a mask of words: the lanes of a block that pass the predicate, and are wanted.
func (m matcher) matches(blk vm.Reg) (vm.Row, distances) {
	pass, dist := m.evaluate(m.faces(blk))
	m.Comment("Keep the lanes that have a wanted category.")
	pass = m.narrow(pass)
	cats := m.cats(blk)
	return m.words(func(p int) vm.Vec { return m.Sharing(pass[p], cats[p], m.mask) }), dist
}

// except takes the query's skipped id out of a leaf's mask.
func (m matcher) except(mask vm.Row, blk vm.Reg) vm.Row {
	skipped := m.against(vm.WEq, m.refs(blk), m.Splat(wordSize, m.query("Skip")))
	return m.both(vm.BitClear, mask, skipped)
}
