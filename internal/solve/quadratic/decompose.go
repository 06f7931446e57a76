package quadratic

import (
	"errors"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
)

// A decomposition is a training's spectrum, with its directions among the terms or among the rows.
type decomposition struct {
	*training
	*spectrum.Spectrum
	solver spec.Solver // Eigen or SVD
	primal *spectrum.Primal
	dual   *spectrum.Dual    // where primal is nil
	wide   *spectrum.Rowwise // for a wide design, once it is needed
	// dependent says that the directions with the value 0 were checked against the rows.
	dependent bool
}

// eigen decomposes the cross products or the Gram matrix.
func (tr *training) eigen() (*decomposition, error) {
	d := &decomposition{training: tr, solver: spec.Eigen}
	var err error
	if tr.moments != nil {
		if d.primal, err = tr.products().Decompose(tr.Team); err != nil {
			return nil, err
		}
		d.Spectrum = &d.primal.Spectrum
		return d, nil
	}
	gram, err := tr.gram()
	if err != nil {
		return nil, err
	}
	// Eigenvectors pay for themselves when many fits are solved, and give the least norm at λ = 0.
	s := tr.Spec
	vectors := s.Inference == spec.WithInference || len(tr.totals) > 8 || s.DF+s.Bound > 0 ||
		slices.Contains(s.Lambda, 0) || tr.rows < 200 || tr.LeavesOut
	if d.dual, err = gram.Decompose(tr.Team, spectrum.UseFor(s.Select, vectors)); err != nil {
		return nil, err
	}
	d.Spectrum = &d.dual.Spectrum
	return d, nil
}

// slopes returns the estimates of some fits.
func (d *decomposition) slopes(fits []spectrum.Pick) (linalg.Dense, error) {
	if d.primal != nil {
		return d.primal.Slopes(d.Team, fits), d.Team.Err()
	}
	solved, err := d.dual.Solve(d.Team, fits)
	if err != nil {
		return linalg.Dense{}, err
	}
	return d.slopesOf(solved), d.Team.Err()
}

// rowwise returns the form that leaves out the rows of a wide design, or nil for a tall one.
func (d *decomposition) rowwise() *spectrum.Rowwise {
	if d.wide == nil && d.dual != nil {
		d.wide = d.dual.Rowwise(d.Team)
	}
	return d.wide
}

// The accuracy rule. A fit from cross products errs by about its condition
// number times 1e-16, so these bounds leave ten digits, eight and four.
const (
	fastCondition    = 1e6
	momentsCondition = 1e8 // where there are no rows to go back to
	featureCondition = 1e12
)

// Below this share of the total, an RSS found by subtraction has too few digits left.
const nearPerfect = 1e-5

var errMomentsTooPoor = errors.New("the terms are too nearly dependent, or the fit too nearly perfect, to get 8 digits from moments; " +
	"fit from the rows, or give a larger --lambda")

func (tr *training) conditionLimit() float64 {
	switch {
	case tr.Features:
		return featureCondition
	case tr.Moments != nil:
		return momentsCondition
	case tr.held != nil && tr.rows*int64(len(tr.scales)) <= cheapRefinement:
		return fastCondition / 30 // only the accurate route refines a wide fit, and here it costs little
	default:
		return fastCondition
	}
}

// condition returns how much rounding is magnified in a fit at λ.
func (d *decomposition) condition(lambda float64) float64 {
	if smallest, _ := d.Span(); d.dependent && d.Top > 0 {
		return d.Top / (smallest + lambda)
	}
	return d.Condition(lambda)
}

// accurately calls work with the quick decomposition, and again with the
// accurate one if the quick one cannot be trusted at the smallest λ that work
// settled on. explores says that work looks along λ, and so relies on the whole spectrum.
func (tr *training) accurately(explores bool, work func(*decomposition) (smallest float64, err error)) (*decomposition, error) {
	if tr.Spec.Solver != spec.SVD {
		d, err := tr.eigen()
		if err == nil && explores {
			err = d.checkSpectrum()
		}
		if err == nil {
			var smallest float64
			if smallest, err = work(d); err != nil || d.condition(smallest) <= tr.conditionLimit() {
				return d, err
			}
		} else if !errors.Is(err, errUnresolved) && (tr.held != nil || !errors.Is(err, spectrum.ErrDependent)) {
			return nil, err
		}
	}
	d, err := tr.singular()
	if err != nil {
		return nil, err
	}
	_, err = work(d)
	return d, err
}

var errUnresolved = errors.New("the eigendecomposition hides part of the spectrum")

// checkSpectrum fails with errUnresolved if a search could be misled: by a
// residual that is lost in rounding, or by a signal in a direction that is.
// Exactly dependent terms are common and harmless, and one pass tells them apart.
func (d *decomposition) checkSpectrum() error {
	if d.Features {
		return nil
	}
	if d.dual != nil {
		// A design that is nearly square has a few faint directions by chance, and those cannot move the choice.
		if d.held.X.Storage() == design.DenseStorage && (d.Faint() > len(d.Values)/200 || d.Rank() < len(d.Values)/2) {
			return errUnresolved
		}
		return nil
	}
	floor := nearPerfect
	if d.Moments != nil {
		floor = 1 / momentsCondition
	}
	for target, rest := range d.Rest {
		if rest < floor*d.totals[target] && !d.Interpolates() {
			return errUnresolved
		}
	}
	faint := d.primal.Unresolved()
	if faint.Rows == 0 || d.Moments != nil {
		return nil
	}
	lengths, err := d.squaredLengths(faint)
	if err != nil {
		return err
	}
	if slices.Max(lengths) > 1e-22*d.Top {
		return errUnresolved
	}
	d.dependent = true
	return nil
}

// squaredLengths measures combinations of the terms on the rows themselves.
func (tr *training) squaredLengths(directions linalg.Dense) ([]float64, error) {
	combined := design.MapTerms(tr.Data, directions.Rows, func() func(x, out linalg.Dense) {
		var centred linalg.Dense
		return func(x, out linalg.Dense) {
			centred = centred.Resized(x.Rows, x.Cols)
			for i := range x.Rows {
				simd.Sub(centred.Row(i), x.Row(i), tr.centre.Terms)
			}
			linalg.Mul(tr.Team.Solo(), 1, centred, linalg.AsIs, directions, linalg.Transposed, 0, out)
		}
	})
	m, err := moments.Of(tr.Team, combined)
	if err != nil {
		return nil, err
	}
	lengths := m.Squares()
	if means, _ := m.Means(); !tr.Intercept {
		for j, mean := range means {
			lengths[j] += m.Weight * mean * mean
		}
	}
	return lengths, nil
}
