package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("calls", func() {
		kernel("addCalls", "func(sum []float64, packed []byte, starts []int, values [][4]float64)", addCalls)
		kernel("dotCalls", "func(calls []byte, values *[4]float64, x []float64) float64", dotCalls)
	})
}

// callsInWord is the number of calls that are decoded at a time.
const callsInWord = 32

// A decoder turns packed calls into the values that they stand for, by permuting a table held in registers.
type decoder struct {
	v      vector
	shifts []value // bring each lane's call to its lowest bits
	halves []value // for AVX2, gather the low and the high halves of a table's numbers
}

func newDecoder(v vector) decoder {
	d := decoder{v: v}
	if v.avx512() {
		var shifts []uint64
		for call := range uint64(callsInWord) {
			shifts = append(shifts, 2*call)
		}
		for k := range callsInWord / v.lanes() {
			d.shifts = append(d.shifts, v.load(table("callShifts", shifts...).Offset(k*v.bytes)))
		}
		return d
	}
	// Unpacking takes the lanes in the order 0, 1, 4, 5, 2, 3, 6, 7.
	d.shifts = []value{v.load(table("callHalfShifts", 2<<32, 8|10<<32, 4|6<<32, 12|14<<32))}
	d.halves = []value{
		v.load(table("lowHalves", 2<<32, 4|6<<32, 2<<32, 4|6<<32)),
		v.load(table("highHalves", 1|3<<32, 5|7<<32, 1|3<<32, 5|7<<32)),
	}
	return d
}

// values loads the four numbers at an address in the form that decode needs.
func (d decoder) values(address Mem) []value {
	if d.v.avx512() {
		return []value{d.v.apply(VBROADCASTF64X4, address)}
	}
	low, high := YMM(), YMM()
	VPERMPS(address, d.halves[0], low)
	VPERMPS(address, d.halves[1], high)
	return []value{low, high}
}

// decode hands use the values of the word of calls at an address, a vector at a time.
func (d decoder) decode(address Mem, values []value, use func(k int, x value)) {
	v := d.v
	if v.avx512() {
		word := v.apply(VPBROADCASTQ, address)
		for k, shift := range d.shifts {
			use(k, v.apply(VPERMPD, values[0], v.apply(VPSRLVQ, shift, word)))
		}
		return
	}
	for k := range callsInWord / 8 {
		codes := v.apply(VPSRLVD, d.shifts[0], v.apply(VPBROADCASTW, address.Offset(2*k)))
		low := YMM()
		VPERMILPS(codes, values[0], low)
		VPERMILPS(codes, values[1], codes)
		use(2*k+1, v.apply(VUNPCKHPS, codes, low))
		VUNPCKLPS(codes, low, low)
		use(2*k, low)
	}
}

func wordsIn(name string) reg.Register {
	words := length(name)
	SHRQ(U8(5), words)
	return words
}

func addCalls(v vector) {
	d, sum, packed := newDecoder(v), base("sum"), base("packed")
	repeat(wordsIn("sum"), func() {
		sums := make([]value, callsInWord/v.lanes())
		for k := range sums {
			sums[k] = v.load(Mem{Base: sum, Disp: k * v.bytes})
		}
		starts, values := base("starts"), base("values")
		repeat(length("starts"), func() {
			calls := Mem{Base: packed, Index: copyOf(Mem{Base: starts}), Scale: 1}
			PREFETCHT0(calls.Offset(128))
			d.decode(calls, d.values(Mem{Base: values}), func(k int, x value) { v.accumulate(sums[k], x) })
			ADDQ(U8(8), starts)
			ADDQ(U8(32), values)
		})
		for k := range sums {
			VMOVUPS(sums[k], Mem{Base: sum, Disp: k * v.bytes})
		}
		ADDQ(U32(8*callsInWord), sum)
		ADDQ(U8(callsInWord/4), packed)
	})
}

func dotCalls(v vector) {
	d, calls, x, sums := newDecoder(v), base("calls"), base("x"), v.zeros(unrolled)
	values := d.values(Mem{Base: integer("values")})
	repeat(wordsIn("x"), func() {
		d.decode(Mem{Base: calls}, values, func(k int, value value) {
			v.addProduct(sums[k%unrolled], value, Mem{Base: x, Disp: k * v.bytes})
		})
		ADDQ(U32(8*callsInWord), x)
		ADDQ(U8(callsInWord/4), calls)
	})
	v.result(0, v.total(sums...))
}
