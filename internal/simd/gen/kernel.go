package main

import (
	"log"
	"os"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// A definition is one kernel: a signature with a version for each instruction set.
type definition struct {
	name, signature string
	requirement     string           // a Go condition that the AVX-512 version also needs
	neon            func(*assembler) // nil if arm64 runs the twin
	wideOnly        bool             // there is no AVX2 version
}

var (
	definitions []*definition
	typeT       = regexp.MustCompile(`\bT\b`)
)

// kernel defines a function of package simd. Parameters and results are numbers,
// slices and pointers; T, []T and *T stand for either precision. The body need not return.
func kernel(name, signature string, body func(v vector)) *definition {
	return define(&definition{name: name, signature: signature}, body)
}

// wideKernel is kernel for instructions that AVX2 has nothing like. Without AVX-512 the twin runs.
func wideKernel(name, signature string, body func(v vector)) *definition {
	return define(&definition{name: name, signature: signature, wideOnly: true}, body)
}

// sets returns the definition's instruction sets on amd64, the best first.
func (d *definition) sets() []string {
	if d.wideOnly {
		return []string{"AVX512"}
	}
	return []string{"AVX512", "AVX2"}
}

func define(d *definition, body func(v vector)) *definition {
	definitions = append(definitions, d)
	for _, p := range d.precisions() {
		for _, v := range []vector{{32, p}, {64, p}} {
			if d.wideOnly && !v.avx512() {
				continue
			}
			build.TEXT(d.symbol(p, v.set()), build.NOSPLIT, d.concrete(p))
			body(v)
			build.VZEROUPPER()
			build.RET()
		}
	}
	return d
}

// needs makes the AVX-512 version depend on a Go condition as well, such as
// "cpu.X86.HasAVX512VNNI". Where that fails the AVX2 version runs.
func (d *definition) needs(condition string) *definition {
	d.requirement = condition
	return d
}

// A precision is the size of T in bytes.
type precision int

const (
	single precision = 4
	double precision = 8
)

func (p precision) bits() string { return map[precision]string{single: "32", double: "64"}[p] }

func (d *definition) generic() bool { return typeT.MatchString(d.signature) }

func (d *definition) precisions() []precision {
	if d.generic() {
		return []precision{single, double}
	}
	return []precision{double}
}

func (d *definition) symbol(p precision, set string) string {
	if d.generic() {
		return d.name + p.bits() + set
	}
	return d.name + set
}

func (d *definition) concrete(p precision) string {
	return typeT.ReplaceAllString(d.signature, "float"+p.bits())
}

// base loads the address of a slice parameter.
func base(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

// length loads the length of a slice parameter.
func length(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// integer loads a 64-bit integer or a pointer parameter.
func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// checkAVX2 stops if an AVX2 kernel ran out of registers, for avo then silently takes those of AVX-512.
func checkAVX2(path string) {
	text, err := os.ReadFile(path)
	check(err)
	wide := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b|\.BCST`)
	for _, function := range strings.Split(string(text), "\nTEXT ·")[1:] {
		if name, _, _ := strings.Cut(function, "("); strings.HasSuffix(name, "AVX2") && wide.MatchString(function) {
			log.Fatalf("%s uses %s, which AVX2 lacks", name, wide.FindString(function))
		}
	}
}
