// Package model is the fitted model: prediction, scoring and the model file.
package model

import "github.com/ridge/ridge/internal/linalg"

// A Posterior gives the variance of a fit's linear prediction at a row of terms x.
// With u = x − Centre, fit k has the variance
//
//	σₖ² · (Base[k] + Σⱼ Diagonal[k][j]·uⱼ² + Σᵣ Weights[k][r]·(Basis[r]·u)²)
//
// The basis is shared, so many targets cost little more than one. A wide design
// needs the diagonal, since its basis spans only the training rows.
type Posterior struct {
	Centre   []float64    // terms
	Base     []float64    // fits
	Basis    linalg.Dense // rank × terms
	Weights  linalg.Dense // fits × rank
	Diagonal linalg.Dense // fits × terms, or empty
}
