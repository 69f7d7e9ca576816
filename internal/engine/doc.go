// Package engine is what the indexes and the broad phase of package trees are inside.
//
// Go compiles a generic type again in every package that can reach it, with all that its methods
// call. So no type of this package is reachable from a public one. A public type holds a [Handle],
// and its methods call the entry points of entries.go, which are not generic and so are compiled once.
//
// Command gen/face writes the entry points, and the methods in trees that call them, from the
// exported methods and generic functions here. The comment of such a method is the one that users read.
package engine

// Generic code is compiled here, and can inline a helper only if this package imports the helper's.
import (
	_ "math"      // see above
	_ "math/bits" // see above

	_ "github.com/broadside/broadside/fallback" // and these
	_ "github.com/broadside/broadside/internal/abi"
	_ "github.com/broadside/broadside/internal/build"
	_ "github.com/broadside/broadside/internal/columns"
	_ "github.com/broadside/broadside/internal/dispatch"
	_ "github.com/broadside/broadside/internal/invariant"
	_ "github.com/broadside/broadside/internal/par"
	_ "github.com/broadside/broadside/internal/reuse"
)
