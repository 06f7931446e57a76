package quadratic

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spectrum"
)

// penalised returns what each term is multiplied by in the Gram matrix: 0 for one that is unpenalised or constant.
func (tr *training) penalised() []float64 {
	factors, b := make([]float64, len(tr.scales)), tr.basis
	for k := b.Free; k < b.Size; k++ {
		factors[b.Terms[k]] = b.Factors[k]
	}
	return factors
}

// gram states the problem by the inner products of the held rows.
func (tr *training) gram() (*spectrum.Gram, error) {
	return spectrum.NewGram(tr.Team, tr.innerProducts(), tr.fixedColumns(), tr.weightedTargets())
}

// innerProducts returns those of the weighted rows, over the penalised terms.
func (tr *training) innerProducts() linalg.Dense {
	k := tr.held.X.Gram(tr.Team, tr.centre.Terms, tr.penalised())
	if tr.held.W != nil {
		linalg.ScaleBoth(tr.Team, tr.held.RootWeights(), k)
	}
	return k
}

// weightedTargets returns, as rows, the weighted targets about their centre.
func (tr *training) weightedTargets() linalg.Dense {
	y := linalg.New(tr.held.Y.Rows, len(tr.totals))
	weigh(tr.held.Response(new(linalg.Dense)), tr.centre.Targets, tr.held.RootWeights(), y)
	return y.Transposed(tr.Team)
}

// fixedColumns returns, as rows, the weighted unpenalised terms and then the intercept.
func (tr *training) fixedColumns() linalg.Dense {
	roots := tr.held.RootWeights()
	free := tr.basis.Terms[:tr.basis.Free]
	fixed := linalg.New(len(free)+len(tr.Estimates(0, nil)), len(roots))
	tr.held.X.Columns(free, fixed.View(0, 0, len(free), len(roots)))
	for k, j := range free {
		for i, root := range roots {
			fixed.Set(k, i, root*(fixed.At(k, i)-tr.centre.Terms[j]))
		}
	}
	if tr.Intercept {
		copy(fixed.Row(len(free)), roots)
	}
	return fixed
}

// correlate returns the centred, weighted terms' products with each row of patterns, which it changes.
func (tr *training) correlate(patterns linalg.Dense) linalg.Dense {
	roots, products := tr.held.RootWeights(), linalg.New(patterns.Rows, len(tr.scales))
	for i := range patterns.Rows {
		simd.MulElem(patterns.Row(i), patterns.Row(i), roots)
	}
	x, rest := design.Centred(tr.Team, tr.held.X, tr.centre.Terms)
	x.MulT(tr.Team, patterns, products)
	for i := range patterns.Rows {
		simd.Axpy(-simd.Sum(patterns.Row(i)), rest, products.Row(i))
	}
	return products
}

// prior returns each penalised term's 1/(f·scale²).
func (tr *training) prior() []float64 {
	prior := tr.penalised()
	simd.MulElem(prior, prior, prior)
	return prior
}

// slopesOf turns solutions among the rows into estimates in the data's units.
func (tr *training) slopesOf(c spectrum.Coefficients) linalg.Dense {
	slopes, factors := tr.correlate(c.Alpha), tr.penalised()
	for i := range slopes.Rows {
		row := slopes.Row(i)
		simd.MulElem(row, row, factors)
		simd.MulElem(row, row, factors)
		for k, j := range tr.basis.Terms[:tr.basis.Free] {
			row[j] = c.Gamma.At(i, k)
		}
	}
	return slopes
}
