package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vector is a register width and an element size. Its methods emit the same
// operation for AVX2 and AVX-512, in either precision. They take operands in
// the order of the formula, and the last may be in memory.
type vector struct {
	bytes int
	size  precision
}

// A value is a vector register.
type value = reg.VecVirtual

func (v vector) avx512() bool { return v.bytes == 64 }
func (v vector) lanes() int   { return v.bytes / int(v.size) }

func (v vector) set() string {
	if v.avx512() {
		return "AVX512"
	}
	return "AVX2"
}

// pick chooses by precision.
func pick[F any](v vector, forSingle, forDouble F) F {
	if v.size == single {
		return forSingle
	}
	return forDouble
}

// register returns a new register with undefined contents.
func (v vector) register() value {
	if v.avx512() {
		return ZMM()
	}
	return YMM()
}

// apply emits an instruction whose destination, a new register, follows the given operands.
func (v vector) apply(instruction func(...Op), operands ...Op) value {
	result := v.register()
	instruction(append(operands, result)...)
	return result
}

func (v vector) zero() value {
	r := v.register()
	VXORPS(r, r, r)
	return r
}

// load copies a register or reads memory.
func (v vector) load(from Op) value { return v.apply(VMOVUPS, from) }

// splat fills a register with one element of memory, or the lowest of an XMM register.
func (v vector) splat(from Op) value { return v.apply(pick(v, VBROADCASTSS, VBROADCASTSD), from) }

// parameter fills a register with a floating-point parameter.
func (v vector) parameter(name string) value {
	address, err := Param(name).Resolve()
	check(err)
	return v.splat(address.Addr)
}

// constant fills a register with x.
func (v vector) constant(x float64) value {
	return v.pattern(pick(v, uint64(math.Float32bits(float32(x))), math.Float64bits(x)))
}

// pattern fills each element of a register with the given bits.
func (v vector) pattern(bits uint64) value { return v.splat(table(fmt.Sprintf("bits%x", bits), bits)) }

var tables = map[string]Mem{}

// table returns the address of read-only words, which are emitted once for each name.
func table(name string, words ...uint64) Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i, word := range words {
			DATA(8*i, U64(word))
		}
	}
	return tables[name]
}

func (v vector) add(a, b Op) value { return v.apply(pick(v, VADDPS, VADDPD), b, a) }
func (v vector) sub(a, b Op) value { return v.apply(pick(v, VSUBPS, VSUBPD), b, a) }
func (v vector) mul(a, b Op) value { return v.apply(pick(v, VMULPS, VMULPD), b, a) }
func (v vector) div(a, b Op) value { return v.apply(pick(v, VDIVPS, VDIVPD), b, a) }
func (v vector) sqrt(a Op) value   { return v.apply(pick(v, VSQRTPS, VSQRTPD), a) }
func (v vector) and(a, b Op) value { return v.apply(VANDPS, b, a) }
func (v vector) xor(a, b Op) value { return v.apply(VXORPS, b, a) }
func (v vector) abs(a Op) value    { return v.and(v.pattern(1<<(8*v.size-1)-1), a) }

// min and max give b if either is NaN.
func (v vector) min(a, b Op) value { return v.apply(pick(v, VMINPS, VMINPD), b, a) }
func (v vector) max(a, b Op) value { return v.apply(pick(v, VMAXPS, VMAXPD), b, a) }

// accumulate emits sum += a.
func (v vector) accumulate(sum, a Op) { pick(v, VADDPS, VADDPD)(a, sum, sum) }

// addProduct emits sum += a·b, rounded once.
func (v vector) addProduct(sum, a, b Op) { pick(v, VFMADD231PS, VFMADD231PD)(b, a, sum) }

// subProduct emits sum −= a·b, rounded once.
func (v vector) subProduct(sum, a, b Op) { pick(v, VFNMADD231PS, VFNMADD231PD)(b, a, sum) }

// polynomial returns Σ coefficientsᵢ·xⁱ.
func (v vector) polynomial(x value, coefficients ...float64) value {
	p := v.constant(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		pick(v, VFMADD213PS, VFMADD213PD)(v.constant(coefficients[i]), x, p)
	}
	return p
}

// Predicates of compare. Only notLess holds for a NaN.
const (
	equal   = 0x00
	less    = 0x11
	notLess = 0x15
)

// compare returns the mask of the lanes where the predicate holds of a and b.
func (v vector) compare(a Op, predicate uint8, b Op) Op {
	mask := v.mask()
	pick(v, VCMPPS, VCMPPD)(U8(predicate), b, a, mask)
	return mask
}

// mask returns a new register for a mask.
func (v vector) mask() Op {
	if v.avx512() {
		return K()
	}
	return YMM()
}

// choose returns yes in the lanes of the mask and no in the others.
func (v vector) choose(mask, yes, no Op) value {
	if v.avx512() {
		return v.apply(pick(v, VBLENDMPS, VBLENDMPD), yes, no, mask)
	}
	result := YMM()
	pick(v, VBLENDVPS, VBLENDVPD)(mask, yes, no, result)
	return result
}

// fold combines the lanes of x, with an instruction such as VADDPD, into the lowest lane of an XMM register.
func (v vector) fold(combine func(...Op), x value) value {
	half, result, other := YMM(), XMM(), XMM()
	if v.avx512() {
		VEXTRACTF64X4(U8(1), x, half)
		combine(x.AsY(), half, half)
	} else {
		half = x
	}
	VEXTRACTF128(U8(1), half, result)
	combine(half.AsX(), result, result)
	VUNPCKHPD(result, result, other)
	combine(other, result, result)
	if v.size == single {
		VMOVSHDUP(result, other)
		combine(other, result, result)
	}
	return result
}

// total returns the sum of all lanes of the registers, in the lowest lane of an XMM register.
func (v vector) total(parts ...value) value {
	for ; len(parts) > 1; parts = parts[2:] {
		parts = append(parts, v.add(parts[0], parts[1]))
	}
	return v.fold(pick(v, VADDPS, VADDPD), parts[0])
}

// zeros returns n registers of zeros.
func (v vector) zeros(n int) []value {
	registers := make([]value, n)
	for i := range registers {
		registers[i] = v.zero()
	}
	return registers
}
