package design

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Dense returns the Matrix whose rows are those of x, which it shares.
func Dense(x linalg.Dense) Matrix { return dense{x} }

type dense struct{ x linalg.Dense }

func (d dense) Dims() (rows, terms int) { return d.x.Rows, d.x.Cols }

func (dense) Storage() Storage { return DenseStorage }

func (d dense) Mul(t team.Team, coefficients, out linalg.Dense) {
	if coefficients.Rows == 1 {
		linalg.MulVec(t, d.x, linalg.AsIs, coefficients.Row(0), out.Row(0))
		return
	}
	linalg.Mul(t, 1, coefficients, linalg.AsIs, d.x, linalg.Transposed, 0, out)
}

func (d dense) MulT(t team.Team, residuals, out linalg.Dense) {
	if residuals.Rows == 1 {
		linalg.MulVec(t, d.x, linalg.Transposed, residuals.Row(0), out.Row(0))
		return
	}
	linalg.Mul(t, 1, residuals, linalg.AsIs, d.x, linalg.AsIs, 0, out)
}

// Columns reads eight rows at a time, so that eight cache misses overlap and each write fills a cache line.
func (d dense) Columns(terms []int, out linalg.Dense) {
	x, stride := d.x.Data, d.x.Stride
	i := 0
	for ; i+8 <= d.x.Rows; i += 8 {
		for k, j := range terms {
			from, to := x[i*stride+j:], (*[8]float64)(out.Data[k*out.Stride+i:])
			to[0], to[1], to[2], to[3] = from[0], from[stride], from[2*stride], from[3*stride]
			to[4], to[5], to[6], to[7] = from[4*stride], from[5*stride], from[6*stride], from[7*stride]
		}
	}
	for ; i < d.x.Rows; i++ {
		for k, j := range terms {
			out.Set(k, i, d.x.At(i, j))
		}
	}
}

func (d dense) Rows(first, count int, _ linalg.Dense) linalg.Dense {
	return d.x.View(first, 0, count, d.x.Cols)
}

func (d dense) Subset(t team.Team, rows []int) Matrix {
	x := linalg.New(len(rows), d.x.Cols)
	inRuns(t, len(rows), d.runRows(), func(first, count int) {
		for k := first; k < first+count; k++ {
			copy(x.Row(k), d.x.Row(rows[k]))
		}
	})
	return dense{x}
}

// runRows returns how many rows are worth handing to a worker.
func (d dense) runRows() int { return max(1<<16/max(d.x.Cols, 1), 32) }

func (d dense) Gram(t team.Team, centre, factor []float64) linalg.Dense {
	return gramOf(t, d, centre, factor)
}

func (d dense) addGram(t team.Team, centre, factor []float64, gram linalg.Dense) {
	if !slices.ContainsFunc(factor, func(f float64) bool { return f != 0 }) {
		return
	}
	all := linalg.New(d.x.Rows, min(panelDepth, d.x.Cols))
	for j := 0; j < d.x.Cols && t.Err() == nil; j += panelDepth {
		end := min(j+panelDepth, d.x.Cols)
		panel := all.View(0, 0, d.x.Rows, end-j)
		inRuns(t, panel.Rows, 128, func(first, count int) {
			for i := first; i < first+count; i++ {
				z := panel.Row(i)
				simd.Sub(z, d.x.Row(i)[j:end], centre[j:end])
				simd.MulElem(z, z, factor[j:end])
			}
		})
		linalg.Syrk(t, 1, panel, linalg.AsIs, 1, gram)
	}
}

func (d dense) Cross(t team.Team, centre, w []float64) linalg.Dense {
	cross := linalg.New(d.x.Cols, d.x.Cols)
	linalg.Cross(t, d.x, centre, nil, squareRoots(w), cross)
	linalg.Mirror(t, cross)
	return cross
}
