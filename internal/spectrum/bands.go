package spectrum

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// BandREML returns the λ of each band that maximises the first target's
// restricted likelihood. With knownNoise σ is 1, as in a GLM's working problem.
// start may hold earlier values, or be nil.
//
// With A = (XᵀWX + Λ)⁻¹, D the penalised RSS and ρ = log λ, it minimises
//
//	(n − M)·log D − log|A| − Σ size·ρ
//
// (D itself in place of the first part with knownNoise) by Newton's method. See
// Wood, Generalized Additive Models, 2nd ed., §6.2.5.
func (s *Products) BandREML(t team.Team, bands []penalty.Band, knownNoise bool, start []float64) ([]float64, error) {
	r := newBandProblem(t, s, bands, knownNoise)
	if !knownNoise && r.rows <= 0 {
		return nil, errors.New("there are too few rows to choose λ; give --lambda a single value")
	}
	at, err := r.begin(start)
	if err != nil {
		return nil, err
	}
	for range 200 {
		step, err := r.newtonStep(at)
		if err != nil {
			return nil, err
		}
		next := r.descend(at, step)
		if next == nil {
			simd.Exp(at.rho, at.rho)
			return at.rho, t.Err()
		}
		at = next
	}
	return nil, errors.New("the search for each band's λ did not converge; give --lambda, or use fewer bands")
}

type bandProblem struct {
	*Products
	team       team.Team
	members    [][]int   // each band's coordinates
	typical    []float64 // the log of each band's mean sum of squares
	rows       float64   // n − M
	knownNoise bool
}

// A bandPoint is the fit at some values of log λ.
type bandPoint struct {
	rho, theta []float64
	factor     *Factor
	loss       float64 // D
	score      float64
}

func newBandProblem(t team.Team, s *Products, bands []penalty.Band, knownNoise bool) *bandProblem {
	r := &bandProblem{Products: s, team: t, knownNoise: knownNoise, rows: float64(s.Rows) - float64(s.Basis.Free+s.Centre.fixed())}
	coordinates := make(map[int]int, s.Basis.Size)
	for i, term := range s.Basis.Terms {
		coordinates[term] = i
	}
	for _, band := range bands {
		var members []int
		var trace float64
		for _, term := range band.Terms {
			if i, varies := coordinates[term]; varies {
				members, trace = append(members, i), trace+s.XX.At(i, i)
			}
		}
		r.members, r.typical = append(r.members, members), append(r.typical, 0)
		if trace > 0 {
			r.typical[len(r.typical)-1] = math.Log(trace / float64(len(members)))
		}
	}
	return r
}

// begin returns the best of start and a few values in proportion to each band's size.
func (r *bandProblem) begin(start []float64) (*bandPoint, error) {
	if start != nil {
		rho := make([]float64, len(start))
		simd.Log(rho, start)
		if at := r.evaluate(rho); at != nil {
			return at, nil
		}
	}
	var best *bandPoint
	for shift := 6.0; shift >= -15; shift -= 3 {
		rho := slices.Clone(r.typical)
		for b := range rho {
			rho[b] += shift
		}
		if at := r.evaluate(rho); at != nil && (best == nil || at.score < best.score) {
			best = at
		}
	}
	if best == nil {
		return nil, errors.Join(r.team.Err(), ErrDependent)
	}
	return best, nil
}

// evaluate returns the fit at rho, kept within reach of the bands' sizes, or nil if there is none.
func (r *bandProblem) evaluate(rho []float64) *bandPoint {
	at, a := &bandPoint{rho: rho}, r.XX.Clone()
	for b, members := range r.members {
		rho[b] = min(max(rho[b], r.typical[b]-25), r.typical[b]+18)
		for _, i := range members {
			a.Set(i, i, a.At(i, i)+math.Exp(rho[b]))
			at.score -= rho[b]
		}
	}
	var err error
	if at.factor, err = Factorise(r.team, a); err != nil {
		return nil
	}
	at.theta = at.factor.Solve(r.team, r.YX.View(0, 0, 1, r.YX.Cols)).Data
	at.loss = max(r.YY[0]-simd.Dot(at.theta, r.YX.Row(0)), 1e-14*r.YY[0], math.SmallestNonzeroFloat64)
	if at.score += at.factor.logDeterminant(); r.knownNoise {
		at.score += at.loss
	} else {
		at.score += r.rows * math.Log(at.loss)
	}
	return at
}

// newtonStep returns a step in rho that goes downhill, even where the score is not convex.
func (r *bandProblem) newtonStep(at *bandPoint) ([]float64, error) {
	gradient, hessian := r.derivatives(at)
	values, vectors, err := linalg.SymEigen(r.team, hessian)
	if err != nil {
		return nil, err
	}
	step := make([]float64, len(gradient))
	for k, curvature := range values {
		const longest = 3
		if slope := simd.Dot(vectors.Row(k), gradient); math.Abs(slope) > 1e-7 {
			simd.Axpy(-slope/max(math.Abs(curvature), math.Abs(slope)/longest), vectors.Row(k), step)
		}
	}
	return step, nil
}

func (r *bandProblem) derivatives(at *bandPoint) (gradient []float64, hessian linalg.Dense) {
	root, count := at.factor.InverseRoot(r.team), len(r.members)
	inverse := linalg.New(root.Rows, root.Rows)
	linalg.Syrk(r.team, 1, root, linalg.Transposed, 0, inverse)
	linalg.Mirror(r.team, inverse)
	weight, bend := r.rows/at.loss, r.rows // of D's derivatives in the score's
	if r.knownNoise {
		weight, bend = 1, math.Inf(1)
	}
	gradient, hessian = make([]float64, count), linalg.New(count, count)
	losses := make([]float64, count)
	for a, members := range r.members {
		lambda := math.Exp(at.rho[a])
		var trace float64
		for _, i := range members {
			trace += lambda * inverse.At(i, i)
			losses[a] += weight * lambda * at.theta[i] * at.theta[i]
		}
		gradient[a] = losses[a] + trace - float64(len(members))
		for b, others := range r.members[:a+1] {
			var form, squares float64
			for _, i := range members {
				for _, j := range others {
					form += at.theta[i] * inverse.At(i, j) * at.theta[j]
					squares += inverse.At(i, j) * inverse.At(i, j)
				}
			}
			hessian.Set(a, b, -lambda*math.Exp(at.rho[b])*(2*weight*form+squares)-losses[a]*losses[b]/bend)
		}
		hessian.Set(a, a, hessian.At(a, a)+losses[a]+trace)
	}
	return gradient, hessian
}

// descend halves the step until it lowers the score. It returns nil if no step worth taking does.
func (r *bandProblem) descend(at *bandPoint, step []float64) *bandPoint {
	noise := 1e-9 + 1e-14*math.Abs(at.score) + 1e-17*at.factor.Condition
	for ; simd.MaxAbs(step) > 1e-6 && r.team.Err() == nil; simd.Scale(0.5, step) {
		rho := make([]float64, len(step))
		simd.Add(rho, at.rho, step)
		next := r.evaluate(rho)
		if next != nil && next.score < at.score-noise {
			return next
		}
		if next != nil && next.score < at.score+noise {
			break
		}
	}
	return nil
}
