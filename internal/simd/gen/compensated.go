package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() {
	family("compensated", func() {
		kernel("dotCompensated", "func(x, hi, lo []float64) (sumHi, sumLo float64)", dotCompensated)
		kernel("axpyCompensated", "func(aHi, aLo float64, x, accHi, accLo []float64)", axpyCompensated)
	})
}

// twoSum returns a + b and its rounding error.
func (v vector) twoSum(a, b value) (sum, rounding value) {
	sum = v.add(a, b)
	part := v.sub(sum, a)
	return sum, v.add(v.sub(a, v.sub(sum, part)), v.sub(b, part))
}

// addProductExactly adds x·(hi + lo) to the pair sumHi + sumLo.
func (v vector) addProductExactly(sumHi, sumLo, x, hi, lo value) {
	product := v.mul(x, hi)
	small := v.load(product)
	VFMSUB231PD(hi, x, small)
	v.addProduct(small, x, lo)
	sum, rounding := v.twoSum(sumHi, product)
	VMOVUPS(sum, sumHi)
	v.accumulate(sumLo, v.add(rounding, small))
}

func dotCompensated(v vector) {
	x, hi, lo := base("x"), base("hi"), base("lo")
	sumHi, sumLo := v.zero(), v.zero()
	v.sweep(length("x"), 1, func(s step) { v.addProductExactly(sumHi, sumLo, s.load(x), s.load(hi), s.load(lo)) })
	for distance := v.lanes() / 2; distance > 0; distance /= 2 {
		sum, rounding := v.twoSum(sumHi, v.swapped(sumHi, distance))
		sumHi, sumLo = sum, v.add(v.add(sumLo, v.swapped(sumLo, distance)), rounding)
	}
	sumHi, sumLo = v.twoSum(sumHi, sumLo)
	v.result(0, sumHi.AsX())
	v.result(1, sumLo.AsX())
}

// swapped exchanges the doubles of x that lie 1, 2 or 4 lanes apart.
func (v vector) swapped(x value, distance int) value {
	switch distance {
	case 1:
		return v.apply(VPERMILPD, U8(0x55), x)
	case 2:
		return v.apply(VPERMPD, U8(0x4e), x)
	}
	return v.apply(VSHUFF64X2, U8(0x4e), x, x)
}

func axpyCompensated(v vector) {
	aHi, aLo := v.parameter("aHi"), v.parameter("aLo")
	x, accHi, accLo := base("x"), base("accHi"), base("accLo")
	v.sweep(length("x"), 1, func(s step) {
		hi, lo := s.load(accHi), s.load(accLo)
		v.addProductExactly(hi, lo, s.load(x), aHi, aLo)
		s.store(accHi, hi)
		s.store(accLo, lo)
	})
}
