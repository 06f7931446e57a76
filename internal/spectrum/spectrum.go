// Package spectrum decomposes a least-squares problem once, so that the fit,
// its criteria and its uncertainty cost little at any λ.
package spectrum

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// A Spectrum is a ridge problem in the singular directions of its penalised
// terms, after the unpenalised ones have been projected out. Along direction j
// the fit keeps the share eⱼ/(eⱼ + λ) of the target's coordinate zⱼ.
// See Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 2nd ed., §3.4.1.
type Spectrum struct {
	Rows  int64
	Fixed int // unpenalised coefficients, the intercept among them
	// Values holds each eⱼ, a squared singular value. It is 0 for a direction that the rows do not span.
	Values      []float64
	Coordinates linalg.Dense // targets × directions
	Rest        []float64    // each target's sum of squares outside every direction
	// Top is the size of the matrix that was decomposed, so Values may be off
	// by a few roundings of it. It is 0 where each value is accurate by itself.
	Top float64
}

// A Pick names one fit.
type Pick struct {
	Target int
	Lambda float64
}

// Along returns the fits of one target at each λ.
func Along(target int, lambdas []float64) []Pick {
	fits := make([]Pick, len(lambdas))
	for l, lambda := range lambdas {
		fits[l] = Pick{Target: target, Lambda: lambda}
	}
	return fits
}

// ErrDependent means that no λ can settle the fit.
var ErrDependent = errors.New("the unpenalised terms depend on each other or outnumber the rows; leave one out, or give it a penalty")

// Values below these shares of Top are rounding, and have few digits.
const (
	resolution = 1e-13
	faint      = 1e-10
)

// dropped returns λ/(e + λ), the share of a direction that the fit leaves in the residual.
func dropped(e, lambda float64) float64 {
	if e == 0 {
		return 1
	}
	return lambda / (e + lambda)
}

// Rank returns the number of directions that the rows span.
func (s *Spectrum) Rank() int {
	rank := 0
	for _, e := range s.Values {
		if e != 0 {
			rank++
		}
	}
	return rank
}

// Faint returns the number of directions that the rows span too weakly for their values to be known well.
func (s *Spectrum) Faint() int {
	count := 0
	for _, e := range s.Values {
		if e > 0 && e < faint*s.Top {
			count++
		}
	}
	return count
}

// Shrinkage returns the sum of eⱼ/(eⱼ + λ): the degrees of freedom of the penalised terms.
func (s *Spectrum) Shrinkage(lambda float64) float64 {
	var df float64
	for _, e := range s.Values {
		if e != 0 {
			df += e / (e + lambda)
		}
	}
	return df
}

// Residual returns n − m, summed so that it keeps its digits when the fit nearly interpolates.
func (s *Spectrum) Residual(lambda float64) float64 {
	residual := float64(s.Rows) - float64(s.Fixed+len(s.Values))
	for _, e := range s.Values {
		if e == 0 {
			residual++
		}
	}
	for _, e := range s.Values {
		if e != 0 {
			residual += dropped(e, lambda)
		}
	}
	return residual
}

// RSS returns the weighted residual sum of squares of a fit.
func (s *Spectrum) RSS(fit Pick) float64 {
	rss := s.Rest[fit.Target]
	for j, z := range s.Coordinates.Row(fit.Target) {
		left := z * dropped(s.Values[j], fit.Lambda)
		rss += left * left
	}
	return rss
}

// SquaredNorm returns a fit's penalty divided by λ.
func (s *Spectrum) SquaredNorm(fit Pick) float64 {
	var norm float64
	for j, z := range s.Coordinates.Row(fit.Target) {
		if e := s.Values[j]; e != 0 {
			norm += z * z / (e + fit.Lambda) * (e / (e + fit.Lambda))
		}
	}
	return norm
}

// Noise returns σ̂² from least squares, or NaN where that leaves no residual.
func (s *Spectrum) Noise(target int) float64 {
	residual := s.Residual(0)
	if residual <= 0 {
		return math.NaN()
	}
	return s.RSS(Pick{Target: target}) / residual
}

// Risk estimates the squared bias and the variance of a fit's fitted values, summed
// over the rows, given σ². Since E zⱼ² exceeds its signal by σ², that is taken off,
// which makes the sum of the two σ² times Mallows's Cp unless the bias would be negative.
func (s *Spectrum) Risk(fit Pick, noise float64) (bias, variance float64) {
	variance = noise * float64(s.Fixed)
	for j, z := range s.Coordinates.Row(fit.Target) {
		if e := s.Values[j]; e != 0 {
			lost := dropped(e, fit.Lambda)
			bias += lost * lost * (z*z - noise)
			variance += (1 - lost) * (1 - lost) * noise
		}
	}
	return max(bias, 0), variance
}

// Gauge returns what the criteria need of a fit.
func (s *Spectrum) Gauge(fit Pick) tune.Gauge {
	return tune.Gauge{Rows: float64(s.Rows), Residual: s.Residual(fit.Lambda), RSS: s.RSS(fit), Noise: s.Noise(fit.Target)}
}

// Condition returns how much the decomposition's rounding is magnified in a fit at λ.
func (s *Spectrum) Condition(lambda float64) float64 {
	if len(s.Values) == 0 && math.IsInf(s.Top, 1) {
		return s.Top // every term is unpenalised, and their factor is poor
	}
	if len(s.Values) == 0 || s.Top == 0 {
		return 1
	}
	nearest := math.Inf(1)
	for _, e := range s.Values {
		nearest = min(nearest, math.Abs(e+lambda))
	}
	return s.Top / nearest
}

// Span returns the smallest and largest of the values that are positive, or 1 and 1 if none is.
func (s *Spectrum) Span() (smallest, largest float64) {
	smallest = math.Inf(1)
	for _, e := range s.Values {
		if e > 0 {
			smallest, largest = min(smallest, e), max(largest, e)
		}
	}
	if largest == 0 {
		return 1, 1
	}
	return smallest, largest
}

// Grid returns the values of λ for a continuous search. Above them the fit is
// all but zero. Below them it is all but least squares, and the noise is too
// large for any direction to gain from less shrinkage.
func (s *Spectrum) Grid() []float64 {
	smallest, largest := s.Span()
	low := smallest * 1e-4
	for target := range s.Rest {
		if ratio := s.Noise(target) / s.SquaredNorm(Pick{Target: target}); ratio > 0 {
			low = min(low, ratio*1e-2)
		}
	}
	low = max(low, smallest*1e-16, 1e-300)
	if len(s.Values) > 0 && s.Top < math.Inf(1) {
		// Stay clear of rounding, and of the poles of an indefinite kernel.
		low = max(low, 1e-11*s.Top-1.3*slices.Min(s.Values))
	}
	return tune.Grid(low, min(largest*1e4, 1e300))
}

// Scores returns, for each target and λ, REML's negative log likelihood (up to
// a constant), GCV, AIC, BIC or Cp.
func (s *Spectrum) Scores(t team.Team, rule spec.Rule, lambdas []float64) linalg.Dense {
	// REML needs the RSS plus the penalty, Σ zⱼ²·λ/(eⱼ + λ); the RSS has the share squared.
	shares, squares := linalg.New(len(lambdas), len(s.Values)), s.Coordinates.Clone()
	simd.MulElem(squares.Data, squares.Data, squares.Data)
	residuals, logDets := make([]float64, len(lambdas)), make([]float64, len(lambdas))
	logs := make([]float64, len(s.Values))
	for l, lambda := range lambdas {
		row := shares.Row(l)
		for j, e := range s.Values {
			row[j] = dropped(e, lambda)
		}
		if rule == spec.REML {
			simd.Log(logs, row)
			logDets[l] = -simd.Sum(logs)
		} else {
			simd.MulElem(row, row, row)
			residuals[l] = s.Residual(lambda)
		}
	}
	scores := linalg.Product(t, squares, linalg.AsIs, shares, linalg.Transposed)
	n, free := float64(s.Rows), float64(s.Rows)-float64(s.Fixed)
	for target, rest := range s.Rest {
		row, noise := scores.Row(target), s.Noise(target)
		for l, sum := range row {
			if rule == spec.REML {
				row[l] = (free*(1+math.Log(2*math.Pi/free*(rest+sum))) + logDets[l]) / 2
			} else {
				row[l] = tune.Gauge{Rows: n, Residual: residuals[l], RSS: rest + sum, Noise: noise}.Score(rule)
			}
		}
	}
	return scores
}

// PlugIn returns the λ of Hoerl, Kennard and Baldwin or of Lawless and Wang,
// as MASS::select gives them. weight is Σw.
func (s *Spectrum) PlugIn(rule spec.Rule, target int, weight float64) float64 {
	size := s.SquaredNorm(Pick{Target: target})
	if rule == spec.LW {
		size = simd.SumSquares(s.Coordinates.Row(target)) / weight
	}
	if size == 0 {
		return 0
	}
	return float64(max(s.Rank()-2, 0)) * s.Noise(target) / size
}
