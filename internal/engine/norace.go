//go:build !race

package engine

import "unsafe"

func raceRead(unsafe.Pointer)  {}
func raceWrite(unsafe.Pointer) {}
