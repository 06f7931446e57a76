package family

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ridge/ridge/internal/spec"
)

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-14*math.Abs(want) }

// The values are from R's plogis, dlogis and poisson()$dev.resids.
func TestLinksMatchR(t *testing.T) {
	if mean, slope := Mean(spec.Binomial, 2); !near(mean, 0.8807970779778823) || !near(slope, 0.1049935854035065) {
		t.Errorf("binomial mean and slope = %v, %v", mean, slope)
	}
	if mean, slope := Mean(spec.Binomial, -800); mean != 0 || slope != 0 {
		t.Errorf("far in the tail, mean and slope = %v, %v", mean, slope)
	}
	if got := PoissonDeviance(3, math.Log(2)); !near(got, 0.4327906486489863) {
		t.Errorf("Poisson deviance = %v", got)
	}
}

func TestLogProbabilities(t *testing.T) {
	for _, tc := range []struct{ scores, calibration, want []float64 }{
		{[]float64{math.Log(3)}, nil, []float64{math.Log(0.25), math.Log(0.75)}},
		{[]float64{1000}, nil, []float64{-1000, 0}},
		{[]float64{1}, []float64{2, -2}, []float64{-math.Ln2, -math.Ln2}},
		{[]float64{900, 900, 900 + math.Ln2}, nil, []float64{math.Log(0.25), math.Log(0.25), -math.Ln2}},
	} {
		got := make([]float64, len(tc.want))
		LogProbabilities(got, tc.scores, tc.calibration)
		if !floats.EqualApprox(got, tc.want, 1e-12) {
			t.Errorf("scores %v: got %v, want %v", tc.scores, got, tc.want)
		}
	}
}
