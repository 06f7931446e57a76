package kernelridge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// searchRows is the most rows on which a kernel's width is searched for.
const searchRows = 1500

func searchesWidth(k spec.Kernel) bool {
	return k.Kind != spec.Linear && len(k.Gamma)+len(k.LengthScale) == 0
}

// candidatesOf returns every combination of the listed parameters and the defaults.
func candidatesOf(k spec.Kernel) []kernel.Function {
	candidates := []kernel.Function{{Kind: k.Kind}}
	vary := func(values []float64, field func(*kernel.Function) *float64, kinds ...spec.KernelKind) {
		if len(values) == 0 || !slices.Contains(kinds, k.Kind) {
			return
		}
		var varied []kernel.Function
		for _, value := range tune.Sorted(values) {
			for _, f := range candidates {
				*field(&f) = value
				varied = append(varied, f)
			}
		}
		candidates = varied
	}
	or := func(values []float64, otherwise float64) []float64 {
		if len(values) == 0 {
			return []float64{otherwise}
		}
		return values
	}
	vary(k.Gamma, func(f *kernel.Function) *float64 { return &f.Gamma }, k.Kind)
	vary(k.LengthScale, func(f *kernel.Function) *float64 { return &f.LengthScale }, spec.Matern)
	vary(or(k.Degree, 3), func(f *kernel.Function) *float64 { return &f.Degree }, spec.Poly)
	vary(or(k.Coef0, 1), func(f *kernel.Function) *float64 { return &f.Coef0 }, spec.Poly, spec.Sigmoid)
	vary(or(k.Nu, 1.5), func(f *kernel.Function) *float64 { return &f.Nu }, spec.Matern)
	return candidates
}

// searchWidths finds each candidate's γ or length scale, and returns the one best candidate.
func (s *sample) searchWidths(candidates []kernel.Function) (best []kernel.Function, warnings []string, err error) {
	trial, lowest := s.forSearch(), math.Inf(1)
	for _, f := range candidates {
		found, err := trial.searchWidth(f)
		if err != nil {
			return nil, nil, err
		}
		if best == nil || found.score < lowest {
			best, lowest, warnings = []kernel.Function{trial.withWidth(f, found.step)}, found.score, nil
			if math.Abs(found.step) >= farthestStep {
				warnings = []string{fmt.Sprintf("the best %s is at the end of the range searched", settingsOf(f)[0].Name)}
			}
		}
	}
	return best, warnings, nil
}

// forSearch returns a seeded subsample, posed as least squares with a rule that scores each fit.
func (s *sample) forSearch() *sample {
	p, held := *s.Problem, s.held
	if held.Y.Rows > searchRows {
		rows := make([]int, held.Y.Rows)
		for i := range rows {
			rows[i] = i
		}
		slices.SortFunc(rows, func(a, b int) int {
			return cmp.Compare(ticket(p.Spec.Seed, held.Index[a]), ticket(p.Spec.Seed, held.Index[b]))
		})
		slices.Sort(rows[:searchRows])
		held = held.Subset(p.Team, rows[:searchRows])
	}
	if p.Spec.Family.IsGLM() {
		held = s.asLeastSquares(held)
		p.Targets, p.Classes, p.Spec.Folds = make([]string, held.Y.Cols), nil, spec.Folds{}
		p.Spec.Select, p.Spec.Lambda, p.Spec.SharedLambda = spec.LOO, nil, true
	}
	if p.Spec.Kernel.Approx != "" {
		held = tune.MergeRepeats(p.Team, held)
	}
	// --df cannot compare kernels, and an exact kernel leaves no residual for the rules that need one.
	if p.Spec.Select == "" || p.Spec.Kernel.Approx != "" && tune.NeedsResidual(p.Spec.Select) {
		p.Spec.Select, p.Spec.DF = spec.REML, 0
	}
	p.Spec.Inference, p.Spec.Folds.OneSE, p.LeavesOut = spec.NoInference, false, false
	return s.of(&p, held)
}

// asLeastSquares restates a GLM's target as an indicator for each class, or as the log of the count.
func (s *sample) asLeastSquares(held *design.Held) *design.Held {
	restated := *held
	if s.Classes == nil {
		restated.Y = held.Y.Clone()
		for i, count := range restated.Y.Data {
			restated.Y.Data[i] = math.Log(max(count, 0) + 0.5)
		}
		return &restated
	}
	restated.Y, restated.Offset = linalg.New(held.Y.Rows, len(s.Classes)), nil
	for i := range held.Y.Rows {
		restated.Y.Set(i, int(held.Y.At(i, 0)), 1)
	}
	return &restated
}

// withWidth returns the kernel whose γ, or squared inverse length scale, is 4^step times the usual one.
func (s *sample) withWidth(f kernel.Function, step float64) kernel.Function {
	typical := cmp.Or(simd.SumSquares(s.z.Data)/float64(s.z.Rows), 1) // a row's squared length
	f.Gamma = math.Pow(4, step) / typical
	switch f.Kind {
	case spec.Laplacian:
		f.Gamma = math.Sqrt(f.Gamma / float64(max(s.z.Cols, 1)))
	case spec.Matern:
		f.Gamma, f.LengthScale = 0, 1/math.Sqrt(f.Gamma)
	}
	return f
}

const farthestStep = 7

type width struct{ step, score float64 }

// searchWidth scans widths until the score rises on both sides of the best, then closes in by parabolas.
func (s *sample) searchWidth(f kernel.Function) (width, error) {
	var tried []width // by increasing step
	var failure error
	try := func(step float64) {
		score, err := s.score(s.withWidth(f, step))
		if err != nil {
			failure, score = cmp.Or(failure, err), math.Inf(1)
		}
		tried = append(tried, width{step, score})
		slices.SortFunc(tried, func(a, b width) int { return cmp.Compare(a.step, b.step) })
		s.Team.Progress("searching for the kernel's width", 0)
	}
	best := func() int {
		return slices.Index(tried, slices.MinFunc(tried, func(a, b width) int { return cmp.Compare(a.score, b.score) }))
	}
	for step := -2.0; step <= 2; step++ {
		try(step)
	}
	for parabolas := 0; parabolas < 3 && s.Team.Err() == nil; {
		i := best()
		at := tried[i]
		switch {
		case math.Abs(at.step) >= farthestStep:
			return at, unlessScored(at, failure)
		case i == 0:
			try(at.step - 1)
		case i == len(tried)-1:
			try(at.step + 1)
		default:
			next := vertex(tried[i-1], at, tried[i+1])
			if math.Abs(next-at.step) < 0.02 {
				return at, nil
			}
			try(next)
			parabolas++
		}
	}
	return tried[best()], errors.Join(s.Team.Err(), unlessScored(tried[best()], failure))
}

func unlessScored(w width, failure error) error {
	if math.IsInf(w.score, 1) {
		return cmp.Or(failure, tune.ErrUndefined)
	}
	return nil
}

// vertex returns the lowest point of the parabola through three widths, or else the middle of the longer side.
func vertex(a, b, c width) float64 {
	left, right := (b.step-a.step)*(c.score-b.score), (c.step-b.step)*(a.score-b.score)
	if step := b.step + ((c.step-b.step)*right-(b.step-a.step)*left)/(2*(left+right)); step > a.step && step < c.step {
		return step
	}
	if b.step-a.step > c.step-b.step {
		return (a.step + b.step) / 2
	}
	return (b.step + c.step) / 2
}

// score returns the sum over the targets of the rule's best score with a kernel.
func (s *sample) score(f kernel.Function) (float64, error) {
	d, err := s.decompose(f, false)
	if err != nil {
		return 0, err
	}
	chosen, _, err := d.choose()
	return spectrum.TotalScore(chosen), err
}
