package search

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/tune"
)

// A Span is the range of λ that is worth a look. With an absolute penalty it
// begins at the least λ that holds every penalised term at 0.
type Span struct {
	Largest, Smallest float64
	// Dear says that fits take long. A search then ends once it is clearly past
	// the best λ, and at α = 0, where scores are smooth, it takes longer strides.
	Dear bool
	// Sparing makes those strides twice as long again.
	Sparing bool
	// Knots, if not nil, lists the only values, from the largest, at which the score can be least.
	Knots []float64
}

// Depth returns the usual ratio of Smallest to Largest with an absolute penalty, which is glmnet's.
func Depth(wide bool) float64 {
	if wide {
		return 1e-2
	}
	return 1e-4
}

// sequenceLength is the number of values in a default sequence.
const sequenceLength = 100

// Sequence returns the values of λ for a path, from the largest: the user's,
// or else the knots of the walker's span, or else a hundred across it.
func Sequence(p *plan.Problem, walker Walker) ([]float64, error) {
	if len(p.Spec.Lambda) > 0 {
		return descending(p.Spec.Lambda), nil
	}
	span, err := walker.Span()
	if span.Knots != nil {
		return span.Knots, err
	}
	return span.spaced(sequenceLength), err
}

func descending(lambdas []float64) []float64 {
	sorted := tune.Sorted(lambdas)
	slices.Reverse(sorted)
	return sorted
}

// spaced returns values from Largest to Smallest in equal ratios.
func (s Span) spaced(count int) []float64 {
	lambdas := make([]float64, count)
	for i := range lambdas {
		lambdas[i] = s.Largest * math.Pow(s.Smallest/s.Largest, float64(i)/float64(count-1))
	}
	return lambdas
}

// coarse returns values across the span, about four to each power of ten, or two if it is Sparing.
func (s Span) coarse() []float64 {
	density := 4.0
	if s.Sparing {
		density = 2
	}
	return s.spaced(max(int(density*math.Log10(s.Largest/s.Smallest)), 2) + 2)
}
