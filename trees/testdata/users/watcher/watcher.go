// Package watcher has a struct with a watch in it.
package watcher

import "github.com/broadside/broadside/trees"

// Server is a user's struct.
type Server struct {
	Views trees.Watch2[float32]
}
