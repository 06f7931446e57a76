package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A scale carries values to pixels: low goes to from, and high to to.
type scale struct {
	Axis
	low, high float64 // logarithms, on a Log axis
	from, to  float64
}

// newScale returns the scale of an axis that holds the given values, with a margin as a share of their range.
func newScale(axis Axis, margin float64, lists [][]float64) scale {
	s := scale{Axis: axis, low: math.Inf(1), high: math.Inf(-1)}
	if axis.Min < axis.Max {
		lists, margin = [][]float64{{axis.Min, axis.Max}}, 0
	}
	for _, values := range lists {
		for _, value := range values {
			if v := s.transform(value); finite(v) {
				s.low, s.high = min(s.low, v), max(s.high, v)
			}
		}
	}
	size := max(math.Abs(s.low), math.Abs(s.high))
	switch extra := margin * (s.high - s.low); {
	case s.low > s.high:
		s.low, s.high = 0, 1
	case size < 1e-290 || s.Log && s.low == s.high:
		s.low, s.high = s.low-1, s.high+1
	case s.high-s.low <= 1e-12*size:
		s.low, s.high = s.low-size/10, s.high+size/10
	default:
		s.low, s.high = s.low-extra, s.high+extra
	}
	if s.Log {
		s.low, s.high = min(max(s.low, -307), 306), max(min(s.high, 307), -306) // where every tick is a float64
	}
	return s
}

func finite(v float64) bool { return math.Abs(v) <= 1e307 }

func (s *scale) transform(value float64) float64 {
	if s.Log {
		return math.Log10(value)
	}
	return value
}

func (s *scale) at(value float64) float64 {
	return s.from + (s.transform(value)-s.low)/(s.high-s.low)*(s.to-s.from)
}

// perPixel returns the range that one pixel stands for.
func (s *scale) perPixel() float64 { return (s.high - s.low) / math.Abs(s.to-s.from) }

// widen grows the range about its middle until a pixel stands for so much.
func (s *scale) widen(perPixel float64) {
	extra := (perPixel - s.perPixel()) * math.Abs(s.to-s.from) / 2
	s.low, s.high = s.low-extra, s.high+extra
}

// ticks returns round values that are at least about so many pixels apart.
func (s *scale) ticks(apart float64) []Tick {
	least := min(apart*s.perPixel(), (s.high-s.low)/3)
	switch {
	case !s.Log && s.Whole:
		return evenTicks(s.low, s.high, max(least, 1))
	case !s.Log:
		return evenTicks(s.low, s.high, least)
	case s.high-s.low < 0.8:
		low, high := math.Pow(10, s.low), math.Pow(10, s.high)
		return evenTicks(low, high, (high-low)/5)
	}
	multiples, stride := []float64{1}, math.Ceil(least)
	if s.high-s.low < 2.5 {
		multiples = []float64{1, 3}
	}
	if s.high-s.low < 1.6 {
		multiples = []float64{1, 2, 5}
	}
	var ticks []Tick
	plain := s.low > -4 && s.high < 5
	for power := math.Floor(s.low/stride) * stride; power <= s.high; power += stride {
		for _, multiple := range multiples {
			if v := power + math.Log10(multiple); v >= s.low-1e-9 && v <= s.high+1e-9 {
				tick := Tick{At: multiple * math.Pow10(int(power))}
				if tick.Label = strings.TrimPrefix(scientific(tick.At, 0), "1×"); plain {
					tick.Label = strconv.FormatFloat(tick.At, 'f', max(0, -int(power)), 64)
				}
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// evenTicks returns the multiples of the least step of 1, 2 or 5 times a power of ten that is at least so large.
func evenTicks(low, high, least float64) (ticks []Tick) {
	power := int(math.Floor(math.Log10(least)))
	multiples := []float64{1, 2, 5, 10}
	multiple := multiples[slices.IndexFunc(multiples, func(m float64) bool { return m == 10 || m*math.Pow10(power) >= least*0.999 })]
	if multiple == 10 {
		multiple, power = 1, power+1
	}
	step, size := multiple*math.Pow10(power), max(math.Abs(low), math.Abs(high))
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9; i++ {
		tick := Tick{At: i * step, Label: "0"}
		switch {
		case i == 0:
		case size >= 1e7 || size < 1e-4:
			tick.Label = scientific(tick.At, max(0, int(math.Floor(math.Log10(size)))-power))
		default:
			tick.Label = strings.Replace(strconv.FormatFloat(tick.At, 'f', max(0, -power), 64), "-", "−", 1)
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

// The signs of an exponent, as strconv writes them and raised.
const lowered, raised = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"

// scientific writes a value as 2×10⁵ or −1.5×10⁻⁷.
func scientific(value float64, decimals int) string {
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', decimals, 64), "e")
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it
	return strings.Replace(digits, "-", "−", 1) + "×10" + respelled(strconv.Itoa(power), lowered, raised)
}

// respelled puts text, which is in one alphabet, into another.
func respelled(text, from, to string) string {
	return strings.Map(func(r rune) rune { return []rune(to)[slices.Index([]rune(from), r)] }, text)
}

// scales returns the scales that hold the series of some panels, on the axes of the first.
func scales(panels ...Panel) (x, y scale) {
	var xs, ys [][]float64
	for _, p := range panels {
		for _, s := range p.Series {
			xs, ys = append(xs, s.X), append(ys, s.Y, s.Upper)
		}
	}
	return newScale(panels[0].X, 0.02, xs), newScale(panels[0].Y, 0.06, ys)
}

// ShareY gives the linear Y axes of some panels one range, so that they can be compared.
func ShareY(panels []Panel) {
	_, y := scales(panels...)
	for i := range panels {
		panels[i].Y.Min, panels[i].Y.Max = y.low, y.high
	}
}
