package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// Path returns the steps of fit k from the smallest λ, and the position of the fit itself among them.
func (s *Study) Path(k int) (steps []result.Step, own int, err error) {
	trace, at, err := s.traceOf(k)
	if err != nil {
		return nil, 0, err
	}
	f := &s.summary.Fits[k]
	steps = slices.DeleteFunc(slices.Clone(trace.Paths[at].Steps), func(step result.Step) bool {
		return math.Abs(step.Lambda-f.Lambda) <= 1e-9*f.Lambda
	})
	own, _ = slices.BinarySearchFunc(steps, f.Lambda, func(step result.Step, lambda float64) int { return cmp.Compare(step.Lambda, lambda) })
	return slices.Insert(steps, own, stepOf(f)), own, nil
}

func stepOf(f *result.Fit) result.Step {
	return result.Step{Lambda: f.Lambda, DF: f.DF, RSS: f.RSS, Deviance: f.Deviance, Estimates: f.Estimates}
}

// traceOf returns a trace that holds fit k, and where. One serves all the fits where they share the work.
func (s *Study) traceOf(k int) (trace *plan.Trace, at int, err error) {
	first, count := k, 1
	switch {
	case s.Problem.Classes != nil:
		first = 0
	case s.decomposes() && !s.Problem.Spec.GlmnetScale:
		first, count = s.first, s.count
	}
	if s.traced != first {
		s.traced = first
		s.trace, s.traceErr = s.follow(first, count)
	}
	return s.trace, k - first, s.traceErr
}

// leastSquares reports whether the model is a sum of squares with a squared penalty.
func (s *Study) leastSquares() bool {
	asked := &s.Problem.Spec
	return !asked.Family.IsGLM() && !asked.HasL1() && !asked.HasBounds()
}

// Up to so many rows or terms, a decomposition takes a second or so.
const smallOrder = 2000

// Small reports whether the terms can be decomposed at little cost.
func (s *Study) Small() bool { return min(s.summary.Rows, int64(len(s.Problem.Terms))) <= smallOrder }

// iterates reports whether the model is ridge regression on data that was too big to decompose.
func (s *Study) iterates() bool {
	return s.leastSquares() && s.summary.Solver == string(spec.CG) && !s.Small()
}

func (s *Study) decomposes() bool { return s.leastSquares() && !s.iterates() }

// follow traces some fits along values of λ that reach to both sides of their own.
func (s *Study) follow(first, count int) (*plan.Trace, error) {
	solver := s.Problem.Spec.Solver
	if s.decomposes() && solver != spec.SVD {
		solver = spec.Eigen
	} else if solver == spec.LARS {
		solver = "" // lines between its breakpoints would be wrong on a logarithmic axis
	}
	if lambdas := s.lambdas(&s.summary.Fits[first]); lambdas != nil {
		return s.Trace(first, count, lambdas, solver)
	}
	trace, err := s.Trace(first, count, nil, solver)
	if err != nil {
		return nil, err
	}
	steps := trace.Paths[0].Steps
	beyond := s.beyond(steps[0].Lambda, steps[len(steps)-1].Lambda, s.summary.Fits[first:first+count])
	if len(beyond) == 0 {
		return trace, nil
	}
	more, err := s.Trace(first, count, beyond, solver)
	if err != nil {
		return nil, err
	}
	for i := range trace.Paths {
		path := &trace.Paths[i]
		path.Steps = slices.SortedFunc(slices.Values(append(path.Steps, more.Paths[i].Steps...)), func(a, b result.Step) int { return cmp.Compare(a.Lambda, b.Lambda) })
	}
	return trace, nil
}

// lambdas returns the values to trace a fit at, or nil for a path's own range. Where each
// value costs a fit, they are those that its search found worth a look, or some around its λ.
func (s *Study) lambdas(f *result.Fit) []float64 {
	const fewest, mostDear = 8, 40
	asked := &s.Problem.Spec
	tried := each(f.Curve, func(p result.Point) float64 { return p.Lambda })
	switch {
	case len(asked.Lambda) > 1:
		return asked.Lambda
	case s.decomposes() || asked.Solver == spec.LARS: // the latter tried only its breakpoints
		return nil
	case len(tried) >= fewest && asked.HasL1():
		return tried
	case len(tried) >= fewest && tried[0] > 0:
		return floats.LogSpan(make([]float64, mostDear), tried[0], tried[len(tried)-1])
	case asked.HasL1() || f.Lambda == 0:
		return nil
	default:
		return floats.LogSpan(make([]float64, mostDear), f.Lambda/30, max(f.Lambda*1e3, 10*float64(s.summary.Rows)))
	}
}

// beyond returns the values of λ that join a path's range to the fits that lie outside it.
func (s *Study) beyond(low, high float64, fits []result.Fit) (lambdas []float64) {
	least, most := low, high
	for _, f := range fits {
		if f.Lambda > 0 {
			least, most = min(least, f.Lambda), max(most, f.Lambda)
		}
	}
	const steps, margin = 8, 3
	if least < low {
		lambdas = floats.LogSpan(make([]float64, steps+1), least/margin, low)[:steps]
	}
	if most > high {
		lambdas = append(lambdas, floats.LogSpan(make([]float64, steps+1), high, most*margin)[1:]...)
	}
	return lambdas
}

// standardized returns the size of a term in a step, on the scale that is penalised.
func (s *Study) standardized(step *result.Step, j int) float64 {
	return step.Estimates[j] * s.summary.Scales[j]
}

// ranked returns up to limit terms from the largest in fit k. Those that it holds at 0 follow, by their size along the steps.
func (s *Study) ranked(k int, steps []result.Step, limit int) []int {
	own, sizes := stepOf(&s.summary.Fits[k]), make([]float64, len(s.summary.Terms))
	first := present.Slopes(s.summary.Terms)
	for j := first; j < len(sizes); j++ {
		sizes[j] = s.standardized(&own, j)
		for i := 0; own.Estimates[j] == 0 && i < len(steps); i++ {
			sizes[j] += 1e-100 * math.Abs(s.standardized(&steps[i], j))
		}
	}
	return present.Largest(first, len(sizes), limit, func(j int) float64 { return sizes[j] })
}
