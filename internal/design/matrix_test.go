package design

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

func workers(n int) team.Team { return team.New(context.Background(), n, nil) }

func filled(rows, cols int, value func(i, j int) float64) linalg.Dense {
	m := linalg.New(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Set(i, j, value(i, j))
		}
	}
	return m
}

func normal(rng *rand.Rand, rows, cols int) linalg.Dense {
	return filled(rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

func compressed(x linalg.Dense) Matrix {
	s := &data.Sparse{Rows: x.Rows, Columns: x.Cols, Starts: []int64{0}}
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			if v != 0 {
				s.Indices, s.Values = append(s.Indices, int32(j)), append(s.Values, v)
			}
		}
		s.Starts = append(s.Starts, int64(len(s.Values)))
	}
	return Sparse(s)
}

// awkward returns numbers whose first terms are constant, empty, far from zero,
// far from zero but for one row, huge and tiny. The rest have the given density.
func awkward(rng *rand.Rand, rows, terms int, density float64) linalg.Dense {
	return filled(rows, terms, func(i, j int) float64 {
		v := rng.NormFloat64()
		switch {
		case j == 0:
			return 0.1
		case j == 1, j == 3 && i == 2:
			return 0
		case j == 2, j == 3:
			return 1e9 + v
		case rng.Float64() > density:
			return 0
		case j == 4:
			return v * 1e150
		case j == 5:
			return v * 1e-150
		}
		return v + 1
	})
}

// randomCalls returns a fileset whose first variant is constant and whose second is all missing.
// The bits past the last row are not zero.
func randomCalls(rng *rand.Rand, rows, variants int, missing float64) *data.Genotypes {
	stride := (rows + 3) / 4
	g := &data.Genotypes{Rows: rows, Variants: variants, Packed: make([]byte, stride*variants)}
	for j := range variants {
		frequency := rng.Float64()
		for i := range 4 * stride {
			code := noCopy
			switch a, b := rng.Float64() < frequency, rng.Float64() < frequency; {
			case j == 1 || rng.Float64() < missing:
				code = missingCall
			case j == 0 || a && b:
				code = twoCopies
			case a || b:
				code = oneCopy
			}
			g.Packed[j*stride+i/4] |= byte(code) << (i % 4 * 2)
		}
	}
	return g
}

// counts decodes the chosen calls by the definition of the format.
func counts(g *data.Genotypes, choice Choice) linalg.Dense {
	x := filled(len(choice.Rows), len(choice.Variants), func(k, j int) float64 {
		i := choice.Rows[k]
		count := []float64{2, math.NaN(), 1, 0}[g.Packed[choice.Variants[j]*((g.Rows+3)/4)+i/4]>>(i%4*2)&3]
		if choice.Swapped != nil && choice.Swapped[j] {
			return 2 - count
		}
		return count
	})
	for j := range x.Cols {
		var fill float64
		seen := slices.DeleteFunc(x.Column(j), math.IsNaN)
		for _, v := range seen {
			fill += v
		}
		if fill /= float64(max(len(seen), 1)); choice.Fill != nil {
			fill = choice.Fill[j]
		}
		for i := range x.Rows {
			if math.IsNaN(x.At(i, j)) {
				x.Set(i, j, fill)
			}
		}
	}
	return x
}

func some(rng *rand.Rand, n int, share float64) []int {
	return slices.DeleteFunc(sequence(n), func(i int) bool { return i > 2 && rng.Float64() > share })
}

// An example is a Matrix and the numbers that it should hold.
type example struct {
	name string
	x    Matrix
	want linalg.Dense
}

func examples() []example {
	rng := rand.New(rand.NewPCG(1, 2))
	var all []example
	for _, size := range [][2]int{{3, 7}, {141, 530}, {1100, 40}} {
		rows, terms := size[0], size[1]
		add := func(name string, x Matrix, want linalg.Dense) example {
			all = append(all, example{fmt.Sprintf("%s %dx%d", name, rows, terms), x, want})
			return all[len(all)-1]
		}
		join := func(a, b example) {
			add(a.name+" beside", Beside(a.x, b.x), filled(rows, a.want.Cols+b.want.Cols, func(i, j int) float64 {
				if j < a.want.Cols {
					return a.want.At(i, j)
				}
				return b.want.At(i, j-a.want.Cols)
			}))
		}
		full, thin, half := awkward(rng, rows, terms, 1), awkward(rng, rows, terms, 0.02), awkward(rng, rows, 9, 0.5)
		add("dense", Dense(full), full)
		narrow := add("narrow", Dense(full.View(0, 0, rows, 6)), full.View(0, 0, rows, 6))
		scattered := add("sparse", compressed(thin), thin)
		add("half full", compressed(half), half)

		g := randomCalls(rng, rows, terms, 0.03)
		calls := add("genotypes", Genotypes(workers(2), g, Choice{}), counts(g, Choice{Rows: sequence(rows), Variants: sequence(terms)}))
		g = randomCalls(rng, rows+20, terms+5, 0.2)
		choice := Choice{Rows: rng.Perm(rows + 20)[:rows], Variants: rng.Perm(terms + 5)[:terms]}
		slices.Sort(choice.Rows)
		for range terms {
			choice.Swapped, choice.Fill = append(choice.Swapped, rng.IntN(2) == 0), append(choice.Fill, 2*rng.Float64())
		}
		add("chosen genotypes", Genotypes(workers(2), g, choice), counts(g, choice))
		join(narrow, calls)
		join(scattered, narrow)
	}
	return all
}

func transposed(m linalg.Dense) linalg.Dense {
	return filled(m.Cols, m.Rows, func(i, j int) float64 { return m.At(j, i) })
}

// checkProduct compares got with a·bᵀ, to within tolerance times the lengths of the two rows.
func checkProduct(t *testing.T, what string, got, a, b linalg.Dense, tolerance float64) {
	t.Helper()
	lengths := func(m linalg.Dense) []float64 {
		out := make([]float64, m.Rows)
		for i := range out {
			for _, v := range m.Row(i) {
				out[i] = math.Hypot(out[i], v)
			}
		}
		return out
	}
	left, right := lengths(a), lengths(b)
	for i := range a.Rows {
		for k := range b.Rows {
			var want float64
			for j, v := range a.Row(i) {
				want += v * b.At(k, j)
			}
			if !(math.Abs(got.At(i, k)-want) <= tolerance*left[i]*right[k]) {
				t.Fatalf("%s (%d, %d) = %g, want %g", what, i, k, got.At(i, k), want)
			}
		}
	}
}

func checkEqual(t *testing.T, what string, got, want linalg.Dense) {
	t.Helper()
	if got.Rows != want.Rows || got.Cols != want.Cols {
		t.Fatalf("%s is %d × %d, want %d × %d", what, got.Rows, got.Cols, want.Rows, want.Cols)
	}
	for i := range want.Rows {
		if !slices.Equal(got.Row(i), want.Row(i)) {
			t.Fatalf("%s: row %d = %v, want %v", what, i, got.Row(i), want.Row(i))
		}
	}
}

// dirty returns a view that is full of NaN and has gaps between its rows.
func dirty(rows, cols int) linalg.Dense {
	return filled(rows, cols+1, func(_, _ int) float64 { return math.NaN() }).View(0, 1, rows, cols)
}

func expanded(x Matrix) linalg.Dense {
	rows, terms := x.Dims()
	return x.Rows(0, rows, dirty(rows, terms))
}

func eachExample(t *testing.T, test func(*testing.T, *rand.Rand, example)) {
	for _, e := range examples() {
		t.Run(e.name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(3, 4)), e) })
	}
}

func TestRowsColumnsAndSubsets(t *testing.T) {
	eachExample(t, func(t *testing.T, rng *rand.Rand, e example) {
		rows, terms := e.x.Dims()
		checkEqual(t, "all rows", expanded(e.x), e.want)
		checkEqual(t, "rows", e.x.Rows(1, rows-2, dirty(rows-2, terms)), e.want.View(1, 0, rows-2, terms))
		chosen, columns := rng.Perm(terms)[:5], dirty(5, rows)
		e.x.Columns(chosen, columns)
		checkEqual(t, "columns", columns, pickRows(linalg.Dense{}, transposed(e.want), chosen))
		for _, share := range []float64{0.1, 0.97} {
			kept := some(rng, rows, share)
			checkEqual(t, "subset", expanded(e.x.Subset(workers(2), kept)), pickRows(linalg.Dense{}, e.want, kept))
		}
	})
}

func TestProducts(t *testing.T) {
	eachExample(t, func(t *testing.T, rng *rand.Rand, e example) {
		rows, terms := e.x.Dims()
		for _, vectors := range []int{1, 3, manyVectors + 1} {
			beta, fitted := normal(rng, vectors, terms), dirty(vectors, rows)
			e.x.Mul(workers(2), beta, fitted)
			checkProduct(t, "Mul", fitted, beta, e.want, 1e-14)
			residuals, products := normal(rng, vectors, rows), dirty(vectors, terms)
			e.x.MulT(workers(2), residuals, products)
			checkProduct(t, "MulT", products, residuals, transposed(e.want), 1e-14)
		}
	})
}

// someWeights returns weights of which the first and a few others are 0.
func someWeights(rng *rand.Rand, rows int) []float64 {
	w := make([]float64, rows)
	for _, i := range some(rng, rows, 0.9)[1:] {
		w[i] = rng.ExpFloat64()
	}
	return w
}

// exactSpread works in 300 bits.
func exactSpread(column, w []float64) (mean, squares float64) {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(300) }
	sum, total, square := number(0), number(0), number(0)
	for i, v := range column {
		sum.Add(sum, number(0).Mul(number(v), number(weightOf(w, i))))
		total.Add(total, number(weightOf(w, i)))
	}
	sum.Quo(sum, total)
	for i, v := range column {
		d := number(0).Sub(number(v), sum)
		square.Add(square, d.Mul(d, d).Mul(d, number(weightOf(w, i))))
	}
	mean, _ = sum.Float64()
	squares, _ = square.Float64()
	return mean, squares
}

func TestSpread(t *testing.T) {
	eachExample(t, func(t *testing.T, rng *rand.Rand, e example) {
		for _, w := range [][]float64{nil, someWeights(rng, e.want.Rows)} {
			mean, squares := e.x.Spread(workers(2), w)
			for j := 0; j < len(mean); j += 1 + j/8 {
				wantMean, want := exactSpread(e.want.Column(j), w)
				if !(math.Abs(mean[j]-wantMean) <= 1e-14*(math.Abs(wantMean)+math.Sqrt(want)) && math.Abs(squares[j]-want) <= 1e-11*want) {
					t.Errorf("term %d: mean %g and squares %g, want %g and %g", j, mean[j], squares[j], wantMean, want)
				}
			}
		}
	})
}

func TestGram(t *testing.T) {
	eachExample(t, func(t *testing.T, _ *rand.Rand, e example) {
		if e.want.Rows > 1000 {
			e.x, e.want = e.x.Subset(workers(2), sequence(300)), e.want.View(0, 0, 300, e.want.Cols)
		}
		mean, factor := e.x.Spread(workers(2), nil)
		ones := make([]float64, len(factor))
		for j, squares := range factor {
			if squares > 0 {
				factor[j], ones[j] = 1/math.Sqrt(squares), 1
			}
		}
		for _, scaling := range [][2][]float64{{mean, factor}, {mean, ones}, {make([]float64, len(mean)), ones}} {
			centre, factor := scaling[0], scaling[1]
			z := filled(e.want.Rows, e.want.Cols, func(i, j int) float64 { return (e.want.At(i, j) - centre[j]) * factor[j] })
			gram := e.x.Gram(workers(1), centre, factor)
			checkProduct(t, "Gram", gram, z, z, 1e-12)
			checkEqual(t, "Gram on three workers", e.x.Gram(workers(3), centre, factor), gram)
		}
	})
}

func TestCross(t *testing.T) {
	eachExample(t, func(t *testing.T, rng *rand.Rand, e example) {
		for _, w := range [][]float64{nil, someWeights(rng, e.want.Rows)} {
			mean, _ := e.x.Spread(workers(2), w)
			z := filled(e.want.Cols, e.want.Rows, func(j, i int) float64 { return (e.want.At(i, j) - mean[j]) * math.Sqrt(weightOf(w, i)) })
			checkProduct(t, "Cross", e.x.Cross(workers(2), mean, w), z, z, 1e-12)
		}
	})
}

func TestNormalMul(t *testing.T) {
	eachExample(t, func(t *testing.T, rng *rand.Rand, e example) {
		rows, terms := e.x.Dims()
		v, w, fitted, out := normal(rng, 1, terms), someWeights(rng, rows), dirty(1, rows), dirty(1, terms)
		sum := NormalMul(workers(2), e.x, w, v.Row(0), 0.5, fitted.Row(0), out.Row(0))
		weighted := filled(1, rows, func(_, i int) float64 { return fitted.At(0, i) * w[i] })
		checkProduct(t, "out", out, weighted, transposed(e.want), 1e-14)
		checkProduct(t, "sum", linalg.Of(1, 1, []float64{sum}), fitted, linalg.Of(1, rows, w), 1e-14)
		checkProduct(t, "fitted", filled(1, rows, func(_, i int) float64 { return fitted.At(0, i) + 0.5 }), v, e.want, 1e-14)
	})
}
