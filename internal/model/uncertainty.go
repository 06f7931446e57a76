package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridge/ridge/internal/spec"
)

// An Interval is a kind of interval around a prediction.
type Interval string

// The kinds of interval.
const (
	Confidence Interval = "confidence" // for the mean of the target
	Prediction Interval = "prediction" // for one new value of it, of weight 1
)

// A spread is what turns one fit's variances into standard errors and intervals.
type spread struct {
	sigma    float64
	quantile float64 // of Student's t; 0 without an interval
}

// spreads returns each fit's spread, or nil if the options ask for no uncertainty.
func (m *Model) spreads(options *Options) ([]spread, error) {
	if !options.SE && options.Interval == "" {
		return nil, nil
	}
	if err := m.checkUncertainty(options); err != nil {
		return nil, err
	}
	spreads := make([]spread, len(m.Summary.Fits))
	for k, fit := range m.Summary.Fits {
		residualDF := float64(m.Summary.Rows) - fit.DF
		if m.Encoding.Intercept {
			residualDF--
		}
		if spreads[k].sigma = fit.Sigma; m.Summary.Family.IsGLM() {
			spreads[k].sigma = 1
		}
		if !(residualDF > 0 && spreads[k].sigma >= 0) {
			return nil, fmt.Errorf("the fit of %s leaves no residual to estimate the noise from, so it has no standard errors or intervals; fit it with a larger λ", fit.Target)
		}
		if options.Interval != "" {
			// The lower tail keeps its digits for a level near 1.
			tail := (1 - cmp.Or(options.Level, 0.95)) / 2
			spreads[k].quantile = -distuv.StudentsT{Sigma: 1, Nu: residualDF}.Quantile(tail)
		}
	}
	return spreads, nil
}

// checkUncertainty says why the model cannot give what the options ask for, if it cannot.
func (m *Model) checkUncertainty(options *Options) error {
	flag, family := "--interval", m.Summary.Family
	if options.SE {
		flag = "--se"
	}
	var why string
	switch s := &m.Spec; {
	case family.HasClasses() && (family != spec.Binomial):
		why = fmt.Sprintf("a %s model gives class probabilities without standard errors", family)
	case family.IsGLM() && options.Interval == Prediction:
		flag, why = "--interval prediction", fmt.Sprintf("a %s target is not continuous; use --interval confidence", family)
	case m.predicts().uncertain():
		return nil
	case s.HasL1() || s.HasBounds():
		why = "a fit with an L1 penalty or bounds has no posterior"
	case m.Kernel != nil && !m.Kernel.Function.Definite():
		why = "its kernel is not positive definite, so it is no Gaussian process"
	case s.Estimator != "":
		why = fmt.Sprintf("--estimator %s has no posterior", s.Estimator)
	default:
		why = "it was fitted without standard errors; fit it again with --inference"
	}
	return errors.New(flag + " does not apply to this model: " + why)
}

// around returns the posterior standard deviation of η, whose variance over σ²
// is given, and how far an interval reaches on each side of η.
func (s spread) around(variance float64, interval Interval) (sd, reach float64) {
	variance = max(variance, 0) // a difference can round below zero
	sd = s.sigma * math.Sqrt(variance)
	if interval == Prediction {
		return sd, s.quantile * s.sigma * math.Sqrt(variance+1)
	}
	return sd, s.quantile * sd
}
