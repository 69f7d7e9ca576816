package broadside

import "errors"

// Every error of this module wraps one of these. Test for them with [errors.Is].
var (
	// ErrInvalid means a malformed box, id, category, query or option.
	ErrInvalid = errors.New("broadside: invalid input")
	// ErrExists means that an id is taken.
	ErrExists = errors.New("broadside: id already exists")
	// ErrNotFound means that no item has the id or key.
	ErrNotFound = errors.New("broadside: not found")
	// ErrOutside means that a box lies outside the world of a loose tree.
	ErrOutside = errors.New("broadside: outside the world")
	// ErrLimit means too many items, faces, contacts, levels, cells or planes.
	ErrLimit = errors.New("broadside: limit exceeded")
)
