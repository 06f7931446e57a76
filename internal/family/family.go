// Package family is the distributions of a target: what a linear prediction η
// says of the mean or of the classes, and the deviance that a fit minimises.
//
// A family has one η for each of its fits. Two classes share a single fit, which
// is for the second, except in the multinomial family; more have one each.
package family

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/spec"
)

// Mean returns the inverse link at η, and its derivative.
// It is the identity for a family that is neither binomial nor Poisson.
func Mean(f spec.Family, eta float64) (mean, slope float64) {
	switch f {
	case spec.Binomial:
		mean = 1 / (1 + math.Exp(-eta))
		return mean, mean / (1 + math.Exp(eta))
	case spec.Poisson:
		mean = math.Exp(eta)
		return mean, mean
	default:
		return eta, 1
	}
}

// PoissonDeviance returns 2·(y·log(y/μ) − y + μ) for μ = exp η.
func PoissonDeviance(y, eta float64) float64 {
	if y == 0 {
		return 2 * math.Exp(eta)
	}
	excess := eta - math.Log(y)
	return 2 * y * (math.Expm1(excess) - excess)
}

// Class returns the class that a row's scores, one for each fit, predict.
// A tie goes to the earlier class.
func Class(scores []float64) int {
	switch {
	case len(scores) > 1:
		return max(0, slices.Index(scores, slices.Max(scores)))
	case scores[0] > 0:
		return 1
	default:
		return 0
	}
}

// ValidCalibration reports whether a calibration suits a model of the family with so many fits.
// The classifier's is a slope and then an intercept for each fit; other families have none.
func ValidCalibration(f spec.Family, calibration []float64, fits int) bool {
	if f == spec.Classifier {
		return len(calibration) == 1+fits
	}
	return len(calibration) == 0
}

// LogProbabilities sets out to the logarithm of each class's probability, from
// a row's scores, one for each fit. The scores are η itself if calibration is
// empty, and otherwise ηₖ = calibration[0]·scoreₖ + calibration[1+k].
// out must not overlap scores.
func LogProbabilities(out, scores, calibration []float64) {
	out[0] = 0
	eta := out[len(out)-len(scores):]
	copy(eta, scores)
	if len(calibration) > 0 {
		for k, score := range scores {
			eta[k] = calibration[0]*score + calibration[1+k]
		}
	}
	likeliest := Class(out)
	largest, others := out[likeliest], 0.0
	for k := range out {
		if out[k] -= largest; k != likeliest {
			others += math.Exp(out[k])
		}
	}
	logTotal := math.Log1p(others)
	for k := range out {
		out[k] -= logTotal
	}
}
