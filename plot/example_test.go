package plot_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/plot"
)

func Example() {
	spec := ridge.Spec{Formula: "progression ~ ."}
	p, err := plot.New(context.Background(), plot.Trace, data.File("../examples/diabetes.csv"), spec, plot.Options{})
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "plots")
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Save(filepath.Join(folder, "trace.pdf")); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("marked at λ = %.1f\n", p.Model().Lambda())
	_ = os.RemoveAll(folder)
	// Output: marked at λ = 14.9
}

func ExampleNew_refused() {
	spec := ridge.Spec{Formula: "progression ~ .", L1Ratio: ridge.Fixed(1)}
	_, err := plot.New(context.Background(), plot.Shrinkage, data.File("../examples/diabetes.csv"), spec, plot.Options{})
	fmt.Println(err)
	// Output: the plot shrinkage does not apply to this model: an L1 penalty does not shrink each direction by a fixed factor
}
