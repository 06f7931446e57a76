package result

import "math"

// A Coefficient is what a fit says of one term. What is undefined or was not computed is NaN.
type Coefficient struct {
	Term         string
	Estimate     float64 // in the data's units
	Standardized float64 // Estimate × Scale
	Scale        float64
	StdError     float64 // over repeated samples
	PosteriorSD  float64
}

// Coefficient returns term j of fit k.
func (s *Summary) Coefficient(k, j int) Coefficient {
	fit := &s.Fits[k]
	return Coefficient{
		Term:         s.Terms[j],
		Estimate:     fit.Estimates[j],
		Standardized: fit.Estimates[j] * s.Scales[j],
		Scale:        s.Scales[j],
		StdError:     at(fit.StdErrors, j),
		PosteriorSD:  at(fit.PosteriorSDs, j),
	}
}

// at returns values[j], or NaN where the values were not computed.
func at(values []float64, j int) float64 {
	if j >= len(values) {
		return math.NaN()
	}
	return values[j]
}
