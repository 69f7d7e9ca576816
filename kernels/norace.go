//go:build !race

package kernels

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/columns"
)

const raceEnabled = false

func declareAccesses[T broadside.Float](*abi.Scan[T], *columns.Data[T], int) {}
