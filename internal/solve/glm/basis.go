package glm

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/simd"
)

// A basis restates a wide ridge problem in as many terms as it has rows.
//
// Under a squared penalty the slopes of a band lie in the span of its training
// rows. With Z the band's scaled terms and ZZᵀ = UD²Uᵀ, the new terms are UD,
// and their slopes γ give β = ZᵀUD⁻¹γ with ‖β‖ = ‖γ‖. Terms that are
// unpenalised, or in a narrow band, stay as they are.
// See Hastie and Tibshirani, Efficient quadratic regularization for expression arrays, Biostatistics 5(3), 2004.
type basis struct {
	original *sample
	kept     []int // the first of the new terms
	spans    []span
	// features holds the new terms at every row, held out or not, and penalty is theirs.
	features linalg.Dense
	penalty  *penalty.Penalty
}

// A span stands for one band.
type span struct {
	factors []float64    // what each original term is multiplied by in Z; 0 outside the band
	dual    linalg.Dense // D⁻¹Uᵀ (rank × rows), with zeros at the rows held out
	first   int          // its place among the new terms
	// largest and least are eigenvalues of ZZᵀ, leaving out the 0 that centring makes.
	largest, least float64
}

func newBasis(s *sample, p *penalty.Penalty) (*basis, error) {
	b, scales := &basis{original: s}, p.Scales(s.weight, s.means, s.squares)
	bands := p.Bands
	if bands == nil {
		bands = []penalty.Band{{Terms: where(s.terms(), func(j int) bool { return p.Factors[j] > 0 })}}
	}
	wide := func(band penalty.Band) bool { return int64(len(band.Terms)) > s.rows }
	spanned := make([]bool, s.terms())
	for _, band := range bands {
		for _, j := range band.Terms {
			spanned[j] = wide(band)
		}
	}
	b.kept, b.penalty = where(s.terms(), func(j int) bool { return !spanned[j] }), new(penalty.Penalty)
	for _, j := range b.kept {
		b.penalty.Factors = append(b.penalty.Factors, p.Factors[j]*scales[j]*scales[j])
	}
	blocks := []linalg.Dense{b.keptColumns()}
	for _, band := range bands {
		var terms []int
		if wide(band) {
			features, err := b.addSpan(band.Terms, p.Factors, scales)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, features)
			for range features.Cols {
				terms, b.penalty.Factors = append(terms, len(b.penalty.Factors)), append(b.penalty.Factors, 1)
			}
		} else {
			terms = where(len(b.kept), func(a int) bool { _, in := slices.BinarySearch(band.Terms, b.kept[a]); return in })
		}
		if p.Bands != nil {
			b.penalty.Bands = append(b.penalty.Bands, penalty.Band{Name: band.Name, Terms: terms})
		}
	}
	b.features = linalg.New(blocks[0].Rows, len(b.penalty.Factors))
	first := 0
	for _, block := range blocks {
		b.features.View(0, first, block.Rows, block.Cols).CopyFrom(block)
		first += block.Cols
	}
	return b, s.team.Err()
}

// keptColumns returns the terms that stay, centred.
func (b *basis) keptColumns() linalg.Dense {
	s := b.original
	columns, centre := gather(s.team, s.held().X, b.kept), pick(s.centre, b.kept)
	for i := range columns.Rows {
		simd.Sub(columns.Row(i), columns.Row(i), centre)
	}
	return columns
}

// addSpan decomposes a band, and returns its new terms.
func (b *basis) addSpan(terms []int, factors, scales []float64) (linalg.Dense, error) {
	s, held := b.original, b.original.held()
	sp := span{factors: make([]float64, s.terms()), first: len(b.penalty.Factors)}
	for _, j := range terms {
		if scales[j] != 0 {
			sp.factors[j] = 1 / (scales[j] * math.Sqrt(factors[j]))
		}
	}
	gram := held.X.Gram(s.team, s.centre, sp.factors)
	training := where(gram.Rows, func(i int) bool { return held.Weight(i) > 0 })
	trained := linalg.New(len(training), len(training))
	for a, i := range training {
		copy(trained.Row(a), pick(gram.Row(i), training))
	}
	values, vectors, err := linalg.SymEigen(s.team, trained)
	if err != nil {
		return linalg.Dense{}, err
	}
	sp.largest, sp.least = values[len(values)-1], max(values[min(int(s.units[s.terms()]), len(values)-1)], 0)
	seen := where(len(values), func(r int) bool { return values[r] > nullShare*sp.largest })
	sp.dual = linalg.New(len(seen), gram.Rows)
	for a, r := range seen {
		for place, i := range training {
			sp.dual.Set(a, i, vectors.At(r, place)/math.Sqrt(values[r]))
		}
	}
	b.spans = append(b.spans, sp)
	features := linalg.New(gram.Rows, len(seen))
	linalg.Mul(s.team, 1, gram, linalg.AsIs, sp.dual, linalg.Transposed, 0, features)
	return features, nil
}

// rows returns the restated design with the given outcomes.
func (b *basis) rows(o design.Outcomes) *design.Held {
	return &design.Held{X: design.Dense(b.features), Outcomes: o}
}

// accurate reports whether the rounding in ZZᵀ leaves a fit 8 digits at the given strength of penalty.
func (b *basis) accurate(strength float64) bool {
	const mostCondition = 1e6
	weight := b.original.nullCurvature(0) / float64(b.original.rows)
	return !slices.ContainsFunc(b.spans, func(sp span) bool { return weight*sp.largest > mostCondition*(strength+weight*sp.least) })
}

// lift restates coefficients of the new terms for the original ones.
func (b *basis) lift(c coefficients) coefficients {
	lifted := coefficients{b.liftSlopes(c.slopes), slices.Clone(c.intercepts)}
	for k := range lifted.intercepts {
		lifted.intercepts[k] -= simd.Dot(lifted.slopes.Row(k), b.original.origin)
	}
	return lifted
}

// liftSlopes restates each row of slopes of the new terms for the original ones.
func (b *basis) liftSlopes(slopes linalg.Dense) linalg.Dense {
	s := b.original
	lifted, products := linalg.New(slopes.Rows, s.terms()), linalg.New(slopes.Rows, s.terms())
	for _, sp := range b.spans {
		weights := linalg.New(slopes.Rows, sp.dual.Cols)
		linalg.Mul(s.team, 1, slopes.View(0, sp.first, slopes.Rows, sp.dual.Rows), linalg.AsIs, sp.dual, linalg.AsIs, 0, weights)
		s.held().X.MulT(s.team, weights, products)
		for k := range lifted.Rows {
			row := products.Row(k)
			simd.Axpy(-simd.Sum(weights.Row(k)), s.centre, row)
			simd.MulElem(row, row, sp.factors)
			simd.MulElem(row, row, sp.factors)
			simd.Axpy(1, row, lifted.Row(k))
		}
	}
	for k := range lifted.Rows {
		for a, j := range b.kept {
			lifted.Set(k, j, slopes.At(k, a))
		}
	}
	return lifted
}
