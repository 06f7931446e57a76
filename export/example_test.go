package export_test

import (
	"context"
	"log"
	"os"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/export"
)

func ExampleSQL() {
	homes := data.Columns(data.Numbers("area", []float64{1, 1, 3, 3}), data.Numbers("price", []float64{2, 4, 6, 8}))
	model, err := ridge.Fit(context.Background(), homes, ridge.Spec{Formula: "price ~ area", Lambda: ridge.Fixed(12)})
	if err != nil {
		log.Fatal(err)
	}
	if err := export.SQL(os.Stdout, model, export.SQLOptions{Table: "sales.homes", Keep: []string{"id"}}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// SELECT
	//   kept1 AS "id",
	//   4e0
	//   + 0.5e0 * x1 AS "price_pred"
	// FROM (SELECT
	//   t."id" AS kept1,
	//   CASE WHEN CAST(t."area" AS DOUBLE PRECISION) = t."area" THEN CAST(t."area" AS DOUBLE PRECISION) END AS x1
	// FROM "sales"."homes" AS t) AS inputs
}
