package abi

const (
	// Members is the most queries that take turns.
	Members = 32
	// BatchFuel is Fuel for a batch. A call ends with the round that uses it up.
	BatchFuel = 4096
)

// Batch lists the walkers that are under way, by what each opens next. One that is done, or has
// stopped at a leaf, is in neither list.
type Batch struct {
	Nodes, Leaves  uint32
	Fuel           uint32             // what a kernel has left
	AtNode, AtLeaf [Members + 1]uint8 // a kernel writes one past the end
}

// Add lists a walker.
func (b *Batch) Add(member uint8, next Ref) {
	switch {
	case next&IsLeaf == 0:
		b.AtNode[b.Nodes] = member
		b.Nodes++
	case next != Done:
		b.AtLeaf[b.Leaves] = member
		b.Leaves++
	}
}
