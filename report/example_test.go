package report_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/report"
)

func Example() {
	r, err := report.New(context.Background(), data.File("../examples/diabetes.csv"), ridge.Spec{Formula: "progression ~ ."})
	if err != nil {
		log.Fatal(err)
	}
	var page strings.Builder // or r.Save("diabetes.html")
	if err := r.Write(&page); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("λ = %.1f, %d plots\n", r.Model().Lambda(), strings.Count(page.String(), "<figure"))
	// Output: λ = 14.9, 6 plots
}
