// Command golden runs a long simulation on every index, in every dimension and width, and on each
// back end. It fails unless the hash of all that it sees is the one below.
//
// It is a program, and not only a test, so that it is quick to build for many platforms. It also
// makes the compiler emit all of the library's generic code, for the checks that read or link it.
package main

import (
	"fmt"
	"log"

	"github.com/broadside/broadside/kernels"
)

// golden must be the same on every platform. A change to how trees are built may change the order
// of results, and with it this value.
const golden digest = 0x6bddfb10af48a4c1

func main() {
	for _, backend := range kernels.Available() {
		if hash := run(backend); hash != golden {
			log.Fatalf("on %v the hash is %#x, but golden is %#x", backend, hash, golden)
		}
		fmt.Println("ok", backend)
	}
}

func run(backend kernels.Backend) (hash digest) {
	check(kernels.Use(backend))
	simulate[float32, [2]float32](&hash)
	simulate[float32, [3]float32](&hash)
	simulate[float64, [2]float64](&hash)
	simulate[float64, [3]float64](&hash)
	helpers[float32](&hash)
	helpers[float64](&hash)
	return hash
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[R any](result R, err error) R {
	check(err)
	return result
}
