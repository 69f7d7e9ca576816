// Package user has a struct with a scene in it, and builds a mesh.
package user

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/mesh"
)

// Level is a user's struct.
type Level struct{ scene mesh.Scene3[float32] }

// Add puts a mesh at the origin.
func (l *Level) Add(vertices [][3]float32, indices []uint16) error {
	m, err := mesh.New3(vertices, indices, nil)
	if err != nil {
		return err
	}
	return l.scene.Place(int32(l.scene.Len()), m, broadside.Translation3([3]float32{}), broadside.All)
}
