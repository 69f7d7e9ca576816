package mesh

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/engine"
	"github.com/broadside/broadside/internal/nocopy"
)

// Scene is meshes in places, each of which is an instance. Instances share their mesh, so a copy costs little.
// It answers as one mesh of the transformed vertices would, to within rounding, except that a mirror keeps fronts in front.
//
// The zero value is ready to use. Ids are the caller's own, and any that is not negative will do. An edit that is
// refused returns an error that names the instance and the cause, and changes nothing. Any number of goroutines
// may query a Scene while none edits it. Do not copy it.
type Scene[T broadside.Float, V broadside.Vec[T]] struct {
	noJSON
	_      nocopy.Marker
	handle engine.Handle // the entry points read it
}

// Scene2 is [Scene] in 2D.
type Scene2[T broadside.Float] = Scene[T, [2]T]

// Scene3 is [Scene] in 3D.
type Scene3[T broadside.Float] = Scene[T, [3]T]
