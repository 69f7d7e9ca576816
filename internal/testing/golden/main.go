// Command golden runs a long simulation on every index and on meshes, in every dimension and width, and on each
// back end. It fails unless the hash of all that it sees is the one below, and unless it can
// open the saved files in testdata.
//
// It is a program, and not only a test, so that it is quick to build for many platforms. It also
// makes the compiler emit all of the library's generic code, for the checks that read or link it.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/broadside/broadside/kernels"
)

// golden must be the same on every platform. A change to how trees are built may change the order
// of results, and with it this value.
const golden digest = 0xfcdc72f593e089f5

func main() {
	rewrite := flag.Bool("rewrite", false, "only write the saved files anew, which is wrong once their format is released")
	flag.Parse()
	if *rewrite {
		writeFiles()
		return
	}
	for _, backend := range kernels.Available() {
		if hash := run(backend, true); hash != golden {
			log.Fatalf("on %v the hash is %#x, but golden is %#x", backend, hash, golden)
		}
		if err := checkFiles(); err != nil {
			log.Fatalf("on %v: %v", backend, err)
		}
		fmt.Println("ok", backend)
	}
}

// run saves everything in the middle, and if reload is set goes on from those bytes.
func run(backend kernels.Backend, reload bool) (hash digest) {
	check(kernels.Use(backend))
	simulate[float32, [2]float32](&hash, reload)
	simulate[float32, [3]float32](&hash, reload)
	simulate[float64, [2]float64](&hash, reload)
	simulate[float64, [3]float64](&hash, reload)
	simulateMeshes[float32, [2]float32](&hash)
	simulateMeshes[float32, [3]float32](&hash)
	simulateMeshes[float64, [2]float64](&hash)
	simulateMeshes[float64, [3]float64](&hash)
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
