//go:build race

package engine

import (
	"runtime"
	"unsafe"
)

func raceRead(p unsafe.Pointer)  { runtime.RaceRead(p) }
func raceWrite(p unsafe.Pointer) { runtime.RaceWrite(p) }
