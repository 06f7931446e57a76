package design

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// spreadOf is Matrix.Spread, given each term's Σw(x − origin) and Σw(x − origin)².
// It measures from a row of the data, so a constant term gives exact zeros, or from 0 for
// a term that is known to have some. If digits cancel, it measures again from the mean.
func spreadOf(x Matrix, w []float64, hasZeros func(term int) bool, deviations func(origin []float64) (sums, squares []float64)) (mean, squares []float64) {
	rows, terms := x.Dims()
	mean = make([]float64, terms)
	total := totalWeight(w, rows)
	if total == 0 {
		return mean, make([]float64, terms)
	}
	copyRows(x, max(slices.IndexFunc(w, func(w float64) bool { return w > 0 }), 0), linalg.Of(1, terms, mean))
	for j := range mean {
		if hasZeros(j) {
			mean[j] = 0
		}
	}
	for pass, again := 0, true; again && pass < 2; pass++ {
		var sums []float64
		sums, squares = deviations(mean)
		again = false
		for j, sum := range sums {
			lost := sum / total * sum
			mean[j], squares[j] = mean[j]+sum/total, max(squares[j]-lost, 0)
			again = again || lost > 100*squares[j]
		}
	}
	return mean, squares
}

func (d dense) Spread(t team.Team, w []float64) (mean, squares []float64) {
	return spreadOf(d, w, func(int) bool { return false }, func(origin []float64) (sums, squares []float64) { return d.deviations(t, w, origin) })
}

func (d dense) deviations(t team.Team, w, origin []float64) (sums, squares []float64) {
	terms := d.x.Cols
	both := make([]float64, 2*terms)
	sumOfRuns(t, d.x.Rows, d.runRows(), both, func(first, count int, both []float64) {
		const band = 1024 // terms whose sums stay in the nearest cache
		for top := first; top < first+count; top += 16 {
			for j := 0; j < terms; j += band {
				for i := top; i < min(top+16, first+count); i++ {
					simd.AddDeviations(weightOf(w, i), d.x.Row(i)[j:min(j+band, terms)], origin[j:], both[j:], both[terms+j:])
				}
			}
		}
	})
	return both[:terms:terms], both[terms:]
}

func (s *sparse) Spread(t team.Team, w []float64) (mean, squares []float64) {
	counts, used := s.counts(), s.usedRows(w)
	hasZeros := func(j int) bool { return counts[j] < used }
	return spreadOf(s, w, hasZeros, func(origin []float64) (sums, squares []float64) { return s.deviations(t, w, origin) })
}

// usedRows counts the rows that have weight.
func (s *sparse) usedRows(w []float64) int {
	used := s.rows
	for _, w := range w {
		if w == 0 {
			used--
		}
	}
	return used
}

// deviations counts the zeros of a term as one value that has the weight left over from its entries.
func (s *sparse) deviations(t team.Team, w, origin []float64) (sums, squares []float64) {
	const count, weight, sum, square, fields = 0, 1, 2, 3, 4
	entries := make([]float64, fields*s.terms)
	sumOfRuns(t, s.rows, s.runRows(), entries, func(first, rows int, entries []float64) {
		for i := first; i < first+rows; i++ {
			if w := weightOf(w, i); w > 0 {
				indices, values := s.row(i)
				for k, j := range indices {
					term, d := (*[fields]float64)(entries[fields*int(j):]), values[k]-origin[j]
					term[count]++
					term[weight] += w
					term[sum] += w * d
					term[square] += w * d * d
				}
			}
		}
	})
	total, used := totalWeight(w, s.rows), float64(s.usedRows(w))
	sums, squares = make([]float64, s.terms), make([]float64, s.terms)
	for j, from := range origin {
		term, zeros := entries[fields*j:], 0.0
		if term[count] < used {
			zeros = max(total-term[weight], 0)
		}
		sums[j], squares[j] = term[sum]-zeros*from, term[square]+zeros*from*from
	}
	return sums, squares
}

// Spread implements Matrix from the weight that each code has.
func (c *Calls) Spread(t team.Team, w []float64) (mean, squares []float64) {
	mean, squares = make([]float64, len(c.starts)), make([]float64, len(c.starts))
	c.eachVariant(t, func(j int) {
		weights, values := c.weighCodes(j, w), c.values[j]
		var commonest int
		var total, sum float64
		for code, weight := range weights {
			if total += weight; weight > weights[commonest] {
				commonest = code
			}
		}
		for code, weight := range weights {
			sum += weight * (values[code] - values[commonest])
		}
		if total > 0 {
			mean[j] = values[commonest] + sum/total
		}
		for code, weight := range weights {
			squares[j] += weight * (values[code] - mean[j]) * (values[code] - mean[j])
		}
	})
	return mean, squares
}

// indicators holds, for each code, the values that pick it out.
var indicators = [4][4]float64{{0: 1}, {1: 1}, {2: 1}, {3: 1}}

// weighCodes returns the total weight of the rows that have each code at variant j.
func (c *Calls) weighCodes(j int, w []float64) [4]float64 {
	weights := c.countCodes(j)
	for code, count := range weights {
		if w != nil && count > 0 {
			weights[code] = simd.DotCalls(c.variant(j), &indicators[code], w)
		}
	}
	return weights
}
