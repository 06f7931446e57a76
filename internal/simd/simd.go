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

// pointerAs gives p the type *E, which *T is known to be.
func pointerAs[E, T Float](p *T) *E { return (*E)(unsafe.Pointer(p)) }

// at returns the address of element i of the array that starts at p.
func at[T Float](p *T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), i*int(unsafe.Sizeof(*p))))
}

// corner returns the start of a block of rows, and panics unless x holds it all. The block is not empty.
func corner[T Float](x []T, stride, rows, cols int) *T {
	_ = x[(rows-1)*stride+cols-1]
	return &x[0]
}
