package glm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// A study is a problem whose rows are ready to be fitted. It picks the route for each fit.
type study struct {
	*plan.Problem
	loss     family.Loss
	folds    *tune.Folds // nil without cross-validation
	streamed bool        // the rows are read anew for each sweep

	target int // the one in hand, and all its rows
	whole  *sample
}

func newStudy(problem *plan.Problem) (st *study, err error) {
	p := *problem
	st = &study{Problem: &p, loss: family.NewLoss(p.Spec.Family, len(p.Classes))}
	if err := st.hold(); err != nil {
		return nil, err
	}
	if p.Spec.BalancedClasses {
		if p.Data, err = family.Balanced(p.Team, p.Data, len(p.Classes)); err != nil {
			return nil, err
		}
	}
	if p.Spec.Select == spec.CV {
		st.folds, err = p.Folds()
	}
	return st, err
}

// hold brings the rows into memory, unless they are dense and would crowd it.
func (st *study) hold() error {
	// Features are cheap enough to make again for one fit, whose memory then does not grow with the rows.
	const mostFeatureBytes = 128 << 20
	shape, room := st.Data.Shape(), st.Spec.Memory/3
	if _, held := st.Data.(*design.Held); held {
		return nil
	}
	if st.Features && !st.Spec.Searches() && len(st.Spec.Lambda) == 1 {
		room = min(room, mostFeatureBytes)
	}
	if shape.Storage == design.DenseStorage && shape.Rows == 0 {
		errCrowded := errors.New("crowded")
		err := pass.Each(st.Team, st.Data.Parts(st.Team), func(b *design.Block) error {
			if shape.Bytes += 8 * int64(b.X.Rows*(shape.Terms+shape.Targets)); shape.Bytes > room {
				return errCrowded
			}
			return nil
		})
		if err != nil && !errors.Is(err, errCrowded) {
			return err
		}
	}
	if shape.Storage == design.DenseStorage && shape.Bytes > room && st.Spec.Solver != spec.CG {
		st.streamed = true
		return nil
	}
	held, err := st.Hold()
	st.Data = held
	return err
}

// like returns a view of the study's rows in memory if they are there.
func (st *study) like(t team.Team, view design.Data) (design.Data, error) {
	if st.streamed {
		return view, nil
	}
	return view.Hold(t)
}

// turnTo takes a target in hand.
func (st *study) turnTo(target int) error {
	if st.whole != nil && st.target == target {
		return nil
	}
	d, err := st.like(st.Team, design.MapOutcomes(st.Data, 1, func(o design.Outcomes) design.Outcomes {
		if o.Y.Cols > 1 {
			o.Y = o.Y.View(0, target, o.Y.Rows, 1).Clone()
		}
		return o
	}))
	if err != nil {
		return err
	}
	st.target = target
	if st.whole, err = st.newSample(st.Team, d); err != nil {
		return err
	}
	nothing := make([]float64, len(st.Targets))
	return st.CheckRange(st.whole.weight, st.whole.means, st.whole.squares, nothing, nothing)
}

// newSample returns the sample of some rows of the target in hand, if they can be fitted.
func (st *study) newSample(t team.Team, d design.Data) (*sample, error) {
	s, err := newSample(t, st.loss, d, st.Intercept)
	switch {
	case err != nil:
		return nil, err
	case s.negative != nil:
		return nil, fmt.Errorf("the target %s is %v in row %d, and --family poisson needs counts that are not negative", st.Targets[st.target], s.negative.count, s.negative.row)
	case !simd.AllFinite(s.totals):
		return nil, errors.New("the target or the offset is too large to fit; an offset is on the scale of the logarithm, as in offset(log(exposure))")
	case st.loss.Fits > 1 && s.offset:
		return nil, errors.New("an offset adds the same to every class, so it cannot change a multinomial fit; leave it out, or use --family binomial")
	case st.Intercept && slices.Contains(s.totals, 0):
		return nil, fmt.Errorf("the target %s is the same in every row fitted, so the intercept has no finite value", st.Targets[st.target])
	}
	return s, nil
}

// The most coordinates for which a Hessian is worth having, unless the request needs one.
const (
	mostDecomposed = 4000 // once, for the degrees of freedom and the standard errors
	mostFactored   = 2000 // for each step, where the terms are dense
	mostStored     = 1000 // for each step, where they are sparse or packed, or for coordinate descent
)

// needsHessian reports whether the request cannot be met without the Hessian.
func (st *study) needsHessian() bool {
	s := &st.Spec
	return s.DF > 0 || s.Solver == spec.Cholesky || s.Select == spec.AIC || s.Select == spec.BIC || s.Select == spec.REML ||
		s.Inference == spec.WithInference && !st.DefaultInference() && !s.HasL1() && !s.HasBounds()
}

// affordHessian refuses the matrices of an order that the memory cannot hold.
func (st *study) affordHessian(order int) error {
	const copies = 5
	return st.Need(copies*8*int64(order)*int64(order), fmt.Sprintf("the Hessian of %d coefficients", order),
		"use fewer terms, or cross-validation and --no-inference")
}

// smoothPenalty reports whether the penalty has neither an L1 part nor bounds.
func (st *study) smoothPenalty(alpha float64) bool { return alpha == 0 && st.Penalty.Lower == nil }

// smooth reports whether the steps are found without coordinate descent.
func (st *study) smooth(alpha float64) bool {
	return st.smoothPenalty(alpha) && st.Spec.Solver != spec.CD
}

// follow returns a follower of a sample, in a narrower basis where that is faster.
func (st *study) follow(s *sample, alpha float64) (*follower, error) {
	held, most := s.held(), int64(mostDecomposed)
	if held == nil || !st.smooth(alpha) || st.Spec.Solver == spec.CG || st.Penalty.Matrix.Rows > 0 || int64(s.terms()) <= s.rows+s.rows/4 {
		return st.followAsIs(s, st.Penalty, alpha)
	}
	if held.X.Storage() == design.SparseStorage {
		most = mostStored
	}
	if err := st.affordHessian(held.Y.Rows); err != nil && st.needsHessian() {
		return nil, err
	} else if err != nil || s.rows > most && !st.needsHessian() {
		return st.followAsIs(s, st.Penalty, alpha)
	}
	b, err := newBasis(s, st.Penalty)
	if err != nil {
		return nil, err
	}
	restated, err := st.newSample(s.team, b.rows(held.Outcomes))
	if err != nil {
		return nil, err
	}
	f, err := st.followAsIs(restated, b.penalty, alpha)
	if err == nil {
		f.basis = b
	}
	return f, err
}

// followAsIs returns a follower with the stepper that suits a sample.
func (st *study) followAsIs(s *sample, p *penalty.Penalty, alpha float64) (*follower, error) {
	f := &follower{sample: s, penalty: p, plain: s.newCost(p), alpha: alpha, anchors: map[bool]anchor{}}
	f.unit, _ = st.Penalty.Units(s.weight, 1)
	dense, most := s.data.Shape().Storage == design.DenseStorage, mostStored
	if dense && st.smooth(alpha) {
		most = mostFactored
	}
	crowded := st.affordHessian(s.order())
	optional := s.held() != nil && st.Spec.Solver != spec.Cholesky && (p.Matrix.Rows == 0 || st.Spec.Solver == spec.CG)
	switch without := optional && (crowded != nil || s.order() > most); {
	case st.smooth(alpha) && (without || st.Spec.Solver == spec.CG):
		f.loop.stepper = &conjugate{inMemory: newInMemory(s)}
	case !st.smooth(alpha) && (without || optional && (!dense || s.rows < 2*int64(s.width()))):
		f.loop.stepper = &onColumns{inMemory: newInMemory(s)}
	case crowded != nil:
		return nil, crowded
	case st.smooth(alpha):
		f.loop.stepper = &cholesky{surrogate: newSurrogate(s)}
	default:
		f.loop.stepper = &onProducts{newSurrogate(s)}
	}
	f.gammaSquare = f.plain.squared(p.Matrix)
	return f, nil
}

// solverName returns what a summary calls a follower's route.
func (f *follower) solverName() string {
	name := spec.CD
	switch f.loop.stepper.(type) {
	case *cholesky:
		name = spec.Cholesky
	case *conjugate:
		name = spec.CG
	}
	if f.basis != nil {
		return "newton, dual " + string(name)
	}
	return "newton, " + string(name)
}
