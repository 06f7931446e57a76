// This program fits the diabetes data through the Go library, and predicts for one patient.
// Run it from the top of the repository: go run ./examples/library
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

func main() {
	ctx := context.Background()
	model, err := ridge.Fit(ctx, data.File("examples/diabetes.csv"), ridge.Spec{Formula: "progression ~ bmi + bp + s5"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model)

	patient := data.Columns(
		data.Numbers("bmi", []float64{28}),
		data.Numbers("bp", []float64{95}),
		data.Numbers("s5", []float64{4.7}),
	)
	predictions, err := model.Predict(ctx, patient, ridge.Options{Interval: ridge.Prediction})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Predicted progression: %.0f (95%% interval %.0f to %.0f)\n",
		predictions.Numbers("progression_pred")[0],
		predictions.Numbers("progression_lower")[0],
		predictions.Numbers("progression_upper")[0])
}
