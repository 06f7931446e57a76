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
		kernel("addDistances", "func(left, right []byte, steps []int, weights []float64, tables *[256]byte, counts *[1024]uint16, sums *[1024]float64)", addDistances)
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

// The tile of addDistances, as in package simd.
const (
	distanceRows  = 8
	distanceStrip = 128
	stepsInByte   = 31 // a step adds at most 8
)

// A distanceTile is the share of the tile that fits the registers: some rows by two vectors of bytes.
type distanceTile struct {
	v                     vector
	row, rows, column     int
	left, right           reg.Register
	tables, counts, total reg.Register
}

func addDistances(v vector) {
	t := distanceTile{v: v, rows: v.bytes / 8, tables: integer("tables"), counts: integer("counts"), total: integer("sums")}
	for t.column = 0; t.column < distanceStrip; t.column += 2 * v.bytes {
		for t.row = 0; t.row < distanceRows; t.row += t.rows {
			t.left, t.right = base("left"), base("right")
			steps, weights := base("steps"), base("weights")
			repeat(length("steps"), func() {
				t.countGroup(copyOf(Mem{Base: steps}))
				t.weighCounts(v.splat(Mem{Base: weights}))
				ADDQ(U8(8), steps)
				ADDQ(U8(8), weights)
			})
		}
	}
}

// at returns the address of an element of the share, in a tile whose elements have the given size.
func (t distanceTile) at(tile reg.Register, size, row, column int) Mem {
	return Mem{Base: tile, Disp: size * ((t.row+row)*distanceStrip + t.column + column)}
}

// countGroup sets counts to the distances over some steps, at least one.
func (t distanceTile) countGroup(steps reg.Register) {
	more, done := label("more"), label("counted")
	t.widen(t.countBytes(steps), false)
	Label(more)
	TESTQ(steps, steps)
	JLE(LabelRef(done))
	t.widen(t.countBytes(steps), true)
	JMP(LabelRef(more))
	Label(done)
}

// countBytes takes as many of the steps as a byte can count.
func (t distanceTile) countBytes(steps reg.Register) []value {
	v, taken := t.v, GP64()
	MOVQ(U32(stepsInByte), taken)
	CMPQ(steps, taken)
	CMOVQLT(steps, taken)
	SUBQ(taken, steps)
	sums := v.zeros(2 * t.rows)
	repeat(taken, func() {
		right := []value{v.load(Mem{Base: t.right, Disp: t.column}), v.load(Mem{Base: t.right, Disp: t.column + v.bytes})}
		PREFETCHT0(Mem{Base: t.left, Disp: 8 * distanceStrip})
		for row := range t.rows {
			pair, distances := GP64(), v.register()
			MOVBQZX(Mem{Base: t.left, Disp: t.row + row}, pair)
			if address := (Mem{Base: t.tables, Index: pair, Scale: 8}); v.avx512() {
				VBROADCASTI32X4(address, distances)
			} else {
				VBROADCASTI128(address, distances)
			}
			for k := range right {
				VPADDB(v.apply(VPSHUFB, right[k], distances), sums[2*row+k], sums[2*row+k])
			}
		}
		ADDQ(U32(distanceStrip), t.left)
		ADDQ(U32(distanceStrip), t.right)
	})
	return sums
}

// widen stores sums of bytes in counts, or adds them.
func (t distanceTile) widen(sums []value, add bool) {
	v := t.v
	for k, sum := range sums {
		halves := []Op{sum.AsX(), XMM()}
		if v.avx512() {
			halves = []Op{sum.AsY(), YMM()}
			VEXTRACTI64X4(U8(1), sum, halves[1])
		} else {
			VEXTRACTI128(U8(1), sum, halves[1])
		}
		for h, half := range halves {
			words, address := v.apply(VPMOVZXBW, half), t.at(t.counts, 2, k/2, (k%2*2+h)*v.bytes/2)
			if add {
				VPADDW(address, words, words)
			}
			VMOVUPS(words, address)
		}
	}
}

// weighCounts adds weight times the counts to the sums.
func (t distanceTile) weighCounts(weight value) {
	v := t.v
	for row := range t.rows {
		for column := 0; column < 2*v.bytes; column += v.lanes() {
			integers := XMM()
			if v.avx512() {
				integers = YMM()
			}
			VPMOVZXWD(t.at(t.counts, 2, row, column), integers)
			sum, address := v.apply(VCVTDQ2PD, integers), t.at(t.total, 8, row, column)
			VFMADD213PD(address, weight, sum)
			VMOVUPS(sum, address)
		}
	}
}
