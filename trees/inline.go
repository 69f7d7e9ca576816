package trees

import (
	_ "math/bits" // see below

	_ "github.com/broadside/broadside/fallback" // and these
	_ "github.com/broadside/broadside/internal/abi"
	_ "github.com/broadside/broadside/internal/build"
	_ "github.com/broadside/broadside/internal/par"
)

// Generic code is compiled in the caller's package, which can inline the helpers of our other
// packages only if this one has imported and inlined them, and so passes their bodies on. Without
// these instances, which the linker drops, each helper is a call.
var (
	_ = NewBroadphase[float32, [2]float32]
	_ = NewGrid[float32, [2]float32]
	_ = NewQuadtree[float32]
	_ = NewRTree[float32, [2]float32]
)
