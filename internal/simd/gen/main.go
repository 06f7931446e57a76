// Command gen writes the assembly of package simd. Run it with go generate there,
// or as "go run . FAMILY" here for one family.
//
// A family is a file here that registers itself:
//
//	func init() {
//		family("vector", func() {
//			kernel("scale", "func(alpha T, x []T)", func(v vector) { … })
//		})
//	}
//
// A kernel's body runs once for AVX2 and once for AVX-512, and for both
// precisions if its signature mentions T. Package simd gets a function scale,
// which picks the version for the processor, and must supply its twin scaleGo.
package main

import (
	"flag"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/mmcloughlin/avo/build"
)

var families = map[string]func(){}

// family registers kernels that are written to the files ../NAME_gen*.
func family(name string, define func()) { families[name] = define }

func main() {
	log.SetFlags(0)
	if len(os.Args) == 2 {
		generate(os.Args[1])
		return
	}
	// avo builds one file in a process.
	for _, name := range slices.Sorted(maps.Keys(families)) {
		child := exec.Command(os.Args[0], name)
		child.Stderr = os.Stderr
		check(child.Run())
	}
}

func generate(name string) {
	define, ok := families[name]
	if !ok {
		log.Fatalf("no kernel family %q", name)
	}
	stem := "../" + name + "_gen"
	build.ConstraintExpr("!purego")
	define()
	check(flag.CommandLine.Parse([]string{"-out", stem + "_amd64.s", "-pkg", "simd"}))
	build.Generate()
	checkAVX2(stem + "_amd64.s")
	writeDispatch(stem)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
