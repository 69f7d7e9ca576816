// Package holder has a struct with a broad phase in it.
package holder

import "github.com/broadside/broadside/trees"

// World is a user's struct.
type World struct {
	phase trees.Broadphase2[float32]
	Near  trees.Neighbors[float32]
}

// Len returns the number of bodies.
func (w *World) Len() int { return w.phase.Len() }
