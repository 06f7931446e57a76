package descent

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// columns is a loss over dense copies of the working set. Each copy is centred
// and holds the fitted rows first, times √w, and then the rest as they are. So
// a gradient is a plain dot product, and a move also predicts the held-out rows.
type columns struct {
	team team.Team
	Rows
	weight   float64   // Σw
	order    []int     // the row at each place
	roots    []float64 // √w at each place, or 1 if it is held out
	fitted   int
	copies   [][]float64
	residual []float64
}

func newColumns(t team.Team, rows Rows, weight float64) *columns {
	c := &columns{team: t, Rows: rows, weight: weight, residual: make([]float64, len(rows.Y))}
	for i, w := range rows.W {
		if w > 0 {
			c.order, c.roots = append(c.order, i), append(c.roots, math.Sqrt(w))
		}
	}
	c.fitted = len(c.order)
	for i, w := range rows.W {
		if w == 0 {
			c.order, c.roots = append(c.order, i), append(c.roots, 1)
		}
	}
	c.restart()
	return c
}

func (c *columns) restart() { c.arrange(c.residual, c.Y, 0) }

func (c *columns) arrange(out, x []float64, mean float64) {
	for place, i := range c.order {
		out[place] = (x[i] - mean) * c.roots[place]
	}
}

// load appends copies of some terms.
func (c *columns) load(terms []int) {
	const batch = 64 // terms whose copies stay in cache until they are arranged
	all, raw := linalg.New(len(terms), len(c.order)), make([]float64, len(c.order))
	for first := 0; first < len(terms); first += batch {
		count := min(batch, len(terms)-first)
		c.X.Columns(terms[first:first+count], all.View(first, 0, count, all.Cols))
		for k := first; k < first+count; k++ {
			copy(raw, all.Row(k))
			var mean float64
			if c.Intercept {
				mean = weightedMean(raw, c.W, c.weight)
			}
			c.arrange(all.Row(k), raw, mean)
			c.copies = append(c.copies, all.Row(k))
		}
	}
}

func (c *columns) Curvature(k int) float64   { return simd.SumSquares(c.copies[k][:c.fitted]) }
func (c *columns) Gradient(k int) float64    { return simd.Dot(c.residual[:c.fitted], c.copies[k]) }
func (c *columns) Move(k int, delta float64) { simd.Axpy(-delta, c.copies[k], c.residual) }
func (c *columns) Cost() float64             { return 2 * float64(len(c.order)) }
func (c *columns) crossCost() float64        { return float64(c.fitted) / blockedSpeed }

func (c *columns) cross(rows, columns []int, out linalg.Dense) {
	const blocked, panel = 24, 192 // terms
	if len(rows) < blocked {
		for b, k := range columns {
			for a, j := range rows {
				out.Set(a, b, simd.Dot(c.copies[k][:c.fitted], c.copies[j]))
			}
		}
		return
	}
	left, right := c.gather(linalg.Dense{}, rows), linalg.Dense{}
	for first := 0; first < len(columns); first += panel {
		right = c.gather(right, columns[first:min(first+panel, len(columns))])
		linalg.Mul(c.team, 1, left, linalg.AsIs, right, linalg.Transposed, 0, out.View(0, first, len(rows), right.Rows))
	}
}

// gather returns the fitted rows of some copies, a term to a row, in the memory of scratch.
func (c *columns) gather(scratch linalg.Dense, terms []int) linalg.Dense {
	scratch = scratch.Resized(len(terms), c.fitted)
	for a, k := range terms {
		copy(scratch.Row(a), c.copies[k])
	}
	return scratch
}

func (c *columns) residuals(out []float64) {
	for place, i := range c.order {
		out[i] = c.residual[place] / c.roots[place]
	}
}

// weightedResiduals sets out to w·r, whose product with any term is that term's gradient.
func (c *columns) weightedResiduals(out []float64) {
	clear(out)
	var mean float64 // 0 but for rounding, which a term far from 0 would magnify
	if c.Intercept {
		mean = simd.Dot(c.residual[:c.fitted], c.roots) / c.weight
	}
	for place, i := range c.order[:c.fitted] {
		out[i] = (c.residual[place] - mean*c.roots[place]) * c.roots[place]
	}
}
