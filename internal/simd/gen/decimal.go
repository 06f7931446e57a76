package main

import (
	"math"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Both kernels take whole vectors only, with one cell in each 64-bit lane.
func init() {
	family("decimal", func() {
		kernel("readDigits", "func(digits, scales []uint64, text []byte, starts, ends []int32, marks, unit uint64)", readDigits)
		kernel("scaleDigits", "func(values []float64, digits, scales []uint64, powers [][2]float64) uint64", scaleDigits)
	})
}

// pairs reads two words for each lane, at the address that at gives for it. It
// does the work of two gathers, which are slow on many processors.
func (v vector) pairs(at func(lane int) Mem) (first, second value) {
	halves := [2]value{v.register(), v.register()}
	for lane := range v.lanes() {
		switch half := halves[lane%2]; {
		case lane < 2 && v.avx512():
			VBROADCASTF32X4(at(lane), half)
		case lane < 2:
			VBROADCASTF128(at(lane), half)
		case v.avx512():
			VINSERTF32X4(U8(lane/2), at(lane), half, half)
		default:
			VINSERTF128(U8(1), at(lane), half, half)
		}
	}
	return v.apply(VPUNPCKLQDQ, halves[1], halves[0]), v.apply(VPUNPCKHQDQ, halves[1], halves[0])
}

func (v vector) either(a, b Op) value     { return v.apply(VORPS, b, a) }
func (v vector) beyond(a, b Op) value     { return v.apply(VPSUBUSW, b, a) } // max(a − b, 0), in 16 bits
func (v vector) up(a Op, n uint8) value   { return v.apply(VPSLLQ, U8(n), a) }
func (v vector) down(a Op, n uint8) value { return v.apply(VPSRLQ, U8(n), a) }

// where returns x in the elements of the mask and 0 in the others. With
// AVX-512, move is the zeroing move for the size of the elements.
func (v vector) where(move func(x, mask, to Op), mask, x Op) value {
	if !v.avx512() {
		return v.and(mask, x)
	}
	result := v.register()
	move(x, mask, result)
	return result
}

// lastBits returns the part that falls in the given word of a mask of a cell's last count bits.
func (v vector) lastBits(word int, count value) value {
	return v.apply(VPSLLVQ, v.beyond(v.pattern(uint64(64*(word+1))), count), v.pattern(math.MaxUint64))
}

// cellWords is one cell in each lane, as the words that end with it. Word 0 is
// the last, and the last byte of a word is its highest.
type cellWords struct {
	vector
	words []value
	size  value // in bits
	fault value // not 0 if the cell is not a short decimal
}

func readDigits(v vector) {
	digits, scales, text, starts, ends := base("digits"), base("scales"), base("text"), base("starts"), base("ends")
	mark, unit := v.parameter("marks"), v.parameter("unit")
	v.wholeVectors(length("digits"), func(i reg.Register) {
		wordsBefore := func(distance int) (value, value) {
			return v.pairs(func(lane int) Mem {
				end := GP64()
				MOVL(Mem{Base: ends, Index: i, Scale: 4, Disp: 4 * lane}, end.As32())
				return Mem{Base: text, Index: end, Scale: 1, Disp: -distance}
			})
		}
		offsets := func(array reg.Register) value { return v.apply(VPMOVZXDQ, Mem{Base: array, Index: i, Scale: 4}) }
		count := v.apply(VPMINUD, v.pattern(255), v.apply(VPSUBQ, offsets(starts), offsets(ends)))
		size := v.up(count, 3)
		convert := func(words ...value) {
			c := cellWords{v, words, size, v.beyond(size, v.pattern(uint64(64*len(words))))}
			scale := v.apply(VPADDQ, c.takeSign(), unit)
			scale = v.apply(VPSUBQ, v.up(c.takeMark(mark), 2), scale)
			VMOVUPS(c.number(), Mem{Base: digits, Index: i, Scale: 8})
			valid := v.matching(VPCMPEQQ, c.fault, v.zero())
			VMOVUPS(v.where(VMOVDQU64_Z, valid, scale), Mem{Base: scales, Index: i, Scale: 8})
		}
		long, done := label("long"), label("converted")
		second, last := wordsBefore(16)
		longer := v.topBits(v.apply(VPSUBQ, count, v.pattern(16)))
		TESTQ(longer, longer)
		JNZ(LabelRef(long))
		convert(last, second)
		JMP(LabelRef(done))
		Label(long)
		_, third := wordsBefore(32)
		convert(last, second, third)
		Label(done)
	})
}

// takeSign leaves the digits' values in the words and zeros before them. It returns 16 for a minus.
func (c *cellWords) takeSign() value {
	var first value
	for j, word := range c.words {
		// A count outside the word shifts everything out.
		shifted := c.apply(VPSRLVQ, c.apply(VPSUBQ, c.size, c.pattern(uint64(64*(j+1)))), word)
		if j > 0 {
			shifted = c.either(first, shifted)
		}
		first = shifted
	}
	first = c.and(first, c.pattern(0xff))
	is := func(sign uint64) value {
		return c.where(VMOVDQU64_Z, c.matching(VPCMPEQQ, first, c.pattern(sign)), c.pattern(8))
	}
	minus := is('-')
	c.size = c.apply(VPSUBQ, c.either(minus, is('+')), c.size)
	for j, word := range c.words {
		c.words[j] = c.and(c.xor(word, c.pattern('0'*everyByte)), c.lastBits(j, c.size))
	}
	return c.apply(VPADDQ, minus, minus)
}

// takeMark moves the digits before the decimal mark over it, and returns the
// number of bits after it. A second mark stays, and fails as a digit.
func (c *cellWords) takeMark(mark value) value {
	var found value
	for j, word := range c.words {
		// Each byte holds the number of bits from its own start to the cell's end.
		distances := c.pattern(bits.ReverseBytes64(0x4038302820181008) + uint64(64*j)*everyByte)
		here := c.where(VMOVDQU8_Z, c.matching(VPCMPEQB, word, mark), distances)
		if j > 0 {
			here = c.either(found, here)
		}
		found = here
	}
	from, eight := c.register(), c.pattern(8)
	VPSADBW(c.zero(), found, from)
	shortest := c.apply(VPADDQ, eight, c.apply(VPMINUD, eight, from))
	c.fault = c.either(c.fault, c.beyond(shortest, c.size))
	// Without a mark this wraps, and every digit stays where it is.
	after := c.apply(VPSUBW, eight, from)
	for j, word := range c.words {
		moved := c.up(word, 8)
		if j+1 < len(c.words) {
			moved = c.either(moved, c.down(c.words[j+1], 56))
		}
		if stay := c.lastBits(j, after); c.avx512() {
			const selectByLast = 0xd8
			VPTERNLOGQ(U8(selectByLast), stay, word, moved)
			c.words[j] = moved
		} else {
			c.words[j] = c.xor(moved, c.and(c.xor(moved, word), stay))
		}
	}
	return c.beyond(from, eight)
}

// number returns the integer that the digits spell.
func (c *cellWords) number() value {
	times := func(x value, factor uint64) value { return c.apply(VPMULUDQ, c.pattern(factor), x) }
	var largest, total value
	for j, word := range c.words {
		twos := c.apply(VPMADDUBSW, c.pattern(0x010a010a010a010a), word)
		fours := c.apply(VPMADDWD, c.pattern(0x0001006400010064), twos)
		eight := c.apply(VPADDQ, c.down(fours, 32), times(fours, 1e4))
		switch j {
		case 0:
			largest, total = word, eight
			continue
		case 1:
			eight = times(eight, 1e8)
		case 2:
			// Three more digits fit, and then each factor of 10¹⁶ has a 32-bit partner.
			limit := c.pattern(999)
			c.fault = c.either(c.fault, c.xor(limit, c.apply(VPMAXUD, limit, eight)))
			eight = times(times(eight, 3125e3), 32e8)
		}
		largest, total = c.apply(VPMAXUB, word, largest), c.apply(VPADDQ, eight, total)
	}
	c.fault = c.either(c.fault, c.apply(VPSUBUSB, c.pattern(9*everyByte), largest))
	return total
}

func scaleDigits(v vector) {
	values, digits, scales, powers, doubted := base("values"), base("digits"), base("scales"), base("powers"), v.zero()
	v.wholeVectors(length("values"), func(i reg.Register) {
		power, powerRest := v.pairs(func(lane int) Mem {
			return Mem{Base: powers, Index: copyOf(Mem{Base: scales, Index: i, Scale: 8, Disp: 8 * lane}), Scale: 1}
		})
		// 32 bits laid in the fraction of a power of two are converted by subtracting it.
		half := func(x value, origin float64) value {
			o := v.constant(origin)
			return v.sub(v.either(x, o), o)
		}
		whole := v.load(Mem{Base: digits, Index: i, Scale: 8})
		upper, lower := half(v.down(whole, 32), 0x1p84), half(v.and(whole, v.pattern(math.MaxUint32)), 0x1p52)
		number := v.add(upper, lower)
		numberRest := v.sub(lower, v.sub(number, upper))

		product := v.mul(number, power)
		rest := v.load(product)
		VFMSUB231PD(power, number, rest)
		v.addProduct(rest, number, powerRest)
		v.addProduct(rest, numberRest, power)
		slack := v.mul(product, v.constant(0x1p-90))
		rounded := v.add(product, v.add(rest, slack))
		const unequalOrNaN = 0x04
		differ := v.compare(rounded, unequalOrNaN, v.add(product, v.sub(rest, slack)))
		doubt := v.where(VMOVDQU64_Z, differ, v.pattern(math.MaxUint64))
		VORPS(doubt, doubted, doubted)
		sign := v.and(product, v.pattern(1<<63))
		VMOVUPS(v.either(v.either(rounded, sign), doubt), Mem{Base: values, Index: i, Scale: 8})
	})
	Store(v.topBits(doubted), ReturnIndex(0))
}
