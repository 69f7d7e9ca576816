package main

import (
	"slices"

	"github.com/broadside/broadside/kernels"
)

// dataVariable names the folder of real scenes, which are not in the repository.
const dataVariable = "BROADSIDE_TESTDATA"

// matrix is what follows "go run" for the operations that are timed on every CPU. A slow cell takes fewer rounds.
var matrix = []string{
	"./bench", "-benchstat", "-limit", "250ms", "-filter",
	"flat|none|BVH|Broadphase|Mesh scan-(box|sphere|ray)|box|box-batch|sphere|sphere-each|ray|sweep|frustum|nearest|" +
		"pairs|lone-pairs|load|optimize|save|open|insert|churn|move|frame|step|step-1%|mesh-.*|capsule-.*",
}

// studies has the go commands whose results come from one machine alone.
var studies = map[string][][]string{
	"peers":  {peers("-limit", "1s", "-filter", "box|box-batch|sphere|ray|nearest|pairs|frame|load|insert|scan|box-scalar uniform-100k float32")},
	"losses": {peers("-full", "-filter", "ray|load|insert uniform-1k|clustered-100k|mixed-100k float32")},
	"meshes": {peers("-meshes", "-full", "-scene", "$"+dataVariable, "-outlines", "$"+dataVariable+"/countries.json")},
	"engine": {{"run", "-C", "bench/peers", "./engine", "-benchstat", "-rounds", "3"}},
	"traces": {frames("-rounds", "10", "-traces", "$"+dataVariable+"/traces", "-filter", "(trace|follow)-.* Broadphase")},
	// The whole command repeats, so that rivals take turns. With -count, each would run all its rounds at once.
	"games": slices.Repeat([][]string{{
		"test", "./bench", "-run", "^$", "-cpu", "1", "-benchtime", "80ms",
		"-bench", "GameFrame|ScalarGame|ScalarScans|LonePairs/./uniform",
	}}, 10),
	"frames": {
		frames("-steps", "150", "-filter", "calm|particles|respawn|few|tiles 100k BVH|Broadphase"),
		frames("-items", "200000", "-filter", "inserts|updates|removes"),
		frames("-steps", "100", "-filter", "heap-mixed|worlds|bullets|trigger|tenth|neighbors.*|watch"),
	},
	"indexes": {
		{"run", "./bench", "-benchstat", "-limit", "250ms", "-filter", kernels.Active().String() + " float32 " +
			"box|box-batch|sphere|ray|nearest|pairs|load|insert|churn|teleport|move|reader|writer"},
		frames("-steps", "100", "-rounds", "2", "-filter", "calm|particles|respawn|tiles 100k BVH|Loose|Grid"),
	},
}

func peers(args ...string) []string {
	return slices.Concat([]string{"run", "-C", "bench/peers", ".", "-benchstat"}, args)
}

func frames(args ...string) []string {
	return slices.Concat([]string{"run", "./bench", "-benchstat", "-frames"}, args)
}
