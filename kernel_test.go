package ridge_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

// The values are from scikit-learn 1.9's GaussianProcessRegressor(RBF(5), alpha=0.3).
func TestASavedKernelModelIsAGaussianProcess(t *testing.T) {
	means, variances := []float64{2.0332562078546843, -116.60846996949377, 0.5259045763316069}, []float64{0.08975847822539239, 0.0726615804728333, 3.325131343497667}
	for approx, tolerance := range map[ridge.Approx]float64{"": 1e-9, ridge.Nystrom: 1e-4, ridge.Fourier: 0.7} {
		fitted, err := ridge.Fit(t.Context(), data.File("testdata/mcycle.csv"), ridge.Spec{
			Formula: "accel ~ times - 1", NoStandardize: true, Lambda: ridge.Fixed(0.3),
			Kernel: ridge.Kernel{Kind: ridge.RBF, Gamma: []float64{0.02}, Approx: approx},
		})
		if err != nil {
			t.Fatal(err)
		}
		var file bytes.Buffer
		if err := fitted.Write(&file); err != nil {
			t.Fatal(err)
		}
		model, err := ridge.Read(&file)
		if err != nil {
			t.Fatal(err)
		}
		predictions, err := model.Predict(t.Context(), data.Columns(data.Numbers("times", []float64{10, 22, 70})), ridge.Options{SE: true})
		if err != nil {
			t.Fatal(err)
		}
		for i, mean := range predictions.Numbers("accel_pred") {
			variance := math.Pow(predictions.Numbers("accel_se")[i]/model.Summary().Fits[0].Sigma, 2)
			if !(math.Abs(mean-means[i]) < 10*tolerance && math.Abs(variance-variances[i]) < tolerance) {
				t.Errorf("%q, row %d: mean %v and variance %v, want %v and %v", approx, i, mean, variance, means[i], variances[i])
			}
		}
	}
}
