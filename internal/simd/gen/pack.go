package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("pack", func() {
		kernel("copyBlock", "func(dst *T, dstStride int, src *T, srcStride, rows, cols int)", copyBlock)
		kernel("transposeBand", "func(dst *T, dstStride int, src *T, srcStride, cols int)", transposeBand)
		kernel("standardize", "func(dst *T, dstStride int, src *float64, srcStride int, weights []float64, centre, scale, sums *float64, cols int)", standardize)
	})
}

func copyBlock(v vector) {
	dstStride, srcStride := v.stride("dstStride"), v.stride("srcStride")
	v.sweepGroups(integer("cols"), tileVectors, func(group []step) {
		dst, src := integer("dst"), integer("src")
		ahead := following(src, srcStride, integer("rows"))
		repeat(integer("rows"), func() {
			for _, s := range group {
				s.prefetch(ahead)
				s.store(dst, s.load(src))
			}
			ADDQ(dstStride, dst)
			ADDQ(srcStride, src)
			ADDQ(srcStride, ahead)
		})
	})
}

// following turns a count of rows into the address of the row after them, where the caller will go on.
func following(src, stride, rows reg.Register) reg.Register {
	IMULQ(stride, rows)
	ADDQ(src, rows)
	return rows
}

// prefetch asks for the step's elements of an array, once for each cache line.
func (s step) prefetch(base reg.Register) {
	if s.slot*s.v.bytes%64 == 0 {
		PREFETCHT1(s.at(base))
	}
}

// transposeBand transposes 8 rows, 16 bytes of each at a time. Loads do half
// of the shuffling, so 256-bit registers are as fast as wider ones.
func transposeBand(v vector) {
	dst, dstStride, src := integer("dst"), v.stride("dstStride"), integer("src")
	rows, cols, width := spaced(src, v.stride("srcStride"), 8), integer("cols"), 16/int(v.size)
	SHRQ(log2(width), cols)
	repeat(cols, func() {
		var columns [][]value // for each 32 bytes of a row of dst
		for first := 0; first < 8; first += 2 * width {
			pairs := make([]value, width)
			for i := range pairs {
				pairs[i] = YMM()
				VMOVUPS(rows[first+i], pairs[i].AsX())
				VINSERTF128(U8(1), rows[first+width+i], pairs[i], pairs[i])
			}
			columns = append(columns, transposeHalves(pairs))
		}
		for j := range width {
			for part := range columns {
				VMOVUPS(columns[part][j], Mem{Base: dst, Disp: 32 * part})
			}
			ADDQ(dstStride, dst)
		}
		ADDQ(U8(16), src)
	})
}

// transposeHalves transposes the 2×2 or 4×4 block in each 128-bit half of the registers.
func transposeHalves(r []value) []value {
	v := vector{bytes: 32}
	doubles := func(a, b value) []value { return []value{v.apply(VUNPCKLPD, b, a), v.apply(VUNPCKHPD, b, a)} }
	if len(r) == 2 {
		return doubles(r[0], r[1])
	}
	return append(
		doubles(v.apply(VUNPCKLPS, r[1], r[0]), v.apply(VUNPCKLPS, r[3], r[2])),
		doubles(v.apply(VUNPCKHPS, r[1], r[0]), v.apply(VUNPCKHPS, r[3], r[2]))...)
}

// standardize computes in double precision, and rounds to the precision of out as it stores.
func standardize(out vector) {
	v := vector{out.bytes, double}
	dstStride, srcStride := out.stride("dstStride"), v.stride("srcStride")
	v.sweepGroups(integer("cols"), tileVectors, func(group []step) {
		var centre, scale, sums []value
		for _, s := range group {
			centre, scale = append(centre, s.load(integer("centre"))), append(scale, s.load(integer("scale")))
			sums = append(sums, s.load(integer("sums")))
		}
		dst, src, weights := integer("dst"), integer("src"), base("weights")
		ahead := following(src, srcStride, length("weights"))
		repeat(length("weights"), func() {
			weight := v.splat(Mem{Base: weights})
			for j, s := range group {
				s.prefetch(ahead)
				z := v.mul(v.mul(v.sub(s.load(src), centre[j]), scale[j]), weight)
				v.accumulate(sums[j], v.mul(z, weight))
				pick(out, s.storeSingles, s.store)(dst, z)
			}
			ADDQ(dstStride, dst)
			ADDQ(srcStride, src)
			ADDQ(srcStride, ahead)
			ADDQ(U8(8), weights)
		})
		for j, s := range group {
			s.store(integer("sums"), sums[j])
		}
	})
}

// storeSingles rounds the step's doubles to single precision and writes them to an array of singles.
func (s step) storeSingles(base reg.Register, x value) {
	to, half := Mem{Base: base, Index: s.index, Scale: 4, Disp: s.slot * s.v.bytes / 2}, s.v.narrowed(x)
	switch {
	case s.mask == nil:
		VMOVUPS(half, to)
	case s.v.avx512():
		VMOVUPS(half, s.mask, to)
	default:
		VMASKMOVPS(half, s.v.narrowed(s.mask), to) // a NaN of all ones keeps its sign
	}
}

// narrowed rounds doubles to singles, in a register of half the width.
func (v vector) narrowed(x Op) value {
	if v.avx512() {
		half := YMM()
		VCVTPD2PS(x, half)
		return half
	}
	half := XMM()
	VCVTPD2PSY(x, half)
	return half
}
