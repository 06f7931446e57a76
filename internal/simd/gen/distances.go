package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("distances", func() {
		wideKernel("planeDistances", "func(left, right []uint64, stride int, weights []uint64, sums *[1024]float64)", planeDistances).
			needs("hasVectorBitCounts")
		kernel("addPairDistances", "func(left, right []byte, steps []int, weights []float64, tables *[256]byte, counts *[1024]uint16, sums *[1024]float64)", addPairDistances)
	})
}

// The tile of distances, as in package simd.
const (
	distanceRows  = 8
	distanceStrip = 128
	stepsInByte   = 31 // a step adds at most 8
)

// planeDistances compares the left band with two right bands at a time.
func planeDistances(v vector) {
	const bands, stepBytes = 2, 2 * 8 * distanceRows
	first, stride, out, rounds := base("right"), v.stride("stride"), integer("sums"), GP64()
	MOVQ(U32(distanceStrip/distanceRows/bands), rounds)
	repeat(rounds, func() {
		left, right, weights, sums := base("left"), copyOf(first), base("weights"), v.zeros(bands*distanceRows)
		repeat(length("weights"), func() {
			weight := v.apply(VPBROADCASTQ, Mem{Base: weights})
			fourfold := v.apply(VPSLLQ, U8(2), weight)
			var ones, twos []value
			for _, band := range []Mem{{Base: right}, {Base: right, Index: stride, Scale: 1}} {
				ones, twos = append(ones, v.load(band)), append(twos, v.load(band.Offset(v.bytes)))
			}
			for row := range distanceRows {
				one := v.apply(VPBROADCASTQ, Mem{Base: left, Disp: 8 * row})
				two := v.apply(VPBROADCASTQ, Mem{Base: left, Disp: 8*row + v.bytes})
				for band := range bands {
					differ, sum := v.apply(VPXORQ, ones[band], one), sums[bands*row+band]
					VPMADD52LUQ(weight, v.apply(VPOPCNTQ, differ), sum)
					VPTERNLOGQ(U8(0x06), twos[band], two, differ) // (two ^ twos) &^ differ
					VPMADD52LUQ(fourfold, v.apply(VPOPCNTQ, differ), sum)
				}
			}
			ADDQ(U32(stepBytes), left)
			ADDQ(U32(stepBytes), right)
			ADDQ(U8(8), weights)
		})
		for k, sum := range sums {
			VMOVUPS(v.apply(VCVTUQQ2PD, sum), Mem{Base: out, Disp: k/bands*8*distanceStrip + k%bands*v.bytes})
		}
		LEAQ(Mem{Base: first, Index: stride, Scale: bands}, first)
		ADDQ(U32(bands*v.bytes), out)
	})
}

// A pairTile is the share of the tile that fits the registers: some rows by two vectors of bytes.
type pairTile struct {
	v                     vector
	row, rows, column     int
	left, right           reg.Register
	tables, counts, total reg.Register
}

func addPairDistances(v vector) {
	t := pairTile{v: v, rows: v.bytes / 8, tables: integer("tables"), counts: integer("counts"), total: integer("sums")}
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
func (t pairTile) at(tile reg.Register, size, row, column int) Mem {
	return Mem{Base: tile, Disp: size * ((t.row+row)*distanceStrip + t.column + column)}
}

// countGroup sets counts to the distances over some steps, at least one.
func (t pairTile) countGroup(steps reg.Register) {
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
func (t pairTile) countBytes(steps reg.Register) []value {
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
func (t pairTile) widen(sums []value, add bool) {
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
func (t pairTile) weighCounts(weight value) {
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
