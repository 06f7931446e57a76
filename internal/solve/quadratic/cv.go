package quadratic

import (
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// A validator cross-validates. Where it has each segment's moments, both the
// training and the testing need no further pass over the rows.
type validator struct {
	folds    *tune.Folds
	segments []*moments.Moments // nil for a wide design, or where they would be too large
	sumOf    func(keep func(segment int) bool) *moments.Moments
	gram     linalg.Dense // of a wide design's rows
}

// Past this size of all the segments' moments, each fold reads its own rows.
const segmentsBytes = 1 << 30

// reduceWithFolds reduces a problem, and prepares its folds if it is cross-validated.
func reduceWithFolds(p *plan.Problem) (*training, *validator, error) {
	if p.Spec.Select != spec.CV {
		tr, err := reduce(p)
		return tr, nil, err
	}
	folds, err := p.Folds()
	if err != nil {
		return nil, nil, err
	}
	v := &validator{folds: folds}
	bytes := int64(folds.Segments()) * moments.Bytes(len(p.Terms), len(p.Targets))
	if p.Moments == nil && (byRows(p) || bytes > min(segmentsBytes, p.Spec.Memory/4)) {
		tr, err := reduce(p)
		return tr, v, err
	}
	if v.segments, err = p.FoldMoments(folds); err != nil {
		return nil, nil, err
	}
	v.sumOf = moments.Sums(v.segments)
	tr, err := ofMoments(p, moments.Sum(v.segments...))
	return tr, v, err
}

// run returns each fold's weighted sums of squared held-out errors (targets × λ)
// and its weight. The folds are decomposed in the way that the whole was.
func (v *validator) run(whole *decomposition, lambdas []float64) ([]linalg.Dense, []float64, error) {
	sums, weights := make([]linalg.Dense, v.folds.Count), make([]float64, v.folds.Count)
	v.gram = linalg.Dense{} // the penalty may have changed
	across, within := whole.Team.Solo(), whole.Team
	if v.segments != nil && len(whole.scales) <= 600 {
		across, within = within, across // a small decomposition cannot keep a team busy
	}
	return sums, weights, across.Try(v.folds.Count, func(_, fold int) (err error) {
		p := *whole.Problem
		p.Team, p.Spec.Inference, p.LeavesOut = within, spec.NoInference, false
		sums[fold], weights[fold], err = v.fold(&p, whole, fold, slices.Clone(lambdas))
		whole.Team.Progress("cross-validating", float64(fold+1)/float64(v.folds.Count))
		return err
	})
}

func (v *validator) fold(p *plan.Problem, whole *decomposition, fold int, lambdas []float64) (sums linalg.Dense, weight float64, err error) {
	if whole.dual != nil {
		return v.foldOfRows(p, whole.training, fold, lambdas)
	}
	var test design.Data
	if p.Moments == nil {
		p.Data, test = v.folds.Split(p.Data, fold)
	}
	var tr *training
	if v.segments == nil {
		tr, err = reduce(p)
	} else {
		tr, err = ofMoments(p, v.sumOf(func(segment int) bool { return v.folds.Trains(fold, segment) }))
	}
	if err != nil {
		return sums, 0, err
	}
	decompose := tr.eigen
	if whole.solver == spec.SVD {
		decompose = tr.singular
	}
	d, err := decompose()
	if err != nil {
		return sums, 0, err
	}
	simd.Scale(tr.unit, lambdas)
	if v.segments != nil {
		tested := v.segments[v.folds.Tested(fold)]
		if p.Moments != nil || whole.solver != spec.SVD && (tested.Rows > int64(tested.Terms) || v.folds.Count > 100) {
			return d.errorsOnMoments(tested, lambdas)
		}
	}
	return d.errorsOnRows(test, lambdas)
}

func (d *decomposition) errorsOnMoments(test *moments.Moments, lambdas []float64) (linalg.Dense, float64, error) {
	sums := linalg.New(len(d.totals), len(lambdas))
	for target := range d.totals {
		fits := spectrum.Along(target, lambdas)
		slopes, err := d.slopes(fits)
		if err != nil {
			return sums, 0, err
		}
		copy(sums.Row(target), test.SquaredErrors(target, d.centre.Intercepts(fits, slopes), slopes))
	}
	return sums, test.Weight, nil
}

// errorsOnRows returns the weighted sums of squared errors (targets × λ) on other rows, and their weight.
func (d *decomposition) errorsOnRows(test design.Data, lambdas []float64) (sums linalg.Dense, weight float64, err error) {
	sums = linalg.New(len(d.totals), len(lambdas))
	var all []spectrum.Pick
	for target := range d.totals {
		all = append(all, spectrum.Along(target, lambdas)...)
	}
	const batchNumbers = 1 << 23 // of estimates at a time
	done := 0
	for fits := range slices.Chunk(all, max(batchNumbers/(len(d.scales)+1), 1)) {
		slopes, err := d.slopes(fits)
		if err != nil {
			return sums, 0, err
		}
		if weight, err = d.addErrors(test, fits, slopes, sums.Data[done:]); err != nil {
			return sums, 0, err
		}
		done += len(fits)
	}
	return sums, weight, nil
}

func (d *decomposition) addErrors(test design.Data, fits []spectrum.Pick, slopes linalg.Dense, sums []float64) (weight float64, err error) {
	var x, y, scratch, fitted linalg.Dense
	err = pass.Each(d.Team, test.Parts(d.Team), func(b *design.Block) error {
		roots := b.RootWeights()
		x, y, fitted = x.Resized(len(roots), b.X.Cols), y.Resized(len(roots), b.Y.Cols), fitted.Resized(len(roots), len(fits))
		weigh(b.X, d.centre.Terms, roots, x)
		weigh(b.Response(&scratch), d.centre.Targets, roots, y)
		linalg.Mul(d.Team, 1, x, linalg.AsIs, slopes, linalg.Transposed, 0, fitted)
		for i := range roots {
			for k, value := range fitted.Row(i) {
				miss := y.At(i, fits[k].Target) - value
				sums[k] += miss * miss
			}
		}
		weight += b.TotalWeight()
		return nil
	})
	return weight, err
}
