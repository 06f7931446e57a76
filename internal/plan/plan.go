package plan

import (
	"errors"
	"fmt"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// Standard errors are on by default for one target and up to this many terms.
const inferenceTerms = 2000

// New returns the problem of fitting an encoded design, with the spec's
// defaults filled in. It reads no rows. Its route is still to be picked.
func New(t team.Team, s spec.Spec, encoding *formula.Encoding, d design.Data) (*Problem, error) {
	p := &Problem{
		Team: t, Spec: s, Data: d,
		Terms: encoding.Terms(), Targets: encoding.Targets(), Classes: encoding.Classes, Intercept: encoding.Intercept,
	}
	if err := p.settleFamily(); err != nil {
		return nil, err
	}
	terms := penalty.Terms{Names: p.Terms, Intercept: p.Intercept, Covariates: encoding.Covariates()}
	for _, smooth := range encoding.Smooths() {
		spline := penalty.Band{Name: smooth.Name}
		for j := range smooth.Count {
			spline.Terms = append(spline.Terms, smooth.First+j)
		}
		terms.Splines = append(terms.Splines, spline)
	}
	if len(terms.Splines) > 0 {
		if err := p.Spec.CheckSplines(); err != nil {
			return nil, err
		}
	}
	var err error
	if p.Penalty, err = penalty.Resolve(s, terms); err != nil {
		return nil, err
	}
	p.settleDefaults()
	return p, p.checkRule()
}

// settleFamily takes the family from the target where the spec names none.
func (p *Problem) settleFamily() error {
	s, classes := &p.Spec, len(p.Classes)
	if s.Family == "" {
		switch {
		case classes == 0:
			s.Family = spec.Gaussian
		case classes <= 2:
			s.Family = spec.Binomial
		default:
			s.Family = spec.Multinomial
		}
		// The request was sound in itself, so a conflict is the data's doing.
		if err := s.Check(); err != nil {
			return fmt.Errorf("the target %s makes this a %s fit, and %s", p.Targets[0], s.Family, err.Error())
		}
	}
	switch {
	case classes > 0 && !s.Family.HasClasses():
		return fmt.Errorf("the target %s is text, and --family %s needs numbers", p.Targets[0], s.Family)
	case classes == 1:
		return fmt.Errorf("the target %s has only one class, %q, so there is nothing to tell apart", p.Targets[0], p.Classes[0])
	case classes > 2 && s.Family == spec.Binomial:
		return fmt.Errorf("the target %s has %d classes, and --family binomial needs two; use multinomial", p.Targets[0], classes)
	}
	return nil
}

func (p *Problem) settleDefaults() {
	s := &p.Spec
	if s.Memory == 0 {
		s.Memory = int64(min(data.MachineMemory(), 1<<62))
	}
	p.declinedInference = s.Inference == spec.NoInference
	if s.Inference == "" {
		s.Inference = spec.NoInference
		if len(p.Targets) == 1 && len(p.Terms) <= inferenceTerms {
			s.Inference, p.defaultInference = spec.WithInference, true
		}
	}
	if s.Select != "" {
		return
	}
	p.defaultRule = s.Folds == spec.Folds{}
	switch {
	case !p.defaultRule:
		s.Select = spec.CV
	case !s.Searches():
	case s.HasL1() || s.HasBounds() || s.Estimator != "":
		s.Select = spec.CV
	case s.Family == spec.Classifier:
		s.Select = spec.LOO
	case s.Family == spec.Gaussian || len(p.Penalty.Bands) > 0:
		s.Select = spec.REML
	default:
		s.Select = spec.CV
	}
}

func (p *Problem) checkRule() error {
	if p.Spec.Family.IsGLM() && p.Spec.Select == spec.REML && len(p.Penalty.Bands) == 0 {
		return fmt.Errorf("--select reml applies to --family %s only with splines or bands; use cv, aic or bic", p.Spec.Family)
	}
	if len(p.Terms) == 0 && !p.Intercept {
		return errors.New("the formula has no terms and no intercept, so there is nothing to fit")
	}
	return nil
}
