package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() {
	family("elementary", func() {
		kernel("exp", "func(dst, src []T)", mapped(vector.exp))
		kernel("sqrt", "func(dst, src []T)", mapped(func(v vector, x value) value { return v.sqrt(x) }))
		kernel("log", "func(dst, src []float64)", mapped(vector.log))
		kernel("log1p", "func(dst, src []float64)", mapped(vector.log1p))
		kernel("cos", "func(dst, src []float64)", mapped(vector.cos))
	})
}

// mapped returns the kernel that applies f to each element.
func mapped(f func(vector, value) value) func(vector) {
	return func(v vector) {
		dst, src := base("dst"), base("src")
		v.sweep(length("dst"), 1, func(s step) { s.store(dst, f(v, s.load(src))) })
	}
}

// rounder returns the number whose addition rounds to an integer and leaves that in the low bits.
func (v vector) rounder() value { return v.constant(pick(v, 0x1.8p23, 0x1.8p52)) }

// inverseFactorials returns count terms 1/first!, sign/(first+gap)!, sign²/(first+2·gap)!, …
func inverseFactorials(first, gap, count int, sign float64) []float64 {
	terms := make([]float64, count)
	for i := range terms {
		terms[i] = math.Pow(sign, float64(i)) / math.Gamma(float64(first+i*gap+1))
	}
	return terms
}

// ln2Hi has few enough digits for its product with an exponent to be exact in either precision.
const (
	ln2Hi = 0x1.62e4p-1
	ln2Lo = math.Ln2 - ln2Hi
)

// exp returns eˣ = 2ⁿ·eʳ, where |r| ≤ ½·ln 2 and Taylor's series gives eʳ.
func (v vector) exp(x value) value {
	x = v.min(v.constant(pick(v, 89.0, 710)), v.max(v.constant(pick(v, -104.0, -746)), x))
	n := v.rounder()
	v.addProduct(n, x, v.constant(math.Log2E))
	n = v.sub(n, v.rounder())
	v.subProduct(x, n, v.constant(ln2Hi))
	v.subProduct(x, n, v.constant(ln2Lo))
	series := v.polynomial(x, inverseFactorials(0, 1, pick(v, 8, 14), 1)...)
	if v.avx512() {
		return v.apply(pick(v, VSCALEFPS, VSCALEFPD), n, series)
	}
	// Two factors reach the subnormal numbers and infinity.
	half := v.rounder()
	v.addProduct(half, n, v.constant(0.5))
	half = v.sub(half, v.rounder())
	return v.mul(v.mul(series, v.powerOfTwo(half)), v.powerOfTwo(v.sub(n, half)))
}

// powerOfTwo returns 2ⁿ for a whole n in the range of normal numbers.
func (v vector) powerOfTwo(n value) value {
	biased := v.add(n, v.constant(pick(v, 0x1.8p23+127, 0x1.8p52+1023)))
	return v.apply(pick(v, VPSLLD, VPSLLQ), pick(v, U8(23), U8(52)), biased)
}

// log returns the natural logarithm of doubles.
func (v vector) log(x value) value { return v.logPlus(x, v.zero()) }

// log1p returns log(1 + x) of doubles, making up for the rounding of the sum.
func (v vector) log1p(x value) value {
	u := v.add(x, v.constant(1))
	return v.logPlus(u, v.div(v.sub(x, v.sub(u, v.constant(1))), u))
}

// logPlus returns log x + small. With x = 2ⁿ·(1 + f) and s = f/(2 + f),
// log(1 + f) = 2·atanh s = f − s·(f − 2s²/3 − 2s⁴/5 − …).
func (v vector) logPlus(x, small value) value {
	n, mantissa := v.split(x)
	f := v.sub(mantissa, v.constant(1))
	s := v.div(f, v.add(f, v.constant(2)))
	square := v.mul(s, s)
	var terms []float64
	for k := 3.0; k <= 21; k += 2 {
		terms = append(terms, 2/k)
	}
	rest := v.load(f)
	v.subProduct(rest, square, v.polynomial(square, terms...))
	v.addProduct(small, n, v.constant(ln2Lo))
	v.subProduct(small, s, rest)
	y := v.add(f, small)
	v.addProduct(y, n, v.constant(ln2Hi))

	y = v.choose(v.compare(x, notLess, v.constant(math.Inf(1))), x, y)
	y = v.choose(v.compare(x, equal, v.zero()), v.constant(math.Inf(-1)), y)
	return v.choose(v.compare(x, less, v.zero()), v.constant(math.NaN()), y)
}

// split writes positive doubles as 2ⁿ·mantissa, with the mantissa in [√½, √2).
func (v vector) split(x value) (n, mantissa value) {
	subnormal := v.compare(x, less, v.constant(0x1p-1022))
	x = v.mul(x, v.choose(subnormal, v.constant(0x1p54), v.constant(1)))
	bias := v.choose(subnormal, v.constant(0x1p52+1023+54), v.constant(0x1p52+1023))
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	shifted := v.apply(VPADDQ, v.pattern(math.Float64bits(1)-rootHalf), x)
	n = v.sub(v.xor(v.apply(VPSRLQ, U8(52), shifted), v.constant(0x1p52)), bias)
	return n, v.apply(VPADDQ, v.pattern(rootHalf), v.and(shifted, v.pattern(1<<52-1)))
}

// cos returns the cosine of doubles below 2³⁰, as (−1)ⁿ·sin r with r = |x| − (n − ½)π in [−π/2, π/2].
func (v vector) cos(x value) value {
	const piHi, piMid, piLo = 0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109
	r := v.abs(x)
	turns := v.constant(0.5)
	v.addProduct(turns, r, v.constant(1/math.Pi))
	n := v.add(turns, v.rounder())
	sign := v.apply(VPSLLQ, U8(63), n)
	n = v.sub(v.sub(n, v.rounder()), v.constant(0.5))
	for _, part := range []float64{piHi, piMid, piLo} {
		v.subProduct(r, n, v.constant(part))
	}
	r = v.xor(r, sign)
	square := v.mul(r, r)
	v.subProduct(r, v.mul(r, square), v.polynomial(square, inverseFactorials(3, 2, 10, -1)...))
	return v.max(v.constant(-1), v.min(v.constant(1), r))
}
