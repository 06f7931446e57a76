package quadratic

import (
	"errors"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/plan"
)

// From this many terms for each target, the half of the cross products' time
// that single precision saves is more than the extra pass costs.
const roughTerms = 400

// roughCondition is the largest condition number at which a rough factor gains several digits a pass.
const roughCondition = 1e5

// fitRoughly solves at one λ from cross products in single precision, and
// refines from the rows to full accuracy. It gives no df or standard errors. It
// returns nil where it does not apply, or the terms prove too collinear for it.
func fitRoughly(p *plan.Problem) (*plan.Solution, error) {
	if !byCholeskyAlone(p) || p.WantsDF() || p.Wide || p.Moments != nil || p.Features ||
		len(p.Terms) < roughTerms*len(p.Targets) || p.Data.Shape().Storage == design.SparseStorage {
		return nil, nil
	}
	if err := needMoments(p); err != nil {
		return nil, err
	}
	m, err := moments.Roughly(p.Team, p.Data)
	if err != nil {
		return nil, err
	}
	tr, err := ofMoments(p, m)
	if err != nil {
		return nil, err
	}
	tr.rough = true
	s, err := tr.atOneLambda()
	if s == nil || err != nil {
		if errors.Is(err, errNotRefined) {
			err = nil
		}
		return nil, err
	}
	return tr.solution(s), nil
}
