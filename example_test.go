package ridge_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

func Example() {
	model, err := ridge.Fit(context.Background(), data.File("examples/diabetes.csv"), ridge.Spec{Formula: "progression ~ ."})
	if err != nil {
		log.Fatal(err)
	}
	bmi, _ := model.Coefficient("bmi")
	fmt.Printf("λ = %.1f, bmi: %.2f ± %.2f\n", model.Lambda(), bmi.Estimate, bmi.StdError)
	// Output: λ = 14.9, bmi: 5.53 ± 0.67
}

func ExampleFit_matrix() {
	x := mat.NewDense(4, 1, []float64{-1, -1, 1, 1})
	y := mat.NewVecDense(4, []float64{0, 2, 6, 8})
	model, err := ridge.Fit(context.Background(), data.Matrix(x, y), ridge.Spec{Lambda: ridge.Fixed(4)})
	if err != nil {
		log.Fatal(err)
	}
	summary := model.Summary()
	fmt.Printf("%s %.2f\n", summary.Terms, summary.Fits[0].Estimates)
	// Output: [(Intercept) x1] [4.00 1.50]
}

func ExamplePath() {
	spec := ridge.Spec{Formula: "progression ~ .", Lambda: ridge.LogGrid(1, 10000, 3)}
	paths, err := ridge.Path(context.Background(), data.File("examples/diabetes.csv"), spec)
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range paths.Paths[0].Steps {
		fmt.Printf("λ = %g: df %.1f\n", step.Lambda, step.DF)
	}
	// Output:
	// λ = 1: df 9.7
	// λ = 100: df 6.6
	// λ = 10000: df 0.4
}

func ExampleDiagnose() {
	diagnosis, err := ridge.Diagnose(context.Background(), data.File("testdata/longley.csv"), ridge.Spec{Formula: "Employed"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("condition number %.0f\n", diagnosis.ConditionNumber)
	// Output: condition number 111
}

func ExampleCompare() {
	spec := ridge.Spec{Formula: "y ~ .", Folds: ridge.Folds{Count: 5}}
	comparison, err := ridge.Compare(context.Background(), data.File("testdata/cement.csv"), nil, spec)
	if err != nil {
		log.Fatal(err)
	}
	ols := comparison.Methods[0]
	fmt.Printf("%d methods; %s has %.0f degrees of freedom\n", len(comparison.Methods), ols.Method, ols.DF)
	// Output: 6 methods; ols has 4 degrees of freedom
}

func ExampleModel_Predict() {
	ctx := context.Background()
	model, err := ridge.Fit(ctx, data.File("testdata/cement.csv"), ridge.Spec{Formula: "y", Lambda: ridge.Fixed(0.7)})
	if err != nil {
		log.Fatal(err)
	}
	mix := data.Columns(
		data.Numbers("x1", []float64{5}), data.Numbers("x2", []float64{50}),
		data.Numbers("x3", []float64{10}), data.Numbers("x4", []float64{30}),
	)
	p, err := model.Predict(ctx, mix, ridge.Options{Interval: ridge.Prediction})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f from %.1f to %.1f\n", p.Numbers("y_pred"), p.Numbers("y_lower"), p.Numbers("y_upper"))
	// Output: [93.4] from [87.6] to [99.2]
}

func ExampleModel_RowPredictor() {
	spec := ridge.Spec{Formula: "Days ~ Sex + Age", Lambda: ridge.Fixed(0)}
	model, err := ridge.Fit(context.Background(), data.File("testdata/quine.csv"), spec)
	if err != nil {
		log.Fatal(err)
	}
	predictor := model.RowPredictor(false)
	fmt.Println(predictor.Inputs())

	days := make([]float64, predictor.Outputs())
	if err := predictor.Predict(nil, []string{"M", "F2"}, days); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", days)
	// Output:
	// [] [Sex Age]
	// [21.9]
}

func ExampleRead() {
	ctx, source := context.Background(), data.File("examples/diabetes.csv")
	model, err := ridge.Fit(ctx, source, ridge.Spec{Formula: "progression ~ ."})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer // or model.Save(path) and ridge.Load(path)
	if err := model.Write(&file); err != nil {
		log.Fatal(err)
	}
	if model, err = ridge.Read(&file); err != nil {
		log.Fatal(err)
	}
	scores, err := model.Score(ctx, source, ridge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("RMSE %.1f\n", scores.Scores[0].RMSE)
	// Output: RMSE 53.6
}
