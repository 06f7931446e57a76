package quadratic

import (
	"cmp"
	"errors"
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// fitBands chooses a λ for each band or spline. Those then become penalty factors of a fit at λ = 1.
func (tr *training) fitBands(folds *validator) (*solved, error) {
	if tr.Spec.Folds.OneSE {
		return nil, errors.New("--one-se needs a single λ to raise, and each band or spline has its own")
	}
	lambdas, err := tr.chooseBands(folds)
	if err != nil {
		return nil, err
	}
	weighted, err := tr.atBands(lambdas)
	if err != nil {
		return nil, err
	}
	s, err := weighted.fit(folds)
	if err != nil {
		return nil, err
	}
	s.bands = lambdas
	for target := range s.chosen {
		s.chosen[target].Curve = nil
	}
	return s, nil
}

// atBands returns the training whose one λ, 1, stands for the given λ of each band.
func (tr *training) atBands(lambdas []float64) (*training, error) {
	p, weighted := *tr.Problem, *tr
	p.Penalty, p.Spec.Lambda = tr.Penalty.Weighted(lambdas), []float64{1}
	weighted.Problem = &p
	return &weighted, weighted.rescale(tr.scales)
}

func (tr *training) chooseBands(folds *validator) ([]float64, error) {
	var failure error // the first, which matters only if no trial succeeds
	score := func(lambdas []float64) float64 {
		weighted, err := tr.atBands(lambdas)
		var chosen []spectrum.Chosen
		if err == nil {
			_, chosen, _, err = weighted.choose(folds)
		}
		if err != nil {
			failure = cmp.Or(failure, err)
			return math.Inf(1)
		}
		return spectrum.TotalScore(chosen)
	}
	var lambdas []float64
	var best float64
	if list := tune.Sorted(tr.Spec.Lambda); len(list) > 0 {
		lambdas, best = tune.SearchList(list, len(tr.Penalty.Bands), score)
	} else {
		start, err := tr.bandsByREML()
		if err != nil || tr.Spec.Select == spec.REML && len(tr.totals) == 1 {
			return start, err
		}
		lambdas, best = tune.SearchAround(start, score)
	}
	if math.IsInf(best, 1) {
		return nil, cmp.Or(failure, tune.ErrUndefined)
	}
	return lambdas, tr.Team.Err()
}

func (tr *training) bandsByREML() ([]float64, error) {
	if tr.moments != nil {
		return tr.products().BandREML(tr.Team, tr.Penalty.Bands, false, nil)
	}
	narrow, err := tr.narrowed()
	if err != nil {
		return nil, err
	}
	return narrow.bandsByREML()
}

// narrowed returns a wide design's likelihood as moments of few terms. Only a
// band's Gram matrix matters to it, so any square root of that can stand for the band.
func (tr *training) narrowed() (*training, error) {
	t, rows, factors := tr.Team, int(tr.rows), tr.penalised()
	free := tr.basis.Terms[:tr.basis.Free]
	columns := linalg.New(len(free), rows)
	tr.held.X.Columns(free, columns)
	var bands []penalty.Band
	for _, band := range tr.Penalty.Bands {
		own := make([]float64, len(factors))
		for _, j := range band.Terms {
			own[j] = factors[j]
		}
		values, vectors, err := linalg.SymEigen(t, tr.held.X.Gram(t, tr.centre.Terms, own))
		if err != nil {
			return nil, err
		}
		narrow := penalty.Band{Name: band.Name}
		for k, value := range values {
			if value > 1e-13*values[rows-1] {
				simd.Scale(math.Sqrt(value), vectors.Row(k))
				narrow.Terms = append(narrow.Terms, columns.Rows)
				columns = linalg.Of(columns.Rows+1, rows, append(columns.Data, vectors.Row(k)...))
			}
		}
		bands = append(bands, narrow)
	}
	if err := tr.Need(6*moments.Bytes(columns.Rows, 1), "choosing a λ for each band", "use fewer bands or give --lambda"); err != nil {
		return nil, err
	}
	m, sums := moments.New(columns.Rows, len(tr.totals)), moments.NewAccumulator(t, columns.Rows, len(tr.totals))
	sums.Add(columns.Transposed(t), tr.held.Response(new(linalg.Dense)), tr.held.W)
	sums.FlushTo(m)
	p := *tr.Problem
	p.Terms, p.Penalty = make([]string, columns.Rows), penalty.OfBands(columns.Rows, bands, tr.Intercept)
	return ofMoments(&p, m)
}
