package shrink

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/team"
)

// mostSubsetTerms is the most terms among which a best subset is sought. The search doubles with every two or three.
const mostSubsetTerms = 50

// bestSubset fits a target by least squares on the best subset of the given or the chosen size.
func (s *study) bestSubset(target int) (result.Fit, error) {
	rank := s.whole.rank(s.Team)
	sizes := []int{s.Spec.Size}
	if s.Spec.Size > rank {
		return result.Fit{}, fmt.Errorf("--size %d is more than the %d independent terms that the formula and the rows give", s.Spec.Size, rank)
	} else if s.Spec.Size == 0 {
		sizes = nil
		for size := rank; size >= 0; size-- {
			sizes = append(sizes, size)
		}
	}
	fit, ladder, rung, err := s.choose(target, sizes, func(t team.Team, r *sample) (*ladder, error) { return r.subsets(t, target, sizes) })
	if err != nil {
		return fit, err
	}
	var terms []int
	for j, slope := range ladder.slopes.Row(rung) {
		if slope != 0 {
			terms = append(terms, j)
		}
	}
	slopes, rss := make([]float64, len(s.Terms)), s.whole.totals[target]
	if terms != nil {
		refit, err := s.leastSquares(target, terms)
		if err != nil {
			return fit, err
		}
		for a, slope := range refit.Estimates[len(refit.Estimates)-len(terms):] {
			slopes[terms[a]] = slope
		}
		rss = refit.RSS
	}
	fit.Settings = []result.Setting{{Name: "size", Value: float64(sizes[rung])}}
	s.describe(&fit, target, slopes, float64(sizes[rung]), rss, ladder.noise)
	return fit, nil
}

// correlations returns the terms that vary, their products scaled to a unit diagonal, and their lengths.
func (r *sample) correlations() (terms []int, xx linalg.Dense, lengths []float64) {
	for j, scale := range r.scales {
		if scale != 0 {
			terms, lengths = append(terms, j), append(lengths, math.Sqrt(r.xx.At(j, j)))
		}
	}
	xx = linalg.New(len(terms), len(terms))
	for a, j := range terms {
		for b, k := range terms {
			xx.Set(a, b, r.xx.At(j, k)/lengths[a]/lengths[b])
		}
	}
	return terms, xx, lengths
}

// independent returns those of some terms that the earlier ones do not span, and the factor of their products.
func independent(t team.Team, xx linalg.Dense, terms []int) (kept []int, factor *descent.Factor) {
	factor = new(descent.Factor)
	for _, j := range terms {
		products := make([]float64, 0, len(kept)+1)
		for _, k := range kept {
			products = append(products, xx.At(j, k))
		}
		if factor.Append(t, linalg.RowVector(append(products, xx.At(j, j))), []float64{0}) == 1 {
			kept = append(kept, j)
		}
	}
	return kept, factor
}

func (r *sample) rank(t team.Team) int {
	terms, _, _ := r.correlations()
	kept, _ := independent(t, r.xx, terms)
	return min(len(kept), int(r.rows)-r.fixed)
}

// subsets returns the least-squares fits of the best subsets of some sizes, from the largest.
// Past the rank of these rows, they are all the fit of that rank.
func (r *sample) subsets(t team.Team, target int, sizes []int) (*ladder, error) {
	terms, xx, lengths := r.correlations()
	xy := make([]float64, len(terms))
	for a, j := range terms {
		if total := r.totals[target]; total > 0 {
			xy[a] = r.yx.At(target, j) / lengths[a] / math.Sqrt(total)
		}
	}
	rank := r.rank(t)
	smallest, largest := min(slices.Min(sizes), rank), min(slices.Max(sizes), rank)
	if most := searchableSize(len(terms), int(r.rows)-r.fixed); largest > most {
		return nil, fmt.Errorf("%d rows are too few to search %d terms for the best subset of more than %d; "+
			"give a --size up to that, or use the lasso (--l1-ratio 1)", r.rows, len(terms), most)
	}
	winners, err := bestSubsets(t.Solo(), xx, xy, smallest, largest)
	if err != nil {
		return nil, err
	}
	l := &ladder{slopes: linalg.New(len(sizes), len(r.scales))}
	for rung, size := range sizes {
		var chosen []int
		for _, a := range winners[min(size, rank)-smallest].terms() {
			chosen = append(chosen, terms[a])
		}
		l.df, l.rss = append(l.df, float64(size)), append(l.rss, r.regress(t, target, chosen, l.slopes.Row(rung)))
	}
	l.noise = r.noise(r.regress(t, target, terms, make([]float64, len(r.scales))), rank)
	return l, nil
}

// regress fills in the least-squares slopes of some terms, and returns the RSS.
func (r *sample) regress(t team.Team, target int, terms []int, slopes []float64) float64 {
	terms, factor := independent(t, r.xx, terms)
	xy := make([]float64, len(terms))
	for a, j := range terms {
		xy[a] = r.yx.At(target, j)
	}
	solved := factor.Solve(xy)
	for a, j := range terms {
		slopes[j] = solved[a]
	}
	return max(r.totals[target]-simd.Dot(solved, xy), 0)
}
