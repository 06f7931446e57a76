// Package ridge fits ridge regression and its family: the lasso and elastic net,
// splines, logistic, multinomial and Poisson regression, the ridge classifier
// and kernel ridge regression. It chooses λ unless it is given one.
//
// A [data.Source] supplies the rows, and a [Spec] says what to fit:
//
//	model, err := ridge.Fit(ctx, data.File("diabetes.csv"), ridge.Spec{Formula: "progression ~ ."})
//
// Importing this package lets [data.File] read CSV, .npy, .npz, svmlight, Matrix
// Market and PLINK files. Parquet, Arrow and Excel bring large libraries with
// them, so each needs an import of its own:
//
//	import _ "github.com/ridge/ridge/data/parquet" // or data/arrow, data/xlsx
//
// Every function stops when its context is cancelled. A fault in the data is a
// [*data.Error], and a request that is wrong whatever the data holds is a
// [*SpecError]. The same input and seed give the same result for any number of threads.
package ridge

import (
	"context"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/fit"
	"github.com/ridge/ridge/internal/model"

	// The formats that need no large library.
	_ "github.com/ridge/ridge/internal/data/csv"
	_ "github.com/ridge/ridge/internal/data/mtx"
	_ "github.com/ridge/ridge/internal/data/npy"
	_ "github.com/ridge/ridge/internal/data/npz"
	_ "github.com/ridge/ridge/internal/data/plink"
	_ "github.com/ridge/ridge/internal/data/svmlight"
)

// Fit fits a model, choosing λ unless the spec gives one.
func Fit(ctx context.Context, source data.Source, spec Spec) (*Model, error) {
	fitted, err := fit.Model(ctx, source, spec)
	if err != nil {
		return nil, err
	}
	return (*Model)(model.Wrap(fitted)), nil
}

// Path returns the fit at every λ of spec.Lambda, or of a range taken from the data: the ridge trace.
func Path(ctx context.Context, source data.Source, spec Spec) (*Paths, error) {
	return fit.Paths(ctx, source, spec)
}

// Diagnose returns the least-squares table, the singular values of the terms,
// the λ that each rule chooses and the most influential rows.
func Diagnose(ctx context.Context, source data.Source, spec Spec) (*Diagnosis, error) {
	return fit.Diagnose(ctx, source, spec)
}

// Compare tries least squares, ridge, the lasso, the elastic net, the best subset
// and James–Stein on the same folds, tuning each again inside every fold. Unless
// test is nil, it also measures their errors there.
func Compare(ctx context.Context, source, test data.Source, spec Spec) (*Comparison, error) {
	return fit.Compare(ctx, source, test, spec)
}
