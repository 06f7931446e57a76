package data_test

import (
	"context"
	"iter"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

func TestColumns(t *testing.T) {
	table := datatest.Open(t, data.Columns(data.Numbers("n", []float64{1, math.NaN(), 1e6}), data.Texts("t", []string{"NA", "", "x\xe4"})))
	datatest.Expect(t, table, data.Request{Numbers: []int{0}, Texts: []int{1, 0}}, datatest.Cells{
		Numbers: [][]float64{{1, math.NaN(), 1e6}}, Texts: [][]string{{"NA", "", `"x\xe4"`}, {"1", "", "1000000"}},
	})
	_, err := datatest.Read(table, data.Request{Numbers: []int{1}})
	datatest.ExpectError(t, err, `row 3: column "t": cannot read "x\xe4"`)
	datatest.ExpectError(t, datatest.Try(data.Columns(data.Numbers("a", nil), data.Numbers("b", []float64{1}))), `"b": has 1 rows`)
}

func TestMatrices(t *testing.T) {
	dense := mat.NewDense(2, 3, []float64{1, 0, 3, 0, 5, 0})
	sparse := &data.Sparse{Rows: 2, Columns: 3, Starts: []int64{0, 2, 3}, Indices: []int32{0, 2, 1}, Values: []float64{1, 3, 5}}
	for _, x := range []mat.Matrix{dense, mat.DenseCopyOf(dense.T()).T(), sparse, sparse.T().T(), mat.Transpose{Matrix: sparse.T()}} {
		source := data.Matrix(x, mat.NewVecDense(2, []float64{7, 8}))
		datatest.ExpectNumbers(t, source, []float64{1, 0}, []float64{0, 5}, []float64{3, 0}, []float64{7, 8})
		table := datatest.Open(t, source)
		datatest.Expect(t, table, data.Request{Numbers: []int{0, 2}, Texts: []int{3}},
			datatest.Cells{Numbers: [][]float64{{1, 0}, {3, 0}}, Texts: [][]string{{"7", "8"}}})
		if _, isSparse := table.(data.SparseTable); isSparse != (x == mat.Matrix(sparse)) {
			t.Errorf("%T gave a %T", x, table)
		}
	}
	sparse.Indices[1] = 0
	datatest.ExpectError(t, datatest.Try(data.Matrix(sparse, nil)), "must increase")
}

func TestDenseMatricesAreNotCopied(t *testing.T) {
	x, y := make([]float64, 6), make([]float64, 4)
	table := datatest.Open(t, data.Matrix(mat.NewDense(2, 3, x), mat.NewDense(2, 2, y)))
	if s := table.Schema(); s.Columns[4].Name != "y2" || !slices.Equal(s.Targets, []int{3, 4}) || !slices.Equal(s.Aside, s.Targets) {
		t.Errorf("schema %+v", s)
	}
	for part, err := range table.Parts(context.Background(), data.Request{Numbers: []int{1, 2, 3, 4}}) {
		datatest.Must(t, err)
		datatest.Must(t, part(func(b *data.Block) error {
			if &b.Numbers[0] != &x[1] || &b.Tail.Numbers[0] != &y[0] {
				t.Error("the block is a copy")
			}
			return nil
		}))
	}
}

// uncounted is a source that, like a text file, must be read in order to learn its length.
type uncounted struct {
	data.Source
	table data.Table
}

func (u uncounted) Open(ctx context.Context) (_ data.Table, err error) {
	u.table, err = u.Source.Open(ctx)
	return u, err
}

func (u uncounted) Schema() *data.Schema { return &data.Schema{Columns: u.table.Schema().Columns} }
func (u uncounted) Close() error         { return u.table.Close() }
func (u uncounted) Parts(ctx context.Context, request data.Request) iter.Seq2[data.Part, error] {
	return u.table.Parts(ctx, request)
}

func TestTargetsMustHaveAsManyRows(t *testing.T) {
	const rows = 140_000
	counting := make([]float64, rows+1)
	for i := range counting {
		counting[i] = float64(i)
	}
	forms := func(name string, rows int) []data.Source {
		source := data.Columns(data.Numbers(name, counting[:rows]))
		return []data.Source{source, uncounted{Source: source}}
	}
	for _, terms := range forms("x", rows) {
		for _, targets := range forms("y", rows) {
			datatest.ExpectNumbers(t, data.WithTargets(terms, targets), counting[:rows], counting[:rows])
		}
		for _, targets := range slices.Concat(forms("y", rows-1), forms("y", rows+1), forms("y", 0)) {
			datatest.ExpectError(t, datatest.Try(data.WithTargets(terms, targets)), "one row of targets for each row")
		}
	}
}
