//go:build !windows

package measure

import "time"

// ShortestSlice is the least [Plan.Slice] that this system times well.
const ShortestSlice = 2 * time.Millisecond

var origin = time.Now()

// Now reads a clock that is fine enough to time one frame. Only differences have a meaning.
func Now() time.Duration { return time.Since(origin) }
