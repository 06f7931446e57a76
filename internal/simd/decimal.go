package simd

import (
	"math"
	"sync"
)

// DecimalMargin is how many bytes before a cell's end ParseDecimals may read.
const DecimalMargin = 32

const (
	longestDecimal = 24  // bytes
	largestPower   = 270 // beyond it the error terms could underflow
	// A scale is the offset in bytes of an entry of powersOfTen.
	negativeScale = 16
	scalePerPower = 32
	unitScale     = (largestPower + 1) * scalePerPower
)

// ParseDecimals reads the cells text[starts[i]:ends[i]], each of them digits
// with an optional sign and decimal mark, times 10^exponents[i] unless
// exponents is nil. Each value is rounded exactly as strconv.ParseFloat's.
//
// It gives NaN for any other cell, for one of over 24 bytes or 19 significant
// digits, for a power of ten beyond ±270 and for a number too near a tie, and
// reports whether there was no such cell. The caller vouches that
// starts[i] ≤ ends[i] and DecimalMargin ≤ ends[i] ≤ len(text).
func ParseDecimals(values []float64, text []byte, starts, ends, exponents []int32, mark byte) (all bool) {
	const batch, lanes = 256, 8
	var digits, scales [batch]uint64
	marks, powers, all := uint64(mark^'0')*everyByte, powersOfTen(), true
	for i := 0; i < len(values); {
		n, whole := min(len(values)-i, batch), len(values)-i >= lanes
		if whole {
			n -= n % lanes
			readDigits(digits[:n], scales[:n], text, starts[i:i+n], ends[i:i+n], marks, unitScale)
		} else {
			readDigitsGo(digits[:n], scales[:n], text, starts[i:i+n], ends[i:i+n], marks, unitScale)
		}
		if exponents != nil {
			raise(scales[:n], exponents[i:i+n])
		}
		if whole {
			all = scaleDigits(values[i:i+n], digits[:n], scales[:n], powers) == 0 && all
		} else {
			all = scaleDigitsGo(values[i:i+n], digits[:n], scales[:n], powers) == 0 && all
		}
		i += n
	}
	return all
}

// raise multiplies each scale by a power of ten.
func raise(scales []uint64, exponents []int32) {
	for i, scale := range scales {
		raised := scale + uint64(exponents[i])*scalePerPower
		if scale == 0 || raised >= 2*unitScale {
			raised = 0
		}
		scales[i] = raised
	}
}

// readDigitsGo gives each cell's digits as an integer, and the scale of its sign
// and power of ten, which is 0 where it cannot be read.
func readDigitsGo(digits, scales []uint64, text []byte, starts, ends []int32, marks, unit uint64) {
	for i := range digits {
		digits[i], scales[i] = readCell(text[starts[i]:ends[i]], byte(marks)^'0', unit)
	}
}

func readCell(cell []byte, mark byte, scale uint64) (uint64, uint64) {
	if len(cell) == 0 || len(cell) > longestDecimal {
		return 0, 0
	}
	if cell[0] == '-' {
		scale += negativeScale
	}
	if cell[0] == '-' || cell[0] == '+' {
		cell = cell[1:]
	}
	number, marks := uint64(0), 0
	for i, c := range cell {
		switch {
		case c-'0' <= 9 && number < 1e18:
			number = 10*number + uint64(c-'0')
		case c == mark && marks == 0:
			marks, scale = 1, scale-uint64(len(cell)-1-i)*scalePerPower
		default:
			return 0, 0
		}
	}
	if len(cell) == marks {
		return 0, 0
	}
	return number, scale
}

// scaleDigitsGo multiplies in double-double, which leaves a relative error
// below 2⁻⁹⁴. Where the product rounds alike when moved 2⁻⁹⁰ either way, so does
// the exact number. It returns 0 unless it wrote a NaN.
func scaleDigitsGo(values []float64, digits, scales []uint64, powers [][2]float64) (doubted uint64) {
	for i := range values {
		power := powers[scales[i]/negativeScale]
		upper, lower := float64(float64(uint32(digits[i]>>32))*0x1p32), float64(uint32(digits[i]))
		number := upper + lower
		product := float64(number * power[0])
		rest := math.FMA(lower-(number-upper), power[0], math.FMA(number, power[1], math.FMA(number, power[0], -product)))
		slack := float64(product * 0x1p-90)
		if values[i] = math.Copysign(product+(rest+slack), product); values[i] != product+(rest-slack) {
			values[i], doubted = math.NaN(), 1
		}
	}
	return doubted
}

// powersOfTen lists 10ᵏ and −10ᵏ, each as the sum of two doubles, for k from
// −largestPower to largestPower. Two entries of NaN come first.
var powersOfTen = sync.OnceValue(func() [][2]float64 {
	powers := make([][2]float64, 2*unitScale/negativeScale)
	set := func(k int, high, low float64) (float64, float64) {
		sum := high + low
		low -= sum - high
		at := (unitScale + k*scalePerPower) / negativeScale
		powers[at], powers[at+1] = [2]float64{sum, low}, [2]float64{-sum, -low}
		return sum, low
	}
	set(-largestPower-1, math.NaN(), 0)
	up, upRest := set(0, 1, 0)
	down, downRest := up, upRest
	for k := 1; k <= largestPower; k++ {
		product, quotient := float64(up*10), down/10
		up, upRest = set(k, product, math.FMA(upRest, 10, math.FMA(up, 10, -product)))
		down, downRest = set(-k, quotient, (math.FMA(quotient, -10, down)+downRest)/10)
	}
	return powers
})
