package design

import (
	"math"
	"math/bits"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Gram implements Matrix, in integer arithmetic as far as it can.
//
// Round each missing call to the nearest count, and let R be Z for those counts. Then
//
//	(RRᵀ)ᵢₖ = (‖rᵢ‖² + ‖rₖ‖² − ‖rᵢ − rₖ‖²) / 2,
//
// and the distance is Σ factorⱼ²·(xᵢⱼ − xₖⱼ)², which is a sum of integers once
// the factors are rounded to 12 digits. The missing calls are then put right one by one.
func (c *Calls) Gram(t team.Team, centre, factor []float64) linalg.Dense {
	return gramOf(t, c, centre, factor)
}

func (c *Calls) addGram(t team.Team, centre, factor []float64, gram linalg.Dense) {
	terms, weights := scaledTerms(factor), make([]float64, len(factor))
	simd.MulElem(weights, factor, factor)
	c.subtractDistances(t, c.quickestPanel(), terms, weights, gram)
	c.addMissingCalls(t, terms, centre, weights, gram)

	halves := make([]float64, c.rows)
	c.sumVariants(t, halves, func(j int) (values [4]float64) {
		for code, r := range c.rounded(j, centre[j]) {
			values[code] = weights[j] * r * r / 2
		}
		return values
	})
	t.Each(c.rows, func(_, i int) {
		out := gram.Row(i)[:i+1]
		for k := range out {
			out[k] += halves[i] + halves[k]
		}
	})
}

// nearestCode returns the code whose value is nearest to that of variant j's missing calls.
func (c *Calls) nearestCode(j int) int {
	values, nearest := &c.values[j], oneCopy
	for _, code := range []int{twoCopies, noCopy} {
		if math.Abs(values[code]-values[missingCall]) < math.Abs(values[nearest]-values[missingCall]) {
			nearest = code
		}
	}
	return nearest
}

// rounded returns the centred values of variant j, with its missing calls rounded.
func (c *Calls) rounded(j int, centre float64) [4]float64 {
	r := c.standardised(j, centre, 1)
	r[missingCall] = r[c.nearestCode(j)]
	return r
}

// addMissingCalls adds ZZᵀ − RRᵀ to the lower triangle. With D = Z − R, which
// is as sparse as the missing calls, that is E + Eᵀ for E = D(R + D/2)ᵀ.
func (c *Calls) addMissingCalls(t team.Team, terms []int, centre, weights []float64, gram linalg.Dense) {
	corrections := c.corrections(t, terms, centre, weights)
	if len(corrections) == 0 {
		return
	}
	before := make([]float64, c.rows)
	t.Each(c.rows, func(_, i int) {
		before[i] = gram.At(i, i)
		clear(gram.Row(i)[i:])
	})
	const cachedBytes = 8 << 20
	for band := max(cachedBytes/c.variantBytes(), 1024); len(corrections) > 0; corrections = corrections[min(band, len(corrections)):] {
		inRuns(t, c.rows, 32, func(first, count int) {
			var adders [32]callAdder
			for k := range count {
				adders[k].calls, adders[k].sum = c, gram.Row(first+k)
			}
			for _, fix := range corrections[:min(band, len(corrections))] {
				word := c.word(c.variant(fix.variant), first)
				for missing := word &^ (word >> 1) & lowBits; missing != 0; missing &= missing - 1 {
					adders[bits.TrailingZeros64(missing)/2].add(fix.variant, fix.values)
				}
			}
			for k := range count {
				adders[k].flush()
			}
		})
	}
	inRuns(t, c.rows, 32, func(first, count int) {
		for k := range first + count {
			for i := max(first, k); i < first+count; i++ {
				gram.Row(i)[k] += gram.At(k, i)
			}
		}
		for i := first; i < first+count; i++ {
			gram.Row(i)[i] += before[i]
		}
	})
}

// A correction is what a missing call at a variant adds to its row of E, for each code of the other row.
type correction struct {
	variant int
	values  [4]float64
}

// corrections returns those of the terms that have missing calls.
func (c *Calls) corrections(t team.Team, terms []int, centre, weights []float64) []correction {
	incomplete := make([]bool, len(c.starts))
	c.eachVariant(t, func(j int) { incomplete[j] = c.countCodes(j)[missingCall] > 0 })
	var all []correction
	for _, j := range terms {
		if d := c.values[j][missingCall] - c.values[j][c.nearestCode(j)]; incomplete[j] && d != 0 {
			values := c.rounded(j, centre[j])
			values[missingCall] += d / 2
			simd.Scale(weights[j]*d, values[:])
			all = append(all, correction{j, values})
		}
	}
	return all
}
