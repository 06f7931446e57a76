package model

import (
	"context"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// Score measures the model's errors on data that holds the targets. Every row
// counts the same, and one that lacks a term or any target is left out.
func (m *Model) Score(ctx context.Context, source data.Source, options Options) (scores *result.Scores, err error) {
	if options.SE || options.Interval != "" || len(options.Keep) > 0 {
		return nil, spec.Errorf("--se, --interval and --keep apply only to predictions, not to scores")
	}
	if err := options.Check(); err != nil {
		return nil, err
	}
	t := team.New(ctx, options.Threads, options.Progress)
	err = withTable(ctx, source, func(table data.Table) error {
		scores, err = m.scoreTable(t, table, options.UnseenMean)
		return err
	})
	return scores, err
}

// ScoreEach is Score for several models in turn. It opens the source once, so that may be a pipe.
func ScoreEach(t team.Team, source data.Source, models []*Model) ([]*result.Scores, error) {
	scores := make([]*result.Scores, len(models))
	return scores, withTable(t.Context(), source, func(table data.Table) (err error) {
		for i := 0; i < len(models) && err == nil; i++ {
			scores[i], err = models[i].scoreTable(t, table, false)
		}
		return err
	})
}

func (m *Model) scoreTable(t team.Team, table data.Table, unseenMean bool) (*result.Scores, error) {
	encoding, predictor := m.forNewData(unseenMean, false)
	applied, err := frame.Apply(t, table, encoding, frame.Options{Targets: true, UnseenMean: unseenMean})
	if err != nil {
		return nil, err
	}
	total := m.newTally(table)
	v := evaluation{predictor: predictor, fits: len(m.Summary.Fits), newReducer: func() pass.Reducer[*evaluated] {
		part := m.newTally(table)
		return pass.Reducer[*evaluated]{Add: part.add, Flush: func() error { total.take(part); return nil }}
	}}
	if err := v.run(t, applied.Parts(t)); err != nil {
		return nil, err
	}
	if total.rows == 0 {
		return nil, &data.Error{File: total.file, Cause: "has no row with both the targets and the terms"}
	}
	return &result.Scores{Rows: total.rows, Warnings: lackingWarning(table, total.lacking, "the scores leave %s out"), Scores: total.scores()}, nil
}

// A tally is what some rows add to the scores.
type tally struct {
	model         *Model
	file          string
	rows, lacking int64
	targets       []sums
	ranked        [2][]float64 // of two classes, the η of each one's rows

	etas, logs []float64 // scratch
}

// sums are one target's totals over some rows.
type sums struct {
	loss     float64 // squared error, deviance or −log probability
	absolute float64 // absolute error
	right    float64 // rows whose class was predicted
	// mean and squares are the target's mean and its Σ(y − mean)².
	mean, squares float64
}

func (m *Model) newTally(table data.Table) *tally {
	return &tally{
		model: m, file: table.Schema().Name, targets: make([]sums, len(m.Targets())),
		etas: make([]float64, len(m.Summary.Fits)), logs: make([]float64, len(m.Encoding.Classes)),
	}
}

func (t *tally) add(run *evaluated) error {
	kind := t.model.Summary.Family
	for i := range run.rows() {
		y := run.batch.Y.Row(run.first + i)
		if run.lacks(i) || slices.ContainsFunc(y, math.IsNaN) {
			t.lacking++
			continue
		}
		t.rows++
		run.scores(i, t.etas)
		switch {
		case kind.HasClasses():
			t.addClass(int(y[0]))
		case kind == spec.Poisson:
			if k := slices.IndexFunc(y, func(count float64) bool { return count < 0 }); k >= 0 {
				row := run.batch.First + int64(run.first+i) + 1
				return &data.Error{File: t.file, Row: row, Column: t.model.Summary.Fits[k].Target, Cause: "a count cannot be negative"}
			}
			for k, eta := range t.etas {
				t.targets[k].loss += family.PoissonDeviance(y[k], eta)
			}
		default:
			t.addNumbers(y)
		}
	}
	return nil
}

// addNumbers updates the mean and squares as Welford does, so a target far from zero loses nothing.
func (t *tally) addNumbers(y []float64) {
	share := 1 / float64(t.rows)
	for k, eta := range t.etas {
		s, residual := &t.targets[k], y[k]-eta
		s.loss += residual * residual
		s.absolute += math.Abs(residual)
		step := y[k] - s.mean
		s.mean += step * share
		s.squares += step * (y[k] - s.mean)
	}
}

func (t *tally) addClass(class int) {
	s := &t.targets[0]
	family.LogProbabilities(t.logs, t.etas, t.model.Calibration)
	s.loss -= t.logs[class]
	if family.Class(t.etas) == class {
		s.right++
	}
	if len(t.logs) == 2 {
		margin := t.etas[0]
		if len(t.etas) == 2 {
			margin = t.etas[1] - t.etas[0]
		}
		t.ranked[class] = append(t.ranked[class], margin)
	}
}

// take merges a part into t, by Chan's update, and empties the part.
func (t *tally) take(part *tally) {
	share := float64(part.rows) / float64(max(t.rows+part.rows, 1))
	for k, p := range part.targets {
		s := &t.targets[k]
		step := p.mean - s.mean
		s.loss, s.absolute, s.right = s.loss+p.loss, s.absolute+p.absolute, s.right+p.right
		s.mean += step * share
		s.squares += p.squares + step*(step*share*float64(t.rows))
	}
	for class := range t.ranked {
		t.ranked[class], part.ranked[class] = append(t.ranked[class], part.ranked[class]...), part.ranked[class][:0]
	}
	t.rows, t.lacking, part.rows, part.lacking = t.rows+part.rows, t.lacking+part.lacking, 0, 0
	clear(part.targets)
}

func (t *tally) scores() []result.Score {
	nan, n := math.NaN(), float64(t.rows)
	var scores []result.Score
	for k, target := range t.model.Targets() {
		s := t.targets[k]
		score := result.Score{Target: target, RMSE: nan, MAE: nan, R2: nan, Accuracy: nan, LogLoss: nan, AUC: nan, Deviance: nan}
		switch kind := t.model.Summary.Family; {
		case kind.HasClasses():
			score.Accuracy, score.LogLoss, score.AUC = s.right/n, s.loss/n, areaUnderCurve(t.ranked[0], t.ranked[1])
		case kind == spec.Poisson:
			score.Deviance = s.loss / n
		default:
			if score.RMSE, score.MAE = math.Sqrt(s.loss/n), s.absolute/n; s.squares > 0 {
				score.R2 = 1 - s.loss/s.squares
			}
		}
		scores = append(scores, score)
	}
	return scores
}

// areaUnderCurve returns the chance that a positive row scores above a negative
// one, with a tie as a half, or NaN if either class has no rows. It sorts both.
func areaUnderCurve(negatives, positives []float64) float64 {
	slices.Sort(negatives)
	slices.Sort(positives)
	var below, notAbove int
	var twice float64
	for _, score := range positives {
		for below < len(negatives) && negatives[below] < score {
			below++
		}
		for notAbove < len(negatives) && negatives[notAbove] <= score {
			notAbove++
		}
		twice += float64(below + notAbove)
	}
	return twice / 2 / float64(len(negatives)) / float64(len(positives))
}
