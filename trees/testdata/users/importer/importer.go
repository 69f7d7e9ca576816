// Package importer knows the library only through a private field of another package's struct.
package importer

import "github.com/broadside/broadside/trees/testdata/users/holder"

// Len returns the number of bodies.
func Len(w *holder.World) int { return w.Len() }
