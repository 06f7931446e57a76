package iterative

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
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

// A regression is the normal equations (ZᵀWZ + λ·unit·diag(penalty))·u = ZᵀWy
// of one target, which is centred and divided by its size. One worker uses it at a time.
type regression struct {
	*training
	team       team.Team
	y          []float64
	mean, size float64 // of the target; size is 1 for a constant
	total      float64 // the RSS without any term
	unit       float64 // turns a reported λ into the objective's
	right      []float64
	fitted     []float64 // Z·v in every row, after multiply or evaluate
	slopes     []float64 // scratch
}

func (r *training) regression(t team.Team, target int) *regression {
	y, terms := r.response.Column(target), len(r.factor)
	g := &regression{training: r, team: t, y: y, right: make([]float64, terms), fitted: make([]float64, len(y)), slopes: make([]float64, terms)}
	g.mean, g.size, g.unit = r.measure(t, y)
	if g.total = g.weight * g.size * g.size; g.size == 0 {
		g.size = 1
	}
	for i := range y {
		y[i] = (y[i] - g.mean) / g.size
	}
	g.correlate(slices.Clone(y), g.right)
	return g
}

// correlate sets out = ZᵀW·r. It changes r.
func (g *regression) correlate(r, out []float64) {
	if g.w != nil {
		simd.MulElem(r, r, g.w)
	}
	g.x.MulT(g.team, linalg.Of(1, len(r), r), linalg.Of(1, len(out), out))
	g.standardise(out, simd.Sum(r))
}

// residual sets out = ZᵀW(y − Z·u). Subtracting in the rows keeps most of the
// rounding away from the directions that only the penalty determines.
func (g *regression) residual(u, out []float64) {
	g.evaluate(u)
	simd.Sub(g.fitted, g.y, g.fitted)
	g.correlate(g.fitted, out)
}

// evaluate sets fitted = Z·u.
func (g *regression) evaluate(u []float64) {
	simd.MulElem(g.slopes, u, g.factor)
	g.x.Mul(g.team, linalg.Of(1, len(u), g.slopes), linalg.Of(1, len(g.y), g.fitted))
	shift := simd.Dot(g.slopes, g.centre)
	for i := range g.fitted {
		g.fitted[i] -= shift
	}
}

// measure returns a target's centre, its root mean square about that, and the unit of its λ.
func (r *training) measure(t team.Team, y []float64) (centre, size, unit float64) {
	mean, squares := design.Dense(linalg.Of(len(y), 1, y)).Spread(t, r.w)
	if r.Intercept {
		centre = mean[0]
	}
	size = r.Penalty.TargetScale(r.weight, mean[0], squares[0])
	unit, _ = r.Penalty.Units(r.weight, size)
	return centre, size, unit
}

// standardise turns Xᵀr into Zᵀr, given Σr.
func (g *regression) standardise(products []float64, sum float64) {
	simd.Axpy(-sum, g.centre, products)
	simd.MulElem(products, products, g.factor)
}

// multiply sets out = ZᵀWZ·v.
func (g *regression) multiply(v, out []float64) {
	simd.MulElem(g.slopes, v, g.factor)
	g.standardise(out, design.NormalMul(g.team, g.x, g.w, g.slopes, simd.Dot(g.slopes, g.centre), g.fitted, out))
}

// system returns the matrix of the normal equations at λ.
func (g *regression) system(lambda float64) System {
	s := System{Apply: g.multiply, Residual: g.residual, Penalty: slices.Clone(g.penalty), Diagonal: make([]float64, len(g.penalty))}
	simd.Scale(lambda*g.unit, s.Penalty)
	for j, penalty := range g.penalty {
		if g.factor[j] != 0 {
			s.Diagonal[j] = max(g.weight, g.bulk*penalty)
		}
	}
	return s
}

// estimates returns the intercept and the slopes that a solution gives, in the data's units.
func (g *regression) estimates(u []float64) []float64 {
	simd.MulElem(g.slopes, u, g.factor)
	simd.Scale(g.size, g.slopes)
	return g.Estimates(g.mean-simd.Dot(g.slopes, g.centre)-simd.Dot(g.slopes, g.moved), g.slopes)
}

// loss returns Σw(y − fitted)² over some rows, in the data's units. fitted has a value for each of those rows.
func (g *regression) loss(rows []int, fitted []float64) float64 {
	var sum float64
	for k, i := range rows {
		residual := g.y[i] - fitted[k]
		sum += g.outcomes.Weight(i) * residual * residual
	}
	return sum * g.size * g.size
}

// predict returns Z·u in the given rows.
func (g *regression) predict(u []float64, rows []int) []float64 {
	g.evaluate(u)
	return g.fittedAt(rows)
}

func (g *regression) fittedAt(rows []int) []float64 {
	fitted := make([]float64, len(rows))
	for k, i := range rows {
		fitted[k] = g.fitted[i]
	}
	return fitted
}
