package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// SearchList finds the λ of each band, among a list, that minimises a score.
// It starts from the best common value, and moves one band at a time until none gains.
func SearchList(list []float64, bands int, score func([]float64) float64) (lambdas []float64, best float64) {
	best = math.Inf(1)
	try := func(trial []float64) bool {
		value := score(trial)
		if !(value < best) {
			return false
		}
		lambdas, best = trial, value
		return true
	}
	for _, lambda := range list {
		try(slices.Repeat([]float64{lambda}, bands))
	}
	for moved := lambdas != nil; moved; {
		moved = false
		for b := range bands {
			for _, lambda := range list {
				trial := slices.Clone(lambdas)
				trial[b] = lambda
				moved = try(trial) || moved
			}
		}
	}
	return lambdas, best
}

// SearchAround minimises a score over log λ by Nelder and Mead's method.
func SearchAround(start []float64, score func([]float64) float64) (lambdas []float64, best float64) {
	moved := func(steps []float64) []float64 {
		trial := make([]float64, len(start))
		for b, step := range steps {
			trial[b] = start[b] * math.Exp(min(max(step, -15), 15))
		}
		return trial
	}
	if best = score(start); !(math.Abs(best) < math.Inf(1)) {
		return start, best
	}
	found, err := optimize.Minimize(
		optimize.Problem{Func: func(steps []float64) float64 { return score(moved(steps)) }}, make([]float64, len(start)),
		&optimize.Settings{Converger: &optimize.FunctionConverge{Relative: 1e-10, Iterations: 10 * len(start)}},
		&optimize.NelderMead{SimplexSize: 1})
	if err != nil {
		return start, best
	}
	return moved(found.X), found.F
}
