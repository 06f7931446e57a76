package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Beside returns the matrix whose terms are those of a and then those of b.
// Both come from this package and have the same rows.
func Beside(a, b Matrix) Matrix {
	rows, split := a.Dims()
	otherRows, more := b.Dims()
	switch {
	case rows != otherRows:
		panic("design: matrices side by side differ in their rows")
	case split == 0:
		return b
	case more == 0:
		return a
	}
	return beside{a.(stored), b.(stored), rows, split, split + more}
}

type beside struct {
	a, b               stored
	rows, split, terms int
}

func (s beside) Dims() (rows, terms int) { return s.rows, s.terms }

func (s beside) Storage() Storage { return max(s.a.Storage(), s.b.Storage()) }

// halves returns the columns of m that belong to a, and those that belong to b.
func (s beside) halves(m linalg.Dense) (left, right linalg.Dense) {
	return m.View(0, 0, m.Rows, s.split), m.View(0, s.split, m.Rows, s.terms-s.split)
}

func (s beside) Mul(t team.Team, coefficients, out linalg.Dense) {
	left, right := s.halves(coefficients)
	more := partialSums.get()
	defer partialSums.put(more)
	*more = more.Resized(out.Rows, out.Cols)
	s.a.Mul(t, left, out)
	s.b.Mul(t, right, *more)
	for k := range out.Rows {
		simd.Axpy(1, more.Row(k), out.Row(k))
	}
}

func (s beside) MulT(t team.Team, residuals, out linalg.Dense) {
	left, right := s.halves(out)
	s.a.MulT(t, residuals, left)
	s.b.MulT(t, residuals, right)
}

func (s beside) Columns(terms []int, out linalg.Dense) {
	for k := 0; k < len(terms); {
		inA, side, shift := terms[k] < s.split, s.b, s.split
		if inA {
			side, shift = s.a, 0
		}
		var run []int
		for ; k < len(terms) && (terms[k] < s.split) == inA; k++ {
			run = append(run, terms[k]-shift)
		}
		side.Columns(run, out.View(k-len(run), 0, len(run), s.rows))
	}
}

func (s beside) Rows(first, count int, scratch linalg.Dense) linalg.Dense {
	left, right := s.halves(scratch)
	copyRows(s.a, first, left)
	copyRows(s.b, first, right)
	return scratch
}

func (s beside) Subset(t team.Team, rows []int) Matrix {
	return Beside(s.a.Subset(t, rows), s.b.Subset(t, rows))
}

func (s beside) Spread(t team.Team, w []float64) (mean, squares []float64) {
	mean, squares = s.a.Spread(t, w)
	moreMean, moreSquares := s.b.Spread(t, w)
	return append(mean, moreMean...), append(squares, moreSquares...)
}

func (s beside) Gram(t team.Team, centre, factor []float64) linalg.Dense {
	return gramOf(t, s, centre, factor)
}

func (s beside) addGram(t team.Team, centre, factor []float64, gram linalg.Dense) {
	s.a.addGram(t, centre[:s.split], factor[:s.split], gram)
	s.b.addGram(t, centre[s.split:], factor[s.split:], gram)
}

func (s beside) Cross(t team.Team, centre, w []float64) linalg.Dense {
	cross := linalg.New(s.terms, s.terms)
	p, q := s.split, s.terms-s.split
	cross.View(0, 0, p, p).CopyFrom(s.a.Cross(t, centre[:p], w))
	cross.View(p, p, q, q).CopyFrom(s.b.Cross(t, centre[p:], w))
	above, below := cross.View(0, p, p, q), cross.View(p, 0, q, p)
	if p <= q {
		crossBetween(t, s.a, s.b, centre[:p], centre[p:], w, above)
		linalg.Transpose(t, above, below)
	} else {
		crossBetween(t, s.b, s.a, centre[p:], centre[:p], w, below)
		linalg.Transpose(t, below, above)
	}
	return cross
}

// crossBetween sets out to the weighted products of narrow's centred terms with wide's.
func crossBetween(t team.Team, narrow, wide Matrix, narrowCentre, wideCentre, w []float64, out linalg.Dense) {
	wide, rest := Centred(t, wide, wideCentre)
	eachColumnPanel(t, narrow, sequence(len(narrowCentre)), func(first int, panel linalg.Dense) {
		for k := range panel.Rows {
			column := panel.Row(k)
			for i, v := range column {
				column[i] = (v - narrowCentre[first+k]) * weightOf(w, i)
			}
		}
		wide.MulT(t, panel, out.View(first, 0, panel.Rows, out.Cols))
		for k := range panel.Rows {
			simd.Axpy(-simd.Sum(panel.Row(k)), rest, out.Row(first+k))
		}
	})
}
