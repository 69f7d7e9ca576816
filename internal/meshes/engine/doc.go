// Package engine is the methods of package mesh, as internal/engine is those of package trees.
//
// Command gen/face writes entry points that are not generic, and the methods in package mesh that call them, from the
// exported methods and generic functions here. So the generic code is compiled once, and not in each user's package.
// The comment of such a method is the one that users read.
package engine

// Generic code is compiled here, and can inline a helper only if this package imports the helper's.
import (
	_ "math"      // see above
	_ "math/bits" // likewise

	_ "github.com/broadside/broadside/internal/abi" // and these
	_ "github.com/broadside/broadside/internal/block"
	_ "github.com/broadside/broadside/internal/build"
	_ "github.com/broadside/broadside/internal/dispatch"
	_ "github.com/broadside/broadside/internal/meshes/abi"
	_ "github.com/broadside/broadside/internal/meshes/exact"
	_ "github.com/broadside/broadside/internal/meshes/fallback"
	_ "github.com/broadside/broadside/internal/meshes/geom"
	_ "github.com/broadside/broadside/internal/query"
	_ "github.com/broadside/broadside/internal/reuse"
)
