package design

import (
	"encoding/binary"
	"math/bits"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// The codes of a call, as in data.Genotypes.
const (
	twoCopies = iota
	missingCall
	oneCopy
	noCopy
)

// A Choice says which calls of a fileset make a design. The zero Choice is all of them.
type Choice struct {
	Rows     []int  // in increasing order; nil for all
	Variants []int  // in any order; nil for all
	Swapped  []bool // for each chosen variant, whether to count allele 2; may be nil
	// Fill holds the value that each chosen variant's missing calls take.
	// For nil it is the mean of the variant's other calls in the chosen rows, or 0 if there are none.
	Fill []float64
}

// Calls is a Matrix of allele counts that stay packed four to a byte.
type Calls struct {
	rows   int
	packed []byte
	starts []int        // where each variant begins in packed
	values [][4]float64 // what each variant's codes stand for
}

// Genotypes returns the chosen calls of g. It shares them unless rows are left out.
func Genotypes(t team.Team, g *data.Genotypes, choice Choice) *Calls {
	variants := choice.Variants
	if variants == nil {
		variants = sequence(g.Variants)
	}
	c := &Calls{rows: g.Rows, packed: g.Packed, starts: make([]int, len(variants)), values: make([][4]float64, len(variants))}
	for j, variant := range variants {
		c.starts[j] = variant * c.variantBytes()
		c.values[j] = [4]float64{twoCopies: 2, oneCopy: 1}
		if choice.Swapped != nil && choice.Swapped[j] {
			c.values[j] = [4]float64{noCopy: 2, oneCopy: 1}
		}
	}
	if choice.Rows != nil && len(choice.Rows) < g.Rows {
		c = c.repacked(t, choice.Rows)
	}
	c.eachVariant(t, func(j int) {
		if choice.Fill != nil {
			c.values[j][missingCall] = choice.Fill[j]
			return
		}
		counts := c.countCodes(j)
		c.values[j][missingCall] = simd.Dot(counts[:], c.values[j][:]) / max(float64(c.rows)-counts[missingCall], 1)
	})
	return c
}

// Fill returns the value that each variant's missing calls take.
func (c *Calls) Fill() []float64 {
	fill := make([]float64, len(c.values))
	for j := range fill {
		fill[j] = c.values[j][missingCall]
	}
	return fill
}

// Dims implements Matrix.
func (c *Calls) Dims() (rows, terms int) { return c.rows, len(c.starts) }

// Storage implements Matrix.
func (*Calls) Storage() Storage { return GenotypeStorage }

func (c *Calls) variantBytes() int { return (c.rows + 3) / 4 }

func (c *Calls) variant(j int) []byte { return c.packed[c.starts[j]:][:c.variantBytes()] }

// runVariants returns how many variants are worth handing to a worker.
func (c *Calls) runVariants() int { return max(1<<19/max(c.rows, 1), 16) }

func (c *Calls) eachVariant(t team.Team, do func(j int)) {
	inRuns(t, len(c.starts), c.runVariants(), func(first, count int) {
		for j := first; j < first+count; j++ {
			do(j)
		}
	})
}

// standardised returns (value − centre)·factor for each code of variant j.
func (c *Calls) standardised(j int, centre, factor float64) (z [4]float64) {
	for code, value := range c.values[j] {
		z[code] = (value - centre) * factor
	}
	return z
}

// lowBits picks the low bit of each of the 32 codes in a word.
const lowBits = 0x5555555555555555

// word returns the codes of the 32 rows from first on, with zeros past the last row.
func (c *Calls) word(variant []byte, first int) uint64 {
	if first+32 <= c.rows {
		return binary.LittleEndian.Uint64(variant[first/4:])
	}
	var tail [8]byte
	copy(tail[:], variant[first/4:])
	return binary.LittleEndian.Uint64(tail[:]) & (1<<(2*(c.rows-first)) - 1)
}

// countCodes returns how many rows have each code at variant j.
func (c *Calls) countCodes(j int) [4]float64 {
	var low, high, both int
	variant := c.variant(j)
	for i := 0; i < c.rows; i += 32 {
		word := c.word(variant, i)
		low += bits.OnesCount64(word & lowBits)
		high += bits.OnesCount64(word &^ lowBits)
		both += bits.OnesCount64(word & (word >> 1) & lowBits)
	}
	return [4]float64{float64(c.rows - low - high + both), float64(low - both), float64(high - both), float64(both)}
}

// manyVectors is how many vectors make it quicker to expand the calls once than to decode them for each.
const manyVectors = 16

// Mul implements Matrix.
func (c *Calls) Mul(t team.Team, coefficients, out linalg.Dense) {
	if out.Rows >= manyVectors {
		out.Zero()
		eachColumnPanel(t, c, sequence(len(c.starts)), func(first int, panel linalg.Dense) {
			linalg.Mul(t, 1, coefficients.View(0, first, out.Rows, panel.Rows), linalg.AsIs, panel, linalg.AsIs, 1, out)
		})
		return
	}
	for k := range out.Rows {
		beta := coefficients.Row(k)
		c.sumVariants(t, out.Row(k), func(j int) [4]float64 { return c.standardised(j, 0, beta[j]) })
	}
}

// sumVariants sets each row's sum to the total, over the variants, of the value that its code is given.
func (c *Calls) sumVariants(t team.Team, sum []float64, valuesOf func(j int) [4]float64) {
	sumOfRuns(t, len(c.starts), c.runVariants(), sum, func(first, count int, sum []float64) {
		adder := callAdder{calls: c, sum: sum}
		for j := first; j < first+count; j++ {
			if values := valuesOf(j); values != [4]float64{} {
				adder.add(j, values)
			}
		}
		adder.flush()
	})
}

// A callAdder adds variants to a sum for each row, several at a time.
type callAdder struct {
	calls   *Calls
	sum     []float64
	waiting int
	starts  [16]int
	values  [16][4]float64
}

// add adds variant j, with the given value for each code, by the next flush.
func (a *callAdder) add(j int, values [4]float64) {
	a.starts[a.waiting], a.values[a.waiting] = a.calls.starts[j], values
	if a.waiting++; a.waiting == len(a.starts) {
		a.flush()
	}
}

func (a *callAdder) flush() {
	simd.AddCalls(a.sum, a.calls.packed, a.starts[:a.waiting], a.values[:a.waiting])
	a.waiting = 0
}

// MulT implements Matrix.
func (c *Calls) MulT(t team.Team, residuals, out linalg.Dense) {
	if out.Rows >= manyVectors {
		eachColumnPanel(t, c, sequence(len(c.starts)), func(first int, panel linalg.Dense) {
			linalg.Mul(t, 1, residuals, linalg.AsIs, panel, linalg.Transposed, 0, out.View(0, first, out.Rows, panel.Rows))
		})
		return
	}
	for k := range out.Rows {
		residual, products := residuals.Row(k), out.Row(k)
		c.eachVariant(t, func(j int) { products[j] = simd.DotCalls(c.variant(j), &c.values[j], residual) })
	}
}

// Columns implements Matrix.
func (c *Calls) Columns(terms []int, out linalg.Dense) {
	for k, j := range terms {
		clear(out.Row(k))
		simd.AddCalls(out.Row(k), c.packed, c.starts[j:j+1], c.values[j:j+1])
	}
}

// Rows implements Matrix.
func (c *Calls) Rows(first, count int, scratch linalg.Dense) linalg.Dense {
	const band = 64 // variants whose bytes stay in cache from row to row
	for from := 0; from < len(c.starts); from += band {
		starts := c.starts[from:min(from+band, len(c.starts))]
		values := c.values[from:][:len(starts)]
		for i := first; i < first+count; i++ {
			out, packed, shift := scratch.Row(i - first)[from:][:len(starts)], c.packed[i/4:], uint(i%4*2)
			for j, start := range starts {
				out[j] = values[j][packed[start]>>shift&3]
			}
		}
	}
	return scratch
}

// Subset implements Matrix. Missing calls keep their values.
func (c *Calls) Subset(t team.Team, rows []int) Matrix { return c.repacked(t, rows) }

// repacked copies the given rows, moving runs of neighbours together.
func (c *Calls) repacked(t team.Team, rows []int) *Calls {
	type run struct {
		from, to    int // words of 32 rows
		right, left uint
		mask        uint64
	}
	var runs []run
	for k, i := range rows {
		if k%32 == 0 || i%32 == 0 || rows[k-1] != i-1 {
			runs = append(runs, run{from: i / 32, to: k / 32, right: uint(i % 32 * 2), left: uint(k % 32 * 2)})
		}
		last := &runs[len(runs)-1]
		last.mask = last.mask<<2 | 3
	}
	sub := &Calls{rows: len(rows), starts: make([]int, len(c.starts)), values: c.values}
	sub.packed = linalg.Make[byte](len(c.starts) * sub.variantBytes())
	inRuns(t, len(c.starts), c.runVariants(), func(first, count int) {
		from, to := make([]byte, (c.rows+31)/32*8), make([]byte, (sub.rows+31)/32*8)
		for j := first; j < first+count; j++ {
			copy(from, c.variant(j))
			var word uint64
			for _, r := range runs {
				if r.left == 0 {
					word = 0
				}
				word |= binary.LittleEndian.Uint64(from[8*r.from:]) >> (r.right & 63) & r.mask << (r.left & 63)
				binary.LittleEndian.PutUint64(to[8*r.to:], word)
			}
			sub.starts[j] = j * sub.variantBytes()
			copy(sub.variant(j), to)
		}
	})
	return sub
}

// Cross implements Matrix.
func (c *Calls) Cross(t team.Team, centre, w []float64) linalg.Dense {
	return crossByRows(t, c, centre, w)
}
