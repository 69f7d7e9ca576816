// Package nocopy makes go vet report a copy by assignment.
package nocopy

// Marker is a field for a struct whose copies would share memory. It takes no room unless it comes last.
type Marker struct{}

// Lock does nothing. go vet looks for it.
func (*Marker) Lock() {}

// Unlock does nothing. go vet looks for it.
func (*Marker) Unlock() {}
