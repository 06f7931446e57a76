package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("vector", func() {
		kernel("dot", "func(x, y []T) T", dot).withNEON(dotNEON)
		kernel("sum", "func(x []T) T", sum)
		kernel("sumOfZeroed", "func(x []T) T", sumOfZeroed)
		kernel("maxAbs", "func(x []T) T", maxAbs)
		kernel("axpy", "func(alpha T, x, y []T)", axpy).withNEON(axpyNEON)
		kernel("scale", "func(alpha T, x []T)", scale)
		kernel("rotate", "func(c, s float64, x, y []float64)", rotate)
		kernel("add", "func(dst, x, y []T)", elementwise(vector.add))
		kernel("sub", "func(dst, x, y []T)", elementwise(vector.sub))
		kernel("mulElem", "func(dst, x, y []T)", elementwise(vector.mul))
		kernel("div", "func(dst, x, y []T)", elementwise(vector.div))
		kernel("narrow", "func(dst []float32, src []float64)", narrow)
		kernel("widen", "func(dst []float64, src []float32)", widen)
	})
}

// unrolled is the number of independent sums that hides the latency of an addition.
const unrolled = 4

func dot(v vector) {
	x, y, sums := base("x"), base("y"), v.zeros(unrolled)
	v.sweep(length("x"), unrolled, func(s step) { v.addProduct(sums[s.slot], s.load(x), s.load(y)) })
	v.result(0, v.total(sums...))
}

func sum(v vector) {
	x, sums := base("x"), v.zeros(unrolled)
	v.sweep(length("x"), unrolled, func(s step) { v.accumulate(sums[s.slot], s.load(x)) })
	v.result(0, v.total(sums...))
}

func sumOfZeroed(v vector) {
	x, zero, sums := base("x"), v.zero(), v.zeros(unrolled)
	v.sweep(length("x"), unrolled, func(s step) { v.addProduct(sums[s.slot], zero, s.load(x)) })
	v.result(0, v.total(sums...))
}

func maxAbs(v vector) {
	x, most, larger := base("x"), v.zeros(2), pick(v, VMAXPS, VMAXPD)
	v.sweep(length("x"), 2, func(s step) { larger(most[s.slot], v.abs(s.load(x)), most[s.slot]) })
	v.result(0, v.fold(larger, v.max(most[0], most[1])))
}

func axpy(v vector) {
	alpha, x, y := v.parameter("alpha"), base("x"), base("y")
	v.sweep(length("x"), unrolled, func(s step) {
		sum := s.load(y)
		v.addProduct(sum, alpha, s.load(x))
		s.store(y, sum)
	})
}

func scale(v vector) {
	alpha, x := v.parameter("alpha"), base("x")
	v.sweep(length("x"), unrolled, func(s step) { s.store(x, v.mul(alpha, s.load(x))) })
}

func rotate(v vector) {
	cos, sin, x, y := v.parameter("c"), v.parameter("s"), base("x"), base("y")
	v.sweep(length("x"), 2, func(s step) {
		a, b := s.load(x), s.load(y)
		first, second := v.mul(cos, a), v.mul(cos, b)
		v.addProduct(first, sin, b)
		v.subProduct(second, sin, a)
		s.store(x, first)
		s.store(y, second)
	})
}

func elementwise(operation func(v vector, a, b Op) value) func(vector) {
	return func(v vector) {
		dst, x, y := base("dst"), base("x"), base("y")
		v.sweep(length("dst"), 2, func(s step) { s.store(dst, operation(v, s.load(x), s.load(y))) })
	}
}

func narrow(v vector) {
	dst, src := base("dst"), base("src")
	v.sweep(length("dst"), 2, func(s step) { s.storeSingles(dst, s.load(src)) })
}

// widen takes whole vectors only.
func widen(v vector) {
	dst, src := base("dst"), base("src")
	v.wholeVectors(length("dst"), func(i reg.Register) {
		VMOVUPS(v.apply(VCVTPS2PD, Mem{Base: src, Index: i, Scale: 4}), Mem{Base: dst, Index: i, Scale: 8})
	})
}
