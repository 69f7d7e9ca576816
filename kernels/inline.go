package kernels

import _ "github.com/broadside/broadside/fallback" // see below

// This instance lets callers inline the fallback's helpers, as the ones in package trees do.
var _ = Count[float32, [2]float32]
