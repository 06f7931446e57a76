package iterative

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
)

// A study is a problem with its rows in memory.
type study struct {
	*plan.Problem
	outcomes design.Outcomes
	response linalg.Dense  // the targets less the offset
	x        design.Matrix // the terms less moved
	moved    []float64     // what was taken from the terms that lie far from zero
	means    []float64     // of the terms as they were
	whole    *training     // on all the rows
}

func newStudy(p *plan.Problem) (*study, error) {
	held, err := p.Hold()
	if err != nil {
		return nil, err
	}
	s := &study{Problem: p, outcomes: held.Outcomes, response: held.Response(new(linalg.Dense)), x: held.X}
	means, squares := held.X.Spread(p.Team, held.W)
	targetMeans, targetSquares := design.Dense(s.response).Spread(p.Team, held.W)
	if err := cmp.Or(p.Team.Err(), p.CheckRange(held.TotalWeight(), means, squares, targetMeans, targetSquares)); err != nil {
		return nil, err
	}
	s.means, s.moved = means, make([]float64, len(means))
	if p.Intercept {
		var rest []float64
		s.x, rest = design.Centred(p.Team, held.X, means)
		if simd.Sub(s.moved, means, rest); slices.ContainsFunc(s.moved, isNonzero) {
			means, squares = s.x.Spread(p.Team, held.W)
		}
	}
	s.whole = s.newTraining(held.W, held.TotalWeight(), means, squares)
	return s, p.Team.Err()
}

func isNonzero(v float64) bool { return v != 0 }

// A training is the design as some weighted rows see it. Whatever the penalty's
// scales are, the unknowns belong to columns zⱼ = (xⱼ − centreⱼ)·factorⱼ of mean
// square 1, so that no product can overflow.
type training struct {
	*study
	w              []float64 // 0 for a row that is held out; nil where all are 1
	weight         float64   // Σw
	centre, factor []float64 // factor is 0 for a term that stays out of the fit
	scales         []float64 // as the penalty has them
	penalty        []float64 // of each unknown, at λ = 1
	// balances holds, in order, the λ at which each penalised term's penalty equals its sum of squares.
	balances []float64
	// bulk is, where the terms outnumber the rows, the usual size of the eigenvalues that are not 0. The
	// rest are all λ, and only a preconditioner that is mostly a multiple of the penalty keeps them together.
	bulk float64
}

func (s *study) newTraining(w []float64, weight float64, means, squares []float64) *training {
	terms := len(means)
	r := &training{
		study: s, w: w, weight: weight, scales: s.Penalty.Scales(weight, means, squares),
		centre: make([]float64, terms), factor: make([]float64, terms), penalty: make([]float64, terms),
	}
	if s.Intercept {
		copy(r.centre, means)
	}
	for j, scale := range r.scales {
		if scale != 0 {
			r.factor[j] = 1 / math.Hypot(math.Sqrt(squares[j]/weight), means[j]-r.centre[j])
			r.penalty[j] = s.Penalty.Factors[j] * (scale * r.factor[j]) * (scale * r.factor[j])
		}
		if r.penalty[j] != 0 {
			r.balances = append(r.balances, weight/r.penalty[j])
		}
	}
	slices.Sort(r.balances)
	if extra := len(r.balances) - s.response.Rows; extra > 0 {
		r.bulk = max(r.balances[extra], simd.Sum(r.balances[:extra])/float64(s.response.Rows))
	}
	return r
}

// unpenalised returns the terms that are in the fit and have no penalty.
func (r *training) unpenalised() []int {
	var terms []int
	for j, penalty := range r.penalty {
		if penalty == 0 && r.factor[j] != 0 {
			terms = append(terms, j)
		}
	}
	return terms
}
