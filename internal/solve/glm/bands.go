package glm

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// choosesBands reports whether each band's λ is to be chosen here, and not one for all by a search.
func (st *study) choosesBands() bool {
	s, bands := &st.Spec, len(st.Penalty.Bands)
	return s.Select != "" && len(s.Lambda) != 1 && (bands > 1 || bands == 1 && s.Select == spec.REML)
}

// chooseBands returns the λ of each band that is best for some walkers together, and its score.
func (st *study) chooseBands(walkers []*walker) (bands []float64, best float64, err error) {
	if st.Spec.Folds.OneSE {
		return nil, 0, errors.New("--one-se needs a single λ to raise, and each band or spline has its own")
	}
	var failure error // the first, which matters only if no trial succeeds
	score := func(bands []float64) (mean float64) {
		for _, w := range walkers {
			own, err := w.scoreBands(bands)
			if failure = cmp.Or(failure, err); err != nil || math.IsNaN(own) {
				return math.Inf(1)
			}
			mean += own / float64(len(walkers))
		}
		return mean
	}
	if list := tune.Sorted(st.Spec.Lambda); len(list) > 0 {
		bands, best = tune.SearchList(list, len(st.Penalty.Bands), score)
	} else {
		start, settled, err := walkers[0].bandsByREML()
		if err != nil || settled && st.Spec.Select == spec.REML && len(walkers) == 1 {
			return start, math.NaN(), err
		}
		bands, best = tune.SearchAround(start, score)
	}
	if math.IsInf(best, 1) {
		return nil, 0, cmp.Or(failure, tune.ErrUndefined)
	}
	return bands, best, st.Team.Err()
}

// scoreBands returns the rule's score at the given λ of each band.
func (w *walker) scoreBands(bands []float64) (float64, error) {
	w.bands = bands
	if w.Spec.Select == spec.REML {
		return w.all.laplace(bands)
	}
	steps, err := w.Walk([]float64{1})
	if err != nil || w.folds == nil {
		return steps[0].Score, err
	}
	return simd.Sum(steps[0].Losses) / simd.Sum(steps[0].Weights), nil
}

// bandsByREML alternates between fitting and maximising the restricted likelihood of the
// working problem, and reports whether that settled.
// See Wood, Generalized Additive Models, 2nd ed., §6.6.
func (w *walker) bandsByREML() (bands []float64, settled bool, err error) {
	const rounds, closeEnough = 40, 1e-4
	f := w.all
	if err := w.affordHessian(f.order()); err != nil {
		return nil, false, err
	}
	theta := f.start()
	for range rounds {
		products, coordinates, err := f.workingProblem(theta)
		if err != nil {
			return nil, false, err
		}
		next, err := products.BandREML(f.team, coordinates, true, bands)
		if err != nil {
			return nil, false, err
		}
		settled = slices.EqualFunc(bands, next, func(a, b float64) bool { return math.Abs(math.Log(a/b)) < closeEnough })
		if bands = next; settled {
			break
		}
		f.weigh(bands)
		if err := f.fit(1, scored); err != nil {
			return nil, false, err
		}
		theta = f.answer.theta
	}
	return bands, settled, nil
}

// workingProblem returns the least-squares problem that stands for the loss at θ, in
// coordinates whose penalty is their sum of squares, and the bands of those.
func (f *follower) workingProblem(theta []float64) (*spectrum.Products, []penalty.Band, error) {
	at, hessian, err := f.curvature(theta, nil, linalg.Dense{})
	if err != nil {
		return nil, nil, err
	}
	c := f.newCost(f.penalty)
	c.strength.Squared = 1
	held, err := f.anchor(&c)
	if err != nil {
		return nil, nil, err
	}
	factors := make([]float64, f.order())
	for i := range factors {
		factors[i] = 1 / math.Sqrt(cmp.Or(c.l2(i%f.width()), 1))
	}
	right := make([]float64, f.order())
	linalg.MulVec(f.team, hessian, linalg.AsIs, theta, right)
	simd.Sub(right, right, at.gradient)
	// Any sum of squares will do that leaves the residual positive.
	squares := math.Abs(simd.Dot(theta, right)) + math.Abs(simd.Dot(theta, at.gradient)) + 10*(at.loss+float64(f.order()))
	simd.MulElem(right, right, factors)

	c.strength.Squared, c.matrix = 0, held.matrix
	system := c.system(hessian, linalg.Dense{}, func(j int) bool { return c.Factors[j] == 0 })
	linalg.Mirror(f.team, system)
	for i, factor := range factors {
		simd.MulElem(system.Row(i), system.Row(i), factors)
		simd.Scale(factor, system.Row(i))
	}
	var bands []penalty.Band
	for _, band := range f.penalty.Bands {
		bands = append(bands, penalty.Band{Terms: where(f.order(), func(i int) bool {
			_, in := slices.BinarySearch(band.Terms, i%f.width())
			return in && f.units[i%f.width()] != 0
		})})
	}
	all := &penalty.Basis{Size: f.order(), Terms: where(f.order(), func(int) bool { return true })}
	return &spectrum.Products{Rows: f.rows, Basis: all, XX: system, YX: linalg.Of(1, f.order(), right), YY: []float64{squares}}, bands, nil
}

// laplace fits at the given λ of each band, and returns −2 times the logarithm
// of Laplace's approximation to the restricted likelihood, up to a constant.
func (f *follower) laplace(lambdas []float64) (float64, error) {
	f.weigh(lambdas)
	if err := f.fit(1, scored); err != nil {
		return 0, err
	}
	products, bands, err := f.workingProblem(f.answer.theta)
	if err != nil {
		return 0, err
	}
	score, system := 2*(f.answer.loss+f.cost.value(f.answer.theta)), products.XX
	for b, band := range bands {
		for _, i := range band.Terms {
			system.Row(i)[i] += lambdas[b]
			score -= math.Log(lambdas[b])
		}
	}
	if err := linalg.Cholesky(f.team, system); err != nil {
		return 0, cmp.Or(f.team.Err(), errStalled)
	}
	for i := range system.Rows {
		score += 2 * math.Log(system.At(i, i))
	}
	return score, nil
}
