package glm

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// A cross is the weighted cross-products of [z, 1], in its lower triangle.
type cross struct {
	sums linalg.Dense
	// Thinned rows wait in a tray until there are enough for a fast product.
	tray    linalg.Dense
	weights []float64
	owed    float64 // the weight passed over since the last row that was kept
}

const trayRows = 128

func (s *sample) newCross() cross { return cross{sums: linalg.New(s.width(), s.width())} }

// add takes in a batch, thinning the rows whose weights are below the least. It destroys the weights.
func (c *cross) add(s *sample, b batch, weights []float64, least float64) {
	switch {
	case b.x.Storage() != design.DenseStorage:
		c.addStored(s, b, weights)
	case least == 0:
		c.addDense(s, b, b.x.Rows(0, b.Y.Rows, linalg.Dense{}), weights)
	default:
		c.addThinned(s, b, weights, least)
	}
}

// addDense takes in rows x. It destroys their weights.
func (c *cross) addDense(s *sample, b batch, x linalg.Dense, weights []float64) {
	terms, last := s.terms(), c.sums.Row(s.terms())
	last[terms] += s.units[terms] * simd.Sum(weights)
	simd.Sqrt(weights, weights)
	var sums []float64
	if s.intercept() {
		sums = last[:terms]
	}
	if terms > 0 {
		linalg.CrossBeside(b.team, x, linalg.Dense{Rows: x.Rows}, s.centre, s.units[:terms], weights, c.sums.View(0, 0, terms, terms), sums)
	}
}

func (c *cross) addThinned(s *sample, b batch, weights []float64, least float64) {
	x := b.x.Rows(0, b.Y.Rows, linalg.Dense{})
	c.tray = c.tray.Resized(trayRows, x.Cols)
	for i, w := range weights {
		if w < least {
			if c.owed += w; c.owed < least {
				continue
			}
			w, c.owed = least, c.owed-least
		}
		copy(c.tray.Row(len(c.weights)), x.Row(i))
		if c.weights = append(c.weights, w); len(c.weights) == trayRows {
			c.emptyTray(s, b)
		}
	}
}

func (c *cross) emptyTray(s *sample, b batch) {
	if len(c.weights) > 0 {
		c.addDense(s, b, c.tray.View(0, 0, len(c.weights), c.tray.Cols), c.weights)
		c.weights = c.weights[:0]
	}
}

// addStored takes in rows through the products that their storage offers.
func (c *cross) addStored(s *sample, b batch, weights []float64) {
	terms := s.terms()
	products, last := b.x.Cross(b.team, s.centre, weights), make([]float64, terms+1)
	b.x.MulT(b.team, linalg.Of(1, len(weights), weights), linalg.Of(1, terms, last))
	last[terms] = simd.Sum(weights)
	simd.Axpy(-last[terms], s.centre, last)
	for j, unit := range s.units {
		row := last
		if j < terms {
			row = products.Row(j)[:j+1]
		}
		simd.MulElem(row, row, s.units)
		simd.Axpy(unit, row, c.sums.Row(j))
	}
}

// flush adds what was taken in to the lower triangle of total, and starts again.
func (c *cross) flush(s *sample, total linalg.Dense) {
	c.emptyTray(s, batch{team: s.team.Solo()})
	for i := range total.Rows {
		row := c.sums.Row(i)[:i+1]
		simd.Axpy(1, row, total.Row(i))
		clear(row)
	}
	c.owed = 0
}
