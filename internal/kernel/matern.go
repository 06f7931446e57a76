package kernel

import (
	"math"

	"github.com/ridge/ridge/internal/simd"
)

// A maternCurve turns squared distances, in length scales, into Matérn's kernel. spare is as long as squares.
type maternCurve func(squares, spare []float64)

// MaternPolynomial returns c such that Matérn's kernel is (1 + c₀s + c₁s²)·exp(−s), if ν has that form.
func MaternPolynomial(nu float64) (c [2]float64, closed bool) {
	c, closed = map[float64][2]float64{0.5: {0, 0}, 1.5: {1, 0}, 2.5: {1, 1.0 / 3}}[nu]
	return c, closed
}

func newMaternCurve(nu float64) maternCurve {
	if c, closed := MaternPolynomial(nu); closed {
		return func(squares, spare []float64) {
			simd.Sqrt(squares, squares)
			simd.Scale(-math.Sqrt(2*nu), squares)
			simd.Exp(spare, squares)
			for i, s := range squares {
				squares[i] = spare[i] * (1 - s*(c[0]-s*c[1]))
			}
		}
	}
	return newMaternTable(nu).evaluate
}

// A mixture is Matérn's kernel as a mixture of Gaussians, E[exp(−r²ν/2G)] for G ~ Gamma(ν).
// The trapezoidal rule in log G converges geometrically, so it needs no Bessel function.
type mixture struct{ rates, weights []float64 }

func newMixture(nu float64) mixture {
	var m mixture
	logWeight := func(u float64) float64 { return -nu * (math.Expm1(u) - u) }
	step := min(0.2, 0.5/math.Sqrt(nu))
	for _, direction := range []float64{1, -1} {
		for u := direction * step / 2; logWeight(u) > -42; u += direction * step {
			m.rates, m.weights = append(m.rates, -math.Exp(min(-u, 700))/2), append(m.weights, math.Exp(logWeight(u)))
		}
	}
	simd.Scale(1/simd.Sum(m.weights), m.weights)
	return m
}

func (m mixture) at(square float64) float64 {
	terms := make([]float64, len(m.rates))
	simd.Axpy(square, m.rates, terms)
	simd.Exp(terms, terms)
	return simd.Dot(terms, m.weights)
}

// A maternTable holds the kernel as Chebyshev series in log r², one for each short interval.
type maternTable struct {
	mixture
	series [tableIntervals][seriesLength]float64
}

const (
	tableStart     = -64.0 // log r²
	tableStep      = 0.5
	tableIntervals = 154 // past which the kernel is 0 to the last digit
	seriesLength   = 12
)

func newMaternTable(nu float64) *maternTable {
	table := &maternTable{mixture: newMixture(nu)}
	for interval := range table.series {
		for node := range seriesLength {
			angle := math.Pi * (float64(node) + 0.5) / seriesLength
			value := table.at(math.Exp(tableStart + tableStep*(float64(interval)+(1+math.Cos(angle))/2)))
			for k := range seriesLength {
				table.series[interval][k] += 2 * value * math.Cos(float64(k)*angle) / seriesLength
			}
		}
	}
	return table
}

func (table *maternTable) evaluate(squares, logs []float64) {
	simd.Log(logs, squares)
	for i, square := range squares {
		switch place := (logs[i] - tableStart) / tableStep; {
		case square == 0:
			squares[i] = 1
		case place < 0:
			squares[i] = table.at(square)
		case place < tableIntervals:
			series, x := &table.series[int(place)], 2*(place-math.Floor(place))-1
			var last, before float64 // Clenshaw's recurrence
			for k := seriesLength - 1; k > 0; k-- {
				last, before = series[k]-before+2*x*last, last
			}
			squares[i] = series[0]/2 - before + x*last
		default:
			squares[i] = 0
		}
	}
}
