package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	family("text", func() {
		kernel("markBytes", "func(marks [][4]uint64, text []byte, sought *[5]uint64) uint64", markBytes)
		kernel("listBits", "func(words []uint64, positions []int32, first int) int", listBits).needs("cpu.X86.HasAVX512VBMI2")
	})
}

// bitsOf returns the top bit of each byte of the vectors, which cover 64 bytes.
func (v vector) bitsOf(parts []Op) reg.Register {
	low, high := GP64(), GP64()
	if v.avx512() {
		KMOVQ(parts[0], low)
		return low
	}
	VPMOVMSKB(parts[0], low.As32())
	VPMOVMSKB(parts[1], high.As32())
	SHLQ(U8(32), high)
	ORQ(high, low)
	return low
}

func markBytes(v vector) {
	marks, text, table, seen := base("marks"), base("text"), integer("sought"), v.zero()
	var sought [5]value
	for i := range sought {
		sought[i] = v.splat(Mem{Base: table, Disp: 8 * i})
	}
	repeat(length("marks"), func() {
		var found [4][]Op
		for offset := 0; offset < 64; offset += v.bytes {
			x := v.load(Mem{Base: text, Disp: offset})
			VORPS(x, seen, seen)
			for i := range found {
				found[i] = append(found[i], v.matching(VPCMPEQB, x, sought[i]))
			}
			// The fifth byte shares the first one's mark.
			either, other := found[0][offset/v.bytes], v.matching(VPCMPEQB, x, sought[4])
			if v.avx512() {
				KORQ(other, either, either)
			} else {
				VPOR(other, either, either)
			}
		}
		for i, parts := range found {
			if to := (Mem{Base: marks, Disp: 8 * i}); v.avx512() {
				KMOVQ(parts[0], to)
			} else {
				MOVQ(v.bitsOf(parts), to)
			}
		}
		ADDQ(U8(64), text)
		ADDQ(U8(32), marks)
	})
	Store(v.topBits(seen), ReturnIndex(0))
}

// matching returns the mask of an integer comparison, such as VPCMPEQB, of a with b.
func (v vector) matching(comparison func(...Op), a, b Op) Op {
	mask := v.mask()
	comparison(b, a, mask)
	return mask
}

// topBits returns a number that is 0 unless some byte of x has its top bit set.
func (v vector) topBits(x value) reg.Register {
	if !v.avx512() {
		return v.bitsOf([]Op{x, x})
	}
	mask := K()
	VPMOVB2M(x, mask)
	return v.bitsOf([]Op{mask})
}

// listBits writes a fixed batch of positions for each word, whatever it holds,
// so that only a crowded word takes a branch.
func listBits(v vector) {
	words, start, first := base("words"), base("positions"), integer("first")
	to, list := copyOf(start), listByCounting(first)
	if v.avx512() {
		list = v.listByCompressing(first)
	}
	repeat(length("words"), func() {
		word, count := copyOf(Mem{Base: words}), GP64()
		POPCNTQ(word, count)
		list(word, count, to)
		LEAQ(Mem{Base: to, Index: count, Scale: 4}, to)
		ADDQ(U8(8), words)
	})
	SUBQ(start, to)
	SHRQ(U8(2), to)
	Store(to, ReturnIndex(0))
}

func listByCounting(first reg.Register) func(word, count, to reg.Register) {
	return func(word, count, to reg.Register) {
		done := label("listed")
		for i := range 64 {
			if i > 0 && i%4 == 0 && (i == 4 || i%8 == 0) {
				CMPQ(count, U8(i))
				JLE(LabelRef(done))
			}
			position := GP64()
			TZCNTQ(word, position)
			BLSRQ(word, word)
			ADDQ(first, position)
			MOVL(position.As32(), Mem{Base: to, Disp: 4 * i})
		}
		Label(done)
		ADDQ(U8(64), first)
	}
}

func (v vector) listByCompressing(first reg.Register) func(word, count, to reg.Register) {
	var counting [8]uint64
	for i := range counting {
		counting[i] = 0x0706050403020100 + uint64(i)*8*everyByte
	}
	indices, origin, advance := v.load(table("counting", counting[:]...)), v.register(), v.pattern(64<<32|64)
	VPBROADCASTD(first.(reg.GPVirtual).As32(), origin)
	return func(word, count, to reg.Register) {
		done, mask := label("listed"), K()
		KMOVQ(word, mask)
		packed := v.register()
		VPCOMPRESSB_Z(indices, mask, packed)
		for i := range 4 {
			quarter := packed.AsX()
			if i > 0 {
				CMPQ(count, U8(16*i))
				JLE(LabelRef(done))
				quarter = XMM()
				VEXTRACTI32X4(U8(i), packed, quarter)
			}
			VMOVUPS(v.apply(VPADDD, origin, v.apply(VPMOVZXBD, quarter)), Mem{Base: to, Disp: 64 * i})
		}
		Label(done)
		VPADDD(advance, origin, origin)
	}
}

// everyByte times a byte repeats it through a word.
const everyByte = 0x0101010101010101
