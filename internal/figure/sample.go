package figure

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A sample holds about sampleRows rows at most, and besides those the extremeRows with the largest residuals.
const (
	sampleRows  = 20_000
	extremeRows = 10
)

// An observation is one row as one fit sees it.
type observation struct {
	row int64 // from 1, in the data
	// lot is uniform from 0 to the number of rows, so the rows with a lot below n are a random sample of about n.
	lot float64
	// y is 0 or 1 for a class, and fitted then its probability.
	y, fitted, weight float64
	residual          float64   // weighted; of the deviance for counts
	right             bool      // the row's class is the likeliest
	inputs            []float64 // the value of each smooth's variable
}

// A sample is what one pass over the training rows keeps, in memory that does not grow with them.
type sample struct {
	random, extreme [][]observation // for each of the study's fits
	// These are over all the rows, and are kept only for smooths.
	weight    float64
	sums      []float64 // Σwx of each term
	low, high []float64 // of each smooth's variable
}

func (s *Study) newSample() *sample {
	inputs := len(s.smoothInputs())
	found := &sample{
		random: make([][]observation, s.count), extreme: make([][]observation, s.count),
		low: slices.Repeat([]float64{math.Inf(1)}, inputs), high: slices.Repeat([]float64{math.Inf(-1)}, inputs),
	}
	if inputs > 0 {
		found.sums = make([]float64, len(s.Problem.Terms))
	}
	return found
}

// sample reads the rows, the first time that it is called.
func (s *Study) sample() (*sample, error) {
	if s.rows != nil {
		return s.rows, nil
	}
	p, total := s.Problem, s.newSample()
	if p.Data.Shape().Storage != design.DenseStorage {
		held, err := p.Hold()
		if err != nil {
			return nil, err
		}
		s.observe(p.Team, held.X, &held.Outcomes, total)
	} else if err := pass.Run(p.Team, p.Data.Parts(p.Team), func() pass.Reducer[*design.Block] {
		part := s.newSample()
		return pass.Reducer[*design.Block]{
			Add: func(b *design.Block) error {
				s.observe(p.Team.Solo(), design.Dense(b.X), &b.Outcomes, part)
				return nil
			},
			Flush: func() error { total.merge(part); part = s.newSample(); return nil },
		}
	}); err != nil {
		return nil, err
	}
	s.rows = total
	return total, p.Team.Err()
}

// Accuracy returns the share of some training rows whose class the model predicts, and their number: all, or a sample.
func (s *Study) Accuracy() (share float64, rows int, err error) {
	found, err := s.sample()
	if err != nil {
		return 0, 0, err
	}
	for _, o := range found.random[0] {
		if o.right {
			share++
		}
	}
	return share / float64(len(found.random[0])), len(found.random[0]), nil
}

// observe adds some rows to a sample.
func (s *Study) observe(t team.Team, x design.Matrix, o *design.Outcomes, into *sample) {
	eta, inputs := s.Model.Linear(t, x), s.survey(t, x, o, into)
	scores, fitted := make([]float64, eta.Rows), make([]float64, max(eta.Rows, len(s.Problem.Classes)))
	var lots rand.PCG
	for i, index := range o.Index {
		lots.Seed(s.Problem.Spec.Seed, uint64(index))
		seen := observation{row: index + 1, lot: float64(lots.Uint64()>>11) * 0x1p-53 * float64(s.summary.Rows), weight: o.Weight(i)}
		if seen.lot >= sampleRows && s.Problem.Classes != nil {
			continue
		}
		for k := range scores {
			if scores[k] = eta.At(k, i); o.Offset != nil {
				scores[k] += o.Offset[i]
			}
		}
		s.Model.Respond(scores, fitted)
		seen.right = s.Problem.Classes != nil && family.Class(scores) == int(o.Y.At(i, 0))
		for n := range s.count {
			s.compare(&seen, s.first+n, o.Y.Row(i), scores, fitted)
			extreme := into.extreme[n]
			isExtreme := s.Problem.Classes == nil && (len(extreme) < extremeRows || byResidual(seen, extreme[extremeRows-1]) < 0)
			if seen.inputs == nil && (isExtreme || seen.lot < sampleRows) {
				seen.inputs = inputs.Column(i)
			}
			if seen.lot < sampleRows {
				into.random[n] = append(into.random[n], seen)
			}
			if isExtreme {
				into.extreme[n] = mostExtreme(append(extreme, seen))
			}
		}
	}
}

// compare sets what fit k says of a row, given its targets, and each fit's η and prediction.
func (s *Study) compare(seen *observation, k int, y, eta, fitted []float64) {
	if s.Problem.Classes != nil {
		class := k + len(fitted) - len(eta)
		if seen.y, seen.fitted = 0, fitted[class]; int(y[0]) == class {
			seen.y = 1
		}
	} else {
		seen.y, seen.fitted = y[k], fitted[k]
	}
	if seen.residual = seen.y - seen.fitted; s.summary.Family == spec.Poisson {
		seen.residual = math.Copysign(math.Sqrt(max(family.PoissonDeviance(seen.y, eta[k]), 0)), seen.residual)
	}
	seen.residual *= math.Sqrt(seen.weight)
}

// survey returns the smooths' variables (smooths × rows), and notes their ranges and the terms' sums.
func (s *Study) survey(t team.Team, x design.Matrix, o *design.Outcomes, into *sample) linalg.Dense {
	terms := s.smoothInputs()
	inputs := linalg.New(len(terms), len(o.Index))
	if len(terms) == 0 {
		return inputs
	}
	x.Columns(terms, inputs)
	for j := range terms {
		into.low[j], into.high[j] = min(into.low[j], slices.Min(inputs.Row(j))), max(into.high[j], slices.Max(inputs.Row(j)))
	}
	weights, sums := make([]float64, len(o.Index)), make([]float64, len(into.sums))
	for i := range weights {
		weights[i] = o.Weight(i)
	}
	x.MulT(t, linalg.RowVector(weights), linalg.RowVector(sums))
	simd.Add(into.sums, into.sums, sums)
	into.weight += o.TotalWeight()
	return inputs
}

func (a *sample) merge(b *sample) {
	for n := range a.random {
		a.random[n], a.extreme[n] = append(a.random[n], b.random[n]...), mostExtreme(append(a.extreme[n], b.extreme[n]...))
	}
	for j := range a.low {
		a.low[j], a.high[j] = min(a.low[j], b.low[j]), max(a.high[j], b.high[j])
	}
	simd.Add(a.sums, a.sums, b.sums)
	a.weight += b.weight
}

func byResidual(a, b observation) int {
	return cmp.Or(cmp.Compare(math.Abs(b.residual), math.Abs(a.residual)), cmp.Compare(a.row, b.row))
}

func mostExtreme(rows []observation) []observation {
	slices.SortFunc(rows, byResidual)
	return rows[:min(len(rows), extremeRows)]
}
