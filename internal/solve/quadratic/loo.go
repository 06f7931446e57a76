package quadratic

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/team"
)

// teams returns the team that reads the parts of a pass and the one that works
// on each block. Where the parts are too few to go round, the work is split instead.
func (tr *training) teams() (reading, working team.Team) {
	if tr.rows < 4*int64(pass.PartRows(len(tr.scales))) {
		return tr.Team.Solo(), tr.Team
	}
	return tr.Team, tr.Team.Solo()
}

// A leaver computes exact leave-one-out errors, r/(1 − h), along λ.
// A row whose 1 − h is lost in rounding is doubtful, and needs a fit without it.
type leaver struct {
	*decomposition
	refit bool
	// doubtfulUpTo is the largest λ at which a row was doubtful and not refitted, or -1.
	doubtfulUpTo float64
}

// sums returns the weighted sums of squared errors (targets × λ).
func (l *leaver) sums(given []float64) (linalg.Dense, error) {
	lambdas := slices.Clone(given)
	simd.Scale(l.unit, lambdas)
	if l.dual != nil {
		return l.dual.LeaveOneOut(l.Team, lambdas)
	} else if l.wide != nil {
		return l.wide.LeaveOneOut(l.Team, lambdas), l.Team.Err()
	}
	sums := linalg.New(len(l.totals), len(lambdas))
	var doubtful []int64
	newProjector := l.primal.Projectors(lambdas)
	reading, working := l.teams()
	err := pass.Run(reading, l.Data.Parts(l.Team), func() pass.Reducer[*design.Block] {
		projector, upTo := newProjector(), -1
		var y linalg.Dense
		var found []int64
		return pass.Reducer[*design.Block]{
			Add: func(b *design.Block) error {
				slack := projector.Load(working, b.X, b.Response(&y), b.W)
				for i, last := range l.doubts(slack, lambdas) {
					if upTo = max(upTo, last); l.refit {
						found = append(found, b.Index[i])
						for k := range slack.Rows {
							slack.Set(k, i, math.Inf(1)) // leaves the row out of the sums
						}
					}
				}
				projector.AddErrors(working)
				return nil
			},
			Flush: func() error {
				simd.Add(sums.Data, sums.Data, projector.Sums.Data)
				projector.Sums.Zero()
				if doubtful, found = append(doubtful, found...), found[:0]; upTo >= 0 && !l.refit {
					l.doubtfulUpTo = max(l.doubtfulUpTo, given[upTo])
				}
				return nil
			},
		}
	})
	for _, index := range doubtful {
		if err == nil {
			err = l.addRefit(index, lambdas, sums)
		}
	}
	return sums, err
}

// doubts lists the rows of a block whose 1 − h keeps under eight digits, each with the last λ at which it does.
func (l *leaver) doubts(slack linalg.Dense, lambdas []float64) func(yield func(row, last int) bool) {
	least := func(k int) float64 { return min(1e8*rounding*10*l.condition(lambdas[k]), 1e-4) }
	return func(yield func(int, int) bool) {
		first := least(0)
		for i, value := range slack.Row(0) {
			if value >= first {
				continue // 1 − h grows with λ
			}
			last := 0
			for last+1 < slack.Rows && !(slack.At(last+1, i) >= least(last+1)) {
				last++
			}
			if !yield(i, last) {
				return
			}
		}
	}
}

// addRefit adds one row's errors under the fit to all the others, with the scales held fixed.
func (l *leaver) addRefit(index int64, lambdas []float64, sums linalg.Dense) error {
	others := *l.Problem
	others.Data, others.Wide = design.Filter(l.Data, func(o *design.Outcomes, i int) bool { return o.Index[i] != index }), false
	tr, err := reduceToMoments(&others)
	if err != nil {
		return err
	}
	if err := tr.rescale(l.scales); err != nil {
		return err
	}
	d, err := tr.accurately(false, func(*decomposition) (float64, error) { return lambdas[0], nil })
	if err != nil {
		return err
	}
	row := design.Filter(l.Data, func(o *design.Outcomes, i int) bool { return o.Index[i] == index })
	errors, _, err := d.errorsOnRows(row, lambdas)
	simd.Add(sums.Data[:len(errors.Data)], sums.Data, errors.Data)
	return err
}

// eachRow calls visit, in the order of the rows, with each block's residuals
// at λ times √w (targets × rows) and its 1 − h.
func (d *decomposition) eachRow(lambda float64, visit func(o *design.Outcomes, residuals linalg.Dense, slack []float64)) error {
	projector := d.primal.Projectors([]float64{lambda})()
	var y linalg.Dense
	return pass.Each(d.Team, d.Data.Parts(d.Team), func(b *design.Block) error {
		slack := projector.Load(d.Team, b.X, b.Response(&y), b.W)
		visit(&b.Outcomes, projector.Residuals(d.Team), slack.Row(0))
		return nil
	})
}

// leftOutPredictions returns each row's prediction (rows × targets) by the fit at λ without it.
func (d *decomposition) leftOutPredictions(lambda float64) (linalg.Dense, []int64, error) {
	var predictions []float64
	var index []int64
	record := func(o *design.Outcomes, errors linalg.Dense) {
		index = append(index, o.Index...)
		predictions = append(predictions, spectrum.Predictions(o, errors)...)
	}
	var err error
	if rowwise := d.rowwise(); rowwise != nil {
		record(&d.held.Outcomes, rowwise.Errors(d.Team, lambda))
	} else {
		err = d.eachRow(lambda, func(o *design.Outcomes, residuals linalg.Dense, slack []float64) {
			for target := range residuals.Rows {
				simd.Div(residuals.Row(target), residuals.Row(target), slack)
			}
			record(o, residuals)
		})
	}
	return linalg.Of(len(predictions)/len(d.totals), len(d.totals), predictions), index, err
}
