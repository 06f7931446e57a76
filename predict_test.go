package ridge_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

// must returns a value that came with no error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) data.Source { return data.File("testdata/" + name + ".csv") }

func expect(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if len(got) < len(want) || !floats.EqualApprox(got[:len(want)], want, 1e-7) {
		t.Errorf("%s = %v, want %v", what, got[:min(len(got), 5)], want[:min(len(want), 5)])
	}
}

// The values are from R's predict.lm and summary.lm.
func TestLeastSquaresIntervalsAndScoresMatchR(t *testing.T) {
	model := must(ridge.Fit(t.Context(), sample("cement"), ridge.Spec{Formula: "y", Lambda: ridge.Fixed(0)}))
	mixes := data.Matrix(mat.NewDense(2, 4, []float64{5, 50, 10, 30, 25, 30, 20, 10}), nil)
	p := must(model.Predict(t.Context(), mixes, ridge.Options{SE: true, Interval: ridge.Prediction, Level: 0.9}))
	expect(t, "prediction", p.Numbers("y_pred"), []float64{92.366524685372, 117.085540659060})
	expect(t, "se", p.Numbers("y_se"), []float64{2.03063127620803, 10.3495111978257})
	expect(t, "lower", p.Numbers("y_lower"), []float64{86.4549111251216, 97.3099369112571})
	p = must(model.Predict(t.Context(), mixes, ridge.Options{Interval: ridge.Confidence}))
	expect(t, "upper", p.Numbers("y_upper"), []float64{97.0491688053826, 140.9515562785874})

	score := must(model.Score(t.Context(), sample("cement"), ridge.Options{})).Scores[0]
	expect(t, "scores", []float64{score.RMSE, score.MAE, score.R2}, []float64{1.9188065070707, 1.58708145604216, 0.98237562040768})
}

// The values are from R's predict.glm, with qt on the residual degrees of freedom, and wilcox.test for the AUC.
func TestGLMIntervalsAndScoresMatchR(t *testing.T) {
	options := ridge.Options{SE: true, Interval: ridge.Confidence}
	counts := must(ridge.Fit(t.Context(), sample("insurance"), ridge.Spec{Formula: "Claims ~ Group + Age + offset(log(Holders))", Family: ridge.Poisson, Lambda: ridge.Fixed(0)}))
	p := must(counts.Predict(t.Context(), sample("insurance"), options))
	expect(t, "count", p.Numbers("Claims_pred"), []float64{32.7182891630871, 36.3644124460253})
	expect(t, "se", p.Numbers("Claims_se"), []float64{2.45998360573398, 2.30302251472117})
	expect(t, "upper", p.Numbers("Claims_upper"), []float64{38.0344832378389, 41.2813280853101})
	score := must(counts.Score(t.Context(), sample("insurance"), ridge.Options{})).Scores[0]
	expect(t, "deviance", []float64{score.Deviance}, []float64{1.02017642790084})

	classes := must(ridge.Fit(t.Context(), sample("quine"), ridge.Spec{Formula: "Lrn ~ Days + Sex", Lambda: ridge.Fixed(0)}))
	p = must(classes.Predict(t.Context(), sample("quine"), options))
	expect(t, "probability", p.Numbers("Lrn_p_SL"), []float64{0.321541458265711, 0.336338703246968})
	expect(t, "se", p.Numbers("Lrn_se"), []float64{0.067893501301244, 0.0603730257999155})
	expect(t, "lower", p.Numbers("Lrn_lower"), []float64{0.203934334939659, 0.22894290288035})
	score = must(classes.Score(t.Context(), sample("quine"), ridge.Options{})).Scores[0]
	expect(t, "scores", []float64{score.Accuracy, score.LogLoss, score.AUC}, []float64{0.547945205479452, 0.67032511851802, 0.573532224134634})
}

func normals(rows, columns int, seed uint64) *mat.Dense {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, rows*columns)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return mat.NewDense(rows, columns, values)
}

// Few targets are predicted part by part, and many a slice of a batch at a time.
func TestBatchesAgreeWithSingleRowsForAnyThreads(t *testing.T) {
	for _, tc := range []struct{ rows, targets int }{{140_000, 2}, {3000, 400}} {
		spec := ridge.Spec{Lambda: ridge.Fixed(3), Inference: ridge.WithInference}
		model := must(ridge.Fit(t.Context(), data.Matrix(normals(50, 3, 1), normals(50, tc.targets, 2)), spec))
		x, last := normals(tc.rows, 3, 3), fmt.Sprintf("y%d_", tc.targets)
		x.Set(tc.rows-2, 1, math.NaN())
		all := must(model.Predict(t.Context(), data.Matrix(x, nil), ridge.Options{SE: true, Threads: 1, Keep: []string{"x1"}}))
		if all.Rows != tc.rows || len(all.Warnings) != 1 || all.Texts("x1")[tc.rows-1] != fmt.Sprint(x.At(tc.rows-1, 0)) {
			t.Fatalf("%d rows and warnings %q", all.Rows, all.Warnings)
		}

		var streamed []float64
		must(model.PredictEach(t.Context(), data.Matrix(x, nil), ridge.Options{SE: true, Threads: 3}, func(p *ridge.Predictions) error {
			streamed = append(streamed, p.Numbers(last+"se")...)
			return nil
		}))
		if !floats.Same(streamed, all.Numbers(last+"se")) {
			t.Errorf("%+v: the standard errors depend on the threads", tc)
		}

		predictor, out := model.RowPredictor(false), make([]float64, tc.targets)
		for i, want := range all.Numbers(last + "pred") {
			err := predictor.Predict(x.RawRowView(i), nil, out)
			if got := out[tc.targets-1]; err != nil || math.Abs(got-want) > 1e-13 || math.IsNaN(got) != (i == tc.rows-2) || math.IsNaN(got) != math.IsNaN(want) {
				t.Fatalf("%+v: row %d alone is %v (%v), and in a batch %v", tc, i, got, err, want)
			}
		}
	}
}

func TestScoresMergeAcrossPartsFarFromZero(t *testing.T) {
	const rows, level = 200_000, 1e9
	x, y := normals(rows, 1, 1), mat.NewDense(rows, 1, nil)
	y.Apply(func(i, _ int, noise float64) float64 { return level + x.At(i, 0) + noise }, normals(rows, 1, 2))
	model := must(ridge.Fit(t.Context(), data.Matrix(x, y), ridge.Spec{Lambda: ridge.Fixed(1)}))
	score := must(model.Score(t.Context(), data.Matrix(x, y), ridge.Options{})).Scores[0]
	if want := model.Summary().Fits[0].R2; math.Abs(score.R2-want) > 1e-6 {
		t.Errorf("R² on the training rows is %v, but the fit's is %v", score.R2, want)
	}
}

func TestOneRowDoesNotAllocate(t *testing.T) {
	model := must(ridge.Fit(t.Context(), sample("insurance"), ridge.Spec{Formula: "Claims ~ log(Holders) * Age", Lambda: ridge.Fixed(1)}))
	predictor, numbers, texts, out := model.RowPredictor(false), []float64{200}, []string{"<25"}, make([]float64, 1)
	// The race detector makes pools drop a share of what they hold, hence the fewest of several runs.
	allocations := make([]float64, 20)
	for i := range allocations {
		allocations[i] = testing.AllocsPerRun(1, func() { must(0, predictor.Predict(numbers, texts, out)) })
	}
	if slices.Min(allocations) > 0 {
		t.Errorf("a row took %v allocations", allocations)
	}
	if err := predictor.Predict(nil, texts, out); err == nil || !strings.Contains(err.Error(), "takes 1 numbers") {
		t.Errorf("too few numbers: %v", err)
	}
}

func TestPredictingStopsWhenAsked(t *testing.T) {
	source := sample("cement")
	model := must(ridge.Fit(t.Context(), source, ridge.Spec{Formula: "y"}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := model.Predict(cancelled, source, ridge.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	enough := errors.New("enough")
	if _, err := model.PredictEach(t.Context(), source, ridge.Options{}, func(*ridge.Predictions) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("after an error of the caller's: %v", err)
	}
}

func TestGridsHoldTheirEndsAndRoundValues(t *testing.T) {
	if got := ridge.LogGrid(1e-3, 1e4, 8); !slices.Equal(got, []float64{1e-3, 1e-2, 1e-1, 1, 10, 100, 1e3, 1e4}) {
		t.Errorf("decades: %v", got)
	}
	if got := ridge.LinearGrid(0, 1, 11); got[3] != 0.3 || got[10] != 1 {
		t.Errorf("tenths: %v", got)
	}
}

func BenchmarkOneRow(b *testing.B) {
	x := normals(200, 50, 1)
	model := must(ridge.Fit(b.Context(), data.Matrix(x, normals(200, 1, 2)), ridge.Spec{}))
	predictor, out := model.RowPredictor(false), make([]float64, 1)
	for b.Loop() {
		must(0, predictor.Predict(x.RawRowView(0), nil, out))
	}
}
