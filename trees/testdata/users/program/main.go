// Command program uses one space.
package main

import (
	"github.com/broadside/broadside/trees/testdata/users/holder"
	"github.com/broadside/broadside/trees/testdata/users/importer"
)

func main() { println(importer.Len(new(holder.World))) }
