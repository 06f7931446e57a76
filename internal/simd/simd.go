// Package simd holds the vector kernels. Each has versions in assembly, written
// by the generator in gen and chosen at run time, and a twin in plain Go that
// serves other processors and the purego build tag.
//
// Exported functions check lengths; the kernels behind them trust their callers.
// A slice's length is set by the first slice argument, and the others may be longer.
package simd

import "unsafe"

//go:generate go run -C gen .

// Float is an element type.
type Float interface{ float32 | float64 }

// An instructionSet is a kind of kernel. On one architecture, each implies those before it.
type instructionSet int

// portable stands for the twins.
const portable instructionSet = 0

// level is the instruction set in use. Only tests change it.
var level = detect()

// Name returns the name of the instruction set in use.
func Name() string { return setNames[level] }

func isSingle[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// sliceAs gives x the type E, which T is known to be.
func sliceAs[E, T Float](x []T) []E { return *(*[]E)(unsafe.Pointer(&x)) }
