package abi

// This file has every number of meshes that changes a speed and no answer.

const (
	// Members is the most queries of a batch that take turns.
	Members = 64
	// FewestMembers is the queries that repay the clearing of a batch's walkers.
	FewestMembers = 8

	// Fuel is what a kernel may spend in a call, since assembly cannot be preempted. A node costs 1.
	Fuel = 1024
	// BatchFuel is Fuel for a batch, whose steps overlap. A call ends with the round that uses it up.
	BatchFuel = 4096
)

// LeafCost returns the fuel that a leaf costs: about how many nodes take as long.
func (s Search) LeafCost() int {
	if s >= FirstBall {
		return 16
	}
	return 4
}
