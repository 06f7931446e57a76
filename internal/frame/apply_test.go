package frame

import (
	"context"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/spec"
)

func trained(s spec.Spec) fitted {
	return must(stream(tableOf(numbers("y", 1, 2, 3, 4), numbers("a", 1, 2, 3, 6), texts("f", "p q q r")), s))
}

func TestEveryNewRowKeepsItsPlace(t *testing.T) {
	e := trained(spec.Spec{Formula: "y ~ a + log(a) + f + offset(a)"}).Encoding()
	table := tableOf(texts("note", "w x y z"), texts("f", "r unseen NA p"), numbers("A", 1, nan, -1, math.E), numbers("y", 5, 6, 7, nan))
	got := must(apply(e, table, Options{Keep: []string{"note", "a"}}))
	near(t, "x", got.x, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, math.E, 1, 0, 0)
	near(t, "offsets", got.offsets, 1, 0, 0, math.E)
	same(t, "lacking", got.lacking, 1, 2)
	same(t, "kept", got.kept[:4], "w", "1", "x", "")
	got = must(apply(e, table, Options{Targets: true}))
	near(t, "y", got.y, 5, nan, nan, nan)

	_, err := apply(e, tableOf(numbers("a", 1)), Options{})
	fails(t, err, `no column "f"`)
}

func TestUnseenLevels(t *testing.T) {
	e := trained(spec.Spec{Formula: "y ~ f * a"}).Encoding()
	table := tableOf(texts("f", "q harbour"), numbers("a", 1, 2))
	_, err := apply(e, table, Options{})
	fails(t, err, "row 2", `"f"`, `"harbour"`, "--unseen mean")
	near(t, "average", must(apply(e, table, Options{UnseenMean: true})).x[5:], 0.5, 0.25, 2, 1, 0.5)
}

func TestAModelThatFillsLosesNoRow(t *testing.T) {
	e := trained(spec.Spec{Formula: "y", Missing: spec.FillMissing}).Encoding()
	got := must(apply(e, tableOf(texts("f", "NA r"), numbers("a", 1, nan)), Options{}))
	near(t, "x", got.x, 1, 0.5, 0.25, 3, 0, 1)
	same(t, "lacking", got.lacking)
	row := make([]float64, 3)
	must(e.RowEncoder(false).Encode([]float64{nan}, []string{""}, row))
	near(t, "one row", row, 3, 0.5, 0.25)
}

func TestManyLevelsStaySparseInNewData(t *testing.T) {
	const rows, levels = 1400, 700
	column := func(every int) data.Vector {
		return data.Texts("f", generate(rows, func(i int) string { return fmt.Sprintf("l%03d", i%levels+levels*(i%every/2)) }))
	}
	a := data.Numbers("a", generate(rows, func(i int) float64 { return float64(i % 7) }))
	e := must(stream(tableOf(data.Numbers("y", make([]float64, rows)), column(1), a), spec.Spec{Formula: "y ~ a * f"})).Encoding()
	got := must(apply(e, tableOf(column(3), a), Options{UnseenMean: true}))
	same(t, "storage", []design.Storage{got.storage}, design.SparseStorage)
	width := e.Right.Width()
	encoder, row := e.RowEncoder(true), make([]float64, width)
	coefficients := generate(width, func(j int) float64 { return float64(j + 1) })
	for _, i := range []int{0, 1, 2, 5, 14, rows - 1} {
		must(encoder.Encode([]float64{float64(i % 7)}, []string{fmt.Sprintf("l%03d", i%levels+levels*(i%3/2))}, row))
		near(t, "row", got.x[i*width:][:width], row...)
		near(t, "product", got.products[i:i+1], floats.Dot(row, coefficients))
	}
}

func TestAverageLevelsPredictAsTheAveragesDo(t *testing.T) {
	train := tableOf(numbers("y", 1, 2, 3, 4, 5), numbers("a", 1, 2, 3, 6, 4), texts("f", "p q q r p"), texts("g", "u v v v u"), texts("one", "k k k k k"))
	e := must(stream(train, spec.Spec{Formula: "y ~ a + f*g*poly(a, 2) + one*f"})).Encoding()
	slopes := linalg.Of(2, e.Right.Width(), noise(2*e.Right.Width()))
	extended, extendedSlopes := e.WithAverages(slopes)
	predict := func(e *formula.Encoding, slopes linalg.Dense, texts []string) float64 {
		row := make([]float64, slopes.Cols)
		must(e.RowEncoder(true).Encode([]float64{5}, texts, row))
		return floats.Dot(row, slopes.Row(1))
	}
	for _, row := range [][]string{{"r", "v", "k"}, {"new", "v", "k"}, {"q", "new", "new"}, {"new", "new", "k"}} {
		near(t, fmt.Sprint(row), []float64{predict(extended, extendedSlopes, row)}, predict(e, slopes, row))
	}
}

func matrixTable(x []float64, columns int) data.Table {
	rows := len(x) / columns
	return must(data.Matrix(mat.NewDense(rows, columns, x), mat.NewDense(rows, 1, nil)).Open(context.Background()))
}

func TestSparseTablesStaySparse(t *testing.T) {
	open := func(last float64) data.Table {
		x := &data.Sparse{Rows: 4, Columns: 3, Starts: []int64{0, 2, 3, 3, 5}, Indices: []int32{0, 2, 1, 0, 1}, Values: []float64{1, 2, 3, 4, last}}
		return must(data.Matrix(x, mat.NewDense(4, 1, []float64{1, nan, 3, 4})).Open(context.Background()))
	}
	f := must(stream(open(5), spec.Spec{Formula: "y ~ x3 + I(x2^2) + ."}))
	same(t, "x", f.x.Data, 2, 0, 1, 0, 0, 0, 0, 0, 0, 25, 4, 5)
	got := must(apply(f.Encoding(), open(5), Options{}))
	same(t, "products", got.products, 5, 30, 0, 82)
	same(t, "storage", []design.Storage{f.Shape().Storage, got.storage}, design.SparseStorage, design.SparseStorage)

	same(t, "rows without gaps", must(stream(open(nan), spec.Spec{})).Index, 0, 2)
	_, err := stream(open(math.Inf(1)), spec.Spec{})
	fails(t, err, "row 4", "x2")
	near(t, "means", must(stream(open(5), spec.Spec{Missing: spec.FillMissing})).Encoding().Right.Means, 5.0/3, 5.0/3, 2.0/3)
}

// A herd is a table whose leading columns are genotypes.
type herd struct {
	data.Table
	alleles [][2]string
	calls   data.Genotypes
}

type variant struct {
	name    string
	alleles [2]string
	counts  []float64
}

func newHerd(variants []variant, others ...data.Vector) *herd {
	h := &herd{calls: data.Genotypes{Rows: 4, Variants: len(variants)}}
	var columns []data.Vector
	for _, v := range variants {
		var packed byte
		for i, count := range v.counts {
			code, ok := map[float64]byte{2: 0, 1: 2, 0: 3}[count]
			if !ok {
				code = 1
			}
			packed |= code << (2 * i)
		}
		h.alleles, h.calls.Packed = append(h.alleles, v.alleles), append(h.calls.Packed, packed)
		columns = append(columns, data.Numbers(v.name, v.counts))
	}
	h.Table = tableOf(append(columns, others...)...)
	return h
}

func (h *herd) Alleles() [][2]string                               { return h.alleles }
func (h *herd) Genotypes(context.Context) (*data.Genotypes, error) { return &h.calls, nil }

func TestCovariatesThatLearnStandAroundTheVariants(t *testing.T) {
	table := newHerd([]variant{{"rs1", [2]string{"C", "T"}, []float64{2, 2, 1, 0}}},
		numbers("y", 1, 2, 3, 4), texts("herd", "a b c a"), texts("one", "k k k k"), numbers("age", 5, 6, 7, 8))
	f := must(stream(table, spec.Spec{Formula: "y ~ herd + rs1 + one + s(age)"}))
	same(t, "covariates", f.Encoding().Covariates(), 0, 1, 3, 4, 5)
	same(t, "second row", f.x.Row(1)[:4], 1, 0, 2, 6)
	same(t, "new data", must(apply(f.Encoding(), table, Options{})).x, f.x.Data...)
}

func TestGenotypes(t *testing.T) {
	age := numbers("age", 5, 6, 7, 8)
	first, second := variant{"1:5-A", [2]string{"A", "G"}, []float64{0, 1, nan, 2}}, variant{"rs2", [2]string{"C", "T"}, []float64{2, 2, 1, 0}}
	f := must(stream(newHerd([]variant{first, second}, numbers("y", 1, 2, 3, nan), age), spec.Spec{Formula: "y ~ age + . + `1:5-A`:age"}))
	e := f.Encoding()
	same(t, "terms", e.Terms(), "age", "1:5-A", "rs2", "age:1:5-A")
	same(t, "covariates", e.Covariates(), 0)
	same(t, "storage", []design.Storage{f.Shape().Storage}, design.GenotypeStorage)
	near(t, "x", f.x.Data, 5, 0, 2, 0, 6, 1, 2, 6, 7, 0.5, 1, 3.5)

	swapped := variant{"1:5-A", [2]string{"G", "A"}, []float64{2, 1, nan, 0}}
	got := must(apply(e, newHerd([]variant{second, swapped}, age), Options{}))
	near(t, "swapped", got.x, append(f.x.Data, 8, 2, 0, 16)...)
	same(t, "lacking", got.lacking)

	_, err := apply(e, newHerd([]variant{second}, age), Options{})
	fails(t, err, "1 of the model's 2 variants", "1:5-A")
	_, err = apply(e, newHerd([]variant{first, second}), Options{})
	fails(t, err, `"age"`, "--targets")
	swapped.alleles = [2]string{"T", "C"}
	_, err = apply(e, newHerd([]variant{second, swapped}, age), Options{})
	fails(t, err, "T/C", "A/G")
}
