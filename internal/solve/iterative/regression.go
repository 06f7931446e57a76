package iterative

import (
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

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

// rss returns the weighted sum of squares that a solution leaves in all the rows, in the data's units.
func (g *regression) rss(u []float64) float64 {
	g.evaluate(u)
	var sum float64
	for i, fitted := range g.fitted {
		sum += g.outcomes.Weight(i) * (g.y[i] - fitted) * (g.y[i] - fitted)
	}
	return sum * g.size * g.size
}

func (g *regression) fittedAt(rows []int) []float64 {
	fitted := make([]float64, len(rows))
	for k, i := range rows {
		fitted[k] = g.fitted[i]
	}
	return fitted
}
