package spectrum

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Covariance is the covariance of some fits' slopes, over σ². Fit k's is
// diag(Diagonal[k]) + Basisᵀ·diag(Weights[k])·Basis.
type Covariance struct {
	Basis    linalg.Dense // directions × terms
	Weights  linalg.Dense // fits × directions
	Diagonal linalg.Dense // fits × terms, or empty
}

// Covariances returns the posterior covariance A = (XᵀWX + λP)⁻¹ of some fits,
// and the covariance A·XᵀWX·A of their estimates over repeated samples.
func (p *Primal) Covariances(fits []Pick) (posterior, sampling Covariance) {
	posterior = Covariance{Basis: p.Basis, Weights: linalg.New(len(fits), p.Basis.Rows)}
	sampling = Covariance{Basis: p.Basis, Weights: linalg.New(len(fits), p.Basis.Rows)}
	if p.prior != nil {
		posterior.Diagonal = linalg.New(len(fits), p.Basis.Cols)
	}
	for i, fit := range fits {
		gains := p.gains(fit.Lambda)
		copy(posterior.Weights.Row(i), gains)
		copy(sampling.Weights.Row(i), gains)
		for j, e := range p.Values {
			sampling.Weights.Row(i)[p.free()+j] *= e * gain(e, fit.Lambda)
			if p.prior != nil && fit.Lambda > 0 {
				posterior.Weights.Set(i, j, -e*gains[j]/fit.Lambda) // 1/(e + λ) − 1/λ
			}
		}
		if p.prior != nil && fit.Lambda > 0 {
			simd.Axpy(1/fit.Lambda, p.prior, posterior.Diagonal.Row(i))
		}
	}
	return posterior, sampling
}

// Variances returns the variance, over σ², of each fit's intercept and then of
// each of its slopes (fits × 1+terms).
func (c Covariance) Variances(t team.Team, centre Centre) linalg.Dense {
	squares := linalg.New(c.Basis.Rows, 1+c.Basis.Cols)
	for r := range c.Basis.Rows {
		row := squares.Row(r)
		row[0] = simd.Dot(c.Basis.Row(r), centre.Terms)
		copy(row[1:], c.Basis.Row(r))
		simd.MulElem(row, row, row)
	}
	variances := linalg.Product(t, c.Weights, linalg.AsIs, squares, linalg.AsIs)
	for i := range variances.Rows {
		row := variances.Row(i)
		row[0] += centre.Variance
		if c.Diagonal.Rows > 0 {
			spread := slices.Clone(c.Diagonal.Row(i))
			simd.Add(row[1:], row[1:], spread)
			simd.MulElem(spread, spread, centre.Terms)
			row[0] += simd.Dot(spread, centre.Terms)
		}
	}
	return variances
}
