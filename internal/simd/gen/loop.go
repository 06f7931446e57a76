package main

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labels int

// label returns a name that no other label has.
func label(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// repeat emits a loop that runs body count times, using up the register.
func repeat(count reg.Register, body func()) {
	loop, done := label("loop"), label("done")
	TESTQ(count, count)
	JLE(LabelRef(done))
	Label(loop)
	body()
	DECQ(count)
	JNZ(LabelRef(loop))
	Label(done)
}

// copyOf returns a new register that holds the same integer.
func copyOf(r Op) reg.GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

// stride loads an integer parameter that counts elements, as bytes.
func (v vector) stride(name string) reg.Register {
	r := integer(name)
	SHLQ(log2(int(v.size)), r)
	return r
}

// A step is one vector's worth of a sweep.
type step struct {
	v     vector
	index reg.Register
	slot  int          // which of the unrolled copies this is, for choosing an accumulator
	mask  Op           // the lanes in use; nil unless this is the partial vector at the end
	left  reg.Register // how many lanes that has
}

// sweep emits a loop over n elements: unroll vectors at a time, then one at a
// time, then a masked remainder. It leaves n unchanged.
func (v vector) sweep(n reg.Register, unroll int, body func(s step)) {
	v.sweepGroups(n, unroll, func(group []step) {
		for _, s := range group {
			body(s)
		}
	})
}

// sweepGroups is sweep for a body that takes the unrolled steps together.
func (v vector) sweepGroups(n reg.Register, unroll int, body func(group []step)) {
	index, left := GP64(), copyOf(n)
	XORQ(index, index)
	for _, copies := range slices.Compact([]int{unroll, 1}) {
		loop, done := label("sweep"), label("swept")
		width := U32(copies * v.lanes())
		CMPQ(left, width)
		JL(LabelRef(done))
		Label(loop)
		group := make([]step, copies)
		for slot := range group {
			group[slot] = step{v: v, index: index, slot: slot}
		}
		body(group)
		ADDQ(width, index)
		SUBQ(width, left)
		CMPQ(left, width)
		JGE(LabelRef(loop))
		Label(done)
	}
	done := label("swept")
	TESTQ(left, left)
	JLE(LabelRef(done))
	body([]step{{v: v, index: index, mask: v.maskAt(v.firstLanes(left)), left: left}})
	Label(done)
}

// wholeVectors emits a loop over n elements, a multiple of the lanes, using up the register.
func (v vector) wholeVectors(n reg.Register, body func(index reg.Register)) {
	index := GP64()
	XORQ(index, index)
	SHRQ(log2(v.lanes()), n)
	repeat(n, func() {
		body(index)
		ADDQ(U8(v.lanes()), index)
	})
}

// at returns the step's address in the array that starts at base.
func (s step) at(base reg.Register) Mem {
	return Mem{Base: base, Index: s.index, Scale: uint8(s.v.size), Disp: s.slot * s.v.bytes}
}

// load reads the step's elements of an array. Lanes past the end are 0.
func (s step) load(base reg.Register) value { return s.v.loadMasked(s.at(base), s.mask) }

// store writes the step's elements of an array.
// AVX2's masked store takes dozens of cycles on AMD's processors, so up to three doubles go in pieces.
func (s step) store(base reg.Register, x value) {
	to := s.at(base)
	if s.mask == nil || s.v.avx512() || s.v.size == single {
		s.v.storeMasked(to, s.mask, x)
		return
	}
	done, third := label("stored"), XMM()
	VMOVSD(x.AsX(), to)
	CMPQ(s.left, U8(2))
	JL(LabelRef(done))
	VMOVHPD(x.AsX(), to.Offset(8))
	JE(LabelRef(done))
	VEXTRACTF128(U8(1), x, third)
	VMOVSD(third, to.Offset(16))
	Label(done)
}

// trim returns x with 0 in the lanes past the end.
func (s step) trim(x value) value {
	if s.mask == nil {
		return x
	}
	return s.v.choose(s.mask, x, s.v.zero())
}

// maskSpan is the number of bytes of ones, and then of zeros, that masks are cut from.
const maskSpan = 256

// maskEdge returns the address at which the ones end and the zeros begin.
func maskEdge() reg.GPVirtual {
	words := append(slices.Repeat([]uint64{math.MaxUint64}, maskSpan/8), make([]uint64, maskSpan/8)...)
	edge := GP64()
	LEAQ(table("masks", words...).Offset(maskSpan), edge)
	return edge
}

// firstLanes returns the address of count elements of ones followed by zeros.
func (v vector) firstLanes(count reg.Register) Mem {
	address, back := maskEdge(), copyOf(count)
	NEGQ(back)
	LEAQ(Mem{Base: address, Index: back, Scale: uint8(v.size)}, address)
	return Mem{Base: address}
}

// maskAt reads a mask from elements that are all ones or all zeros.
func (v vector) maskAt(address Mem) Op {
	if !v.avx512() {
		return v.load(address)
	}
	mask := K()
	pick(v, VPMOVD2M, VPMOVQ2M)(v.load(address), mask)
	return mask
}

// loadMasked reads the lanes of the mask, or all for nil, and zeroes the others.
func (v vector) loadMasked(from Mem, mask Op) value {
	if mask == nil {
		return v.load(from)
	}
	x := v.register()
	if v.avx512() {
		pick(v, VMOVUPS_Z, VMOVUPD_Z)(from, mask, x)
	} else {
		pick(v, VMASKMOVPS, VMASKMOVPD)(from, mask, x)
	}
	return x
}

// storeMasked writes the lanes of the mask, or all for nil.
func (v vector) storeMasked(to Mem, mask Op, x value) {
	switch {
	case mask == nil:
		VMOVUPS(x, to)
	case v.avx512():
		pick(v, VMOVUPS, VMOVUPD)(x, mask, to)
	default:
		pick(v, VMASKMOVPS, VMASKMOVPD)(x, mask, to)
	}
}

// result returns the lowest lane of an XMM register as the kernel's result of that index.
func (v vector) result(index int, x Op) {
	address, err := ReturnIndex(index).Resolve()
	check(err)
	pick(v, VMOVSS, VMOVSD)(x, address.Addr)
}

// log2 returns the shift that multiplies by n, a power of two.
func log2(n int) U8 { return U8(bits.TrailingZeros(uint(n))) }
