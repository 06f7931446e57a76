package lasso

import (
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/solve/lars"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// A study is a problem whose rows have been read.
type study struct {
	*plan.Problem
	whole *training
	folds []*training // nil without cross-validation
	// copied is how many rows a solver copies of each term that it works on; 0 if it copies none.
	copied int
}

// A training is the rows on which one fit is made. A fold's fit is scored on
// its held-out rows, and the fit of all the rows on those.
type training struct {
	rows                       int64
	weight, scoredWeight       float64
	means, squares, scales     []float64
	targetMeans, targetSquares []float64
	source
}

// scale fills in the scales, once the rest is known.
func (r *training) scale(p *plan.Problem) error {
	r.scales = p.Penalty.Scales(r.weight, r.means, r.squares)
	return p.CheckRange(r.weight, r.means, r.squares, r.targetMeans, r.targetSquares)
}

// A source is the form in which a training's rows are known.
type source interface {
	// solver returns a solver for a target, with a way to score its fits.
	solver(t team.Team, target int, penalty descent.Penalty) (*descent.Solver, func(steps int) scorer)
	// products returns the parts of a lars.Problem that come from the rows.
	products(t team.Team, target int) lars.Problem
}

// A scorer finds the weighted sum of squared errors at each step of a path.
type scorer struct {
	visit func(step int)
	sums  func() []float64
}

// A sparse design with more terms than this is quicker to sweep than its cross products are.
const mostSparseProducts = 1000

// newStudy reduces the rows to cross products where those are the smaller, and otherwise holds them.
func newStudy(p *plan.Problem, folds *tune.Folds) (*study, error) {
	shape, segments := p.Data.Shape(), 1
	if folds != nil {
		segments = folds.Segments()
	}
	bytes := 3 * int64(segments) * moments.Bytes(shape.Terms, shape.Targets)
	switch {
	case p.Moments != nil:
	case p.Wide, shape.Storage == design.SparseStorage && shape.Terms > mostSparseProducts, bytes > p.Spec.Memory/2 && bytes > shape.Bytes:
		return studyRows(p, folds)
	}
	if err := p.Need(bytes, "the cross products", "use fewer terms or folds"); err != nil {
		return nil, err
	}
	return studyMoments(p, folds)
}

// total returns a target's sum of squares without any term.
func (s *study) total(r *training, target int) float64 {
	scale := s.targetScale(r, target)
	return r.weight * scale * scale
}

func (s *study) targetScale(r *training, target int) float64 {
	return s.Penalty.TargetScale(r.weight, r.targetMeans[target], r.targetSquares[target])
}

// curvature returns a term's sum of squares as the fit sees it.
func (s *study) curvature(r *training, j int) float64 {
	if s.Intercept {
		return r.squares[j]
	}
	return r.squares[j] + r.weight*r.means[j]*r.means[j]
}

func (s *study) penalty(r *training) descent.Penalty {
	return descent.Penalty{Factors: s.Penalty.Factors, Scales: r.scales, Lower: s.Penalty.Lower, Upper: s.Penalty.Upper}
}

// unit returns the strength of a reported λ of 1.
func (s *study) unit(r *training, target int, alpha float64) descent.Strength {
	squared, absolute := s.Penalty.Units(r.weight, s.targetScale(r, target))
	return descent.Strength{Squared: squared * (1 - alpha), Absolute: absolute * alpha}
}

// lars returns the lasso's exact path.
func (s *study) lars(t team.Team, r *training, target int) *lars.Path {
	problem := r.products(t, target)
	problem.Factors, problem.Scales, problem.Limits = s.Penalty.Factors, r.scales, make([]float64, len(r.scales))
	size := math.Sqrt(s.total(r, target))
	for j := range problem.Limits {
		problem.Limits[j] = size * math.Sqrt(s.curvature(r, j))
	}
	return lars.New(t, problem)
}

// estimates returns the coefficients of a fit of all the rows.
func (s *study) estimates(target int, slopes []float64) []float64 {
	return s.Estimates(s.whole.targetMeans[target]-simd.Dot(s.whole.means, slopes), slopes)
}
