package abi

// Batch lists the walkers that are under way, by what each opens next. One that is done, or has
// stopped at a leaf, is in neither list.
type Batch struct {
	Nodes, Leaves uint32
	Prefetch      uint32 // not 0 if the meshes are too large for the caches
	Spent         uint32 // the fuel that a kernel has used

	// A kernel writes a row past the end of a list.
	AtNode, AtLeaf [Members + Lanes]uint32

	// Only a kernel uses these. AtHit lists the rays that have just met a face. Nexts has what comes next for
	// each entry of the list in hand.
	Hits  uint32
	AtHit [Members + Lanes]uint32
	Nexts [Members + Lanes]Ref
}

// IsHit stands for the next ref of a ray that has just met a face.
const IsHit = IsDone

// Add lists a walker.
func (b *Batch) Add(member uint32, next Ref) {
	switch {
	case next&IsLeaf == 0:
		b.AtNode[b.Nodes] = member
		b.Nodes++
	case next != Done:
		b.AtLeaf[b.Leaves] = member
		b.Leaves++
	}
}
