package quadratic

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
)

// A training is a problem's rows reduced for fitting: to moments where they are
// many, or held for their Gram matrix where they are fewer than the terms.
type training struct {
	*plan.Problem
	rows           int64
	weight         float64
	means, squares []float64 // of the terms
	totals         []float64 // each target's RSS without any term
	centre         spectrum.Centre

	scales []float64
	basis  *penalty.Basis
	unit   float64 // the objective's λ over the user's

	moments *moments.Moments // or else
	held    *design.Held
	rough   bool // the moments' cross products have single precision
}

// byRows reports whether a problem is best reduced to its rows' Gram matrix.
func byRows(p *plan.Problem) bool {
	if !p.Wide || p.Penalty.Matrix.Rows > 0 || iterates(p.Spec.Solver) {
		return false
	}
	// The rows give no covariance of unpenalised terms.
	return !p.Penalty.Unpenalised() || p.Spec.Inference == spec.NoInference
}

func reduce(p *plan.Problem) (*training, error) {
	if byRows(p) {
		return reduceToRows(p)
	}
	return reduceToMoments(p)
}

func needMoments(p *plan.Problem) error {
	order := len(p.Terms)
	return p.Need(5*moments.Bytes(order, len(p.Targets)), fmt.Sprintf("decomposing %d × %d", order, order), "use fewer terms")
}

func reduceToMoments(p *plan.Problem) (*training, error) {
	if err := needMoments(p); err != nil {
		return nil, err
	}
	m, err := p.TotalMoments()
	if err != nil {
		return nil, err
	}
	return ofMoments(p, m)
}

func ofMoments(p *plan.Problem, m *moments.Moments) (*training, error) {
	tr := &training{Problem: p, rows: m.Rows, weight: m.Weight, squares: m.Squares(), moments: m}
	var targetMeans []float64
	tr.means, targetMeans = m.Means()
	return tr, tr.settle(targetMeans, m.YY)
}

func reduceToRows(p *plan.Problem) (*training, error) {
	held, err := p.Hold()
	if err != nil {
		return nil, err
	}
	return ofRows(p, held, held.W, held.Y.Rows)
}

// ofRows trains on so many of the held rows. The others have 0 among the weights, which may be nil for ones.
func ofRows(p *plan.Problem, held *design.Held, weights []float64, rows int) (*training, error) {
	tr := &training{Problem: p, rows: int64(rows), weight: float64(rows), held: held}
	if weights != nil {
		tr.weight = simd.Sum(weights)
	}
	tr.means, tr.squares = held.X.Spread(p.Team, weights)
	return tr, tr.settle(design.Dense(held.Response(new(linalg.Dense))).Spread(p.Team, weights))
}

// settle fills in what follows from the means and the sums of squares about them.
func (tr *training) settle(targetMeans, targetSquares []float64) error {
	if err := errors.Join(tr.Team.Err(), tr.CheckRange(tr.weight, tr.means, tr.squares, targetMeans, targetSquares)); err != nil {
		return err
	}
	tr.totals = slices.Clone(targetSquares)
	tr.centre = spectrum.Centre{Terms: tr.means, Targets: targetMeans, Variance: 1 / tr.weight}
	if !tr.Intercept {
		tr.centre = spectrum.Centre{Terms: make([]float64, len(tr.means)), Targets: make([]float64, len(targetMeans))}
		for k, mean := range targetMeans {
			tr.totals[k] += tr.weight * mean * mean
		}
	}
	tr.unit, _ = tr.Penalty.Units(tr.weight, tr.Penalty.TargetScale(tr.weight, targetMeans[0], targetSquares[0]))
	return tr.rescale(tr.Penalty.Scales(tr.weight, tr.means, tr.squares))
}

func (tr *training) rescale(scales []float64) (err error) {
	tr.scales = scales
	tr.basis, err = tr.Penalty.Basis(tr.Team, scales)
	return err
}

// products returns the moments in the penalty's basis.
func (tr *training) products() *spectrum.Products {
	xx, yx, yy := tr.moments.Products(tr.Intercept)
	return &spectrum.Products{
		Rows: tr.rows, Centre: tr.centre, Basis: tr.basis,
		XX: tr.basis.PullBoth(tr.Team, xx), YX: tr.basis.Pull(tr.Team, yx), YY: yy,
	}
}

// deviations returns the size of each term as the fit sees it, whatever its scale in the penalty.
func (tr *training) deviations() []float64 {
	deviations := make([]float64, len(tr.means))
	for j, mean := range tr.means {
		deviations[j] = math.Hypot(math.Sqrt(tr.squares[j]/tr.weight), mean-tr.centre.Terms[j])
	}
	return deviations
}

// weigh sets each row of out to √w·(x − centre).
func weigh(x linalg.Dense, centre, roots []float64, out linalg.Dense) {
	for i, root := range roots {
		simd.Sub(out.Row(i), x.Row(i), centre)
		simd.Scale(root, out.Row(i))
	}
}
