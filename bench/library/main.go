// Library times one use of the Go API on data.npy and y.npy, which it holds in memory: library JOB.
// It prints "ready", and then the seconds of each run.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/ndarray"
)

const runs = 5

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: library fit|fit-columns|predict|row|predict-each-row")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, name string) error {
	x, errX := load("data.npy")
	y, errY := load("y.npy")
	if err := errors.Join(errX, errY); err != nil {
		return err
	}
	job, err := prepare(ctx, name, x, y)
	if err != nil {
		return err
	}
	fmt.Println("ready")
	for range runs {
		start := time.Now()
		if err := job(); err != nil {
			return err
		}
		fmt.Println(time.Since(start).Seconds())
	}
	return nil
}

// prepare does the untimed part of a job, and returns the rest.
func prepare(ctx context.Context, name string, x, y *mat.Dense) (func() error, error) {
	fit := func(source data.Source) func() error {
		return func() error {
			_, err := ridge.Fit(ctx, source, ridge.Spec{Formula: "y ~ ."})
			return err
		}
	}
	model, err := ridge.Fit(ctx, data.Matrix(x, y), ridge.Spec{})
	if err != nil {
		return nil, err
	}
	predict := func(rows mat.Matrix) error {
		_, err := model.Predict(ctx, data.Matrix(rows, nil), ridge.Options{})
		return err
	}
	_, columns := x.Dims()
	switch name {
	case "fit":
		return fit(data.Matrix(x, y)), nil
	case "fit-columns":
		return fit(asColumns(x, y)), nil
	case "predict":
		return func() error { return predict(x) }, nil
	case "row":
		predictor, out := model.RowPredictor(false), make([]float64, 1)
		return eachRow(x, func(row []float64) error { return predictor.Predict(row, nil, out) }), nil
	case "predict-each-row":
		return eachRow(x, func(row []float64) error { return predict(mat.NewDense(1, columns, row)) }), nil
	}
	return nil, fmt.Errorf("there is no job %q", name)
}

func eachRow(x *mat.Dense, use func(row []float64) error) func() error {
	return func() error {
		for i := range x.RawMatrix().Rows {
			if err := use(x.RawRowView(i)); err != nil {
				return err
			}
		}
		return nil
	}
}

func asColumns(x, y *mat.Dense) data.Source {
	columns := []data.Vector{data.Numbers("y", mat.Col(nil, 0, y))}
	for j := range x.RawMatrix().Cols {
		columns = append(columns, data.Numbers(fmt.Sprint("x", j+1), mat.Col(nil, j, x)))
	}
	return data.Columns(columns...)
}

// load reads a row-major matrix, or a vector as one column.
func load(path string) (_ *mat.Dense, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	header, err := ndarray.ReadHeader(file, info.Size())
	if err != nil {
		return nil, err
	}
	values, err := ndarray.Read[float64](file, header)
	if err != nil {
		return nil, err
	}
	rows := int(header.Shape[0])
	return mat.NewDense(rows, len(values)/rows, values), nil
}
