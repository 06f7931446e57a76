package ridge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

// A model is updated as rows arrive, and the earlier rows are not read again.
func ExampleMerge() {
	ctx, spec := context.Background(), ridge.Spec{Formula: "sales ~ shop"}
	monday := data.Columns(data.Texts("shop", []string{"east", "east"}), data.Numbers("sales", []float64{10, 12}))
	tuesday := data.Columns(data.Texts("shop", []string{"east", "west"}), data.Numbers("sales", []float64{14, 20}))

	total, err := ridge.Accumulate(ctx, monday, spec)
	if err != nil {
		log.Fatal(err)
	}
	latest, err := ridge.Accumulate(ctx, tuesday, spec)
	if err != nil {
		log.Fatal(err)
	}
	if total, err = ridge.Merge(ctx, total, latest); err != nil {
		log.Fatal(err)
	}
	model, err := ridge.Fit(ctx, total, ridge.Spec{Lambda: ridge.Fixed(0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d rows: %s %.1f\n", total.Rows(), model.Summary().Terms, model.Summary().Fits[0].Estimates)
	// Output: 4 rows: [(Intercept) shopwest] [12.0 8.0]
}
