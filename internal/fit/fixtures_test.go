package fit

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/ridge/ridge/internal/data"
	_ "github.com/ridge/ridge/internal/data/csv"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

var diabetes = data.File("../../examples/diabetes.csv")

// A sample is a table by columns: terms x1, x2, …, the target y and the weights w.
type sample struct {
	x    [][]float64
	y, w []float64
}

// drawSample returns correlated terms with means away from zero, and a noisy linear target.
func drawSample(seed uint64, rows, terms int) sample {
	random := rand.New(rand.NewPCG(seed, 7))
	s := sample{x: make([][]float64, terms), y: make([]float64, rows), w: make([]float64, rows)}
	common := make([]float64, rows)
	for i := range rows {
		common[i], s.y[i], s.w[i] = random.NormFloat64(), 3+random.NormFloat64(), 0.2+2*random.Float64()
	}
	for j := range s.x {
		mean, slope := 2*random.NormFloat64(), random.NormFloat64()
		for i := range rows {
			s.x[j] = append(s.x[j], mean+common[i]+random.NormFloat64())
			s.y[i] += slope * s.x[j][i]
		}
	}
	return s
}

func (s sample) source(more ...data.Vector) data.Source {
	columns := append([]data.Vector{data.Numbers("y", s.y), data.Numbers("w", s.w)}, more...)
	for j, x := range s.x {
		columns = append(columns, data.Numbers(fmt.Sprint("x", j+1), x))
	}
	return data.Columns(columns...)
}

// rows returns the sample of the given rows, which may repeat.
func (s sample) rows(picked ...int) sample {
	pick := func(column []float64) (values []float64) {
		for _, i := range picked {
			values = append(values, column[i])
		}
		return values
	}
	sub := sample{y: pick(s.y), w: pick(s.w)}
	for _, x := range s.x {
		sub.x = append(sub.x, pick(x))
	}
	return sub
}

func (s sample) rowsWhere(keep func(i int) bool) sample {
	var picked []int
	for i := range s.y {
		if keep(i) {
			picked = append(picked, i)
		}
	}
	return s.rows(picked...)
}

// miss returns row i's residual under estimates that begin with the intercept.
func (s sample) miss(i int, estimates []float64) float64 {
	miss := s.y[i] - estimates[0]
	for j, x := range s.x {
		miss -= estimates[1+j] * x[i]
	}
	return miss
}

// exact solves weighted ridge regression with an intercept in 600-bit arithmetic.
// Each term's penalty is λ·scale²; scales begins with the intercept's, which is not used.
func (s sample) exact(lambda float64, scales []float64) []float64 {
	number := func(v float64) *big.Float { return new(big.Float).SetPrec(600).SetFloat64(v) }
	product := func(a, b *big.Float) *big.Float { return number(0).Mul(a, b) }
	size := 1 + len(s.x)
	system := make([][]*big.Float, size)
	for a := range system {
		for range size + 1 {
			system[a] = append(system[a], number(0))
		}
		if a > 0 {
			system[a][a] = product(number(lambda), product(number(scales[a]), number(scales[a])))
		}
	}
	for i, y := range s.y {
		row := []*big.Float{number(1)}
		for _, x := range s.x {
			row = append(row, number(x[i]))
		}
		row = append(row, number(y))
		for a := range size {
			weighted := product(number(s.w[i]), row[a])
			for b, value := range row {
				system[a][b].Add(system[a][b], product(weighted, value))
			}
		}
	}
	estimates := make([]float64, size)
	for a, pivot := range system {
		for b, other := range system {
			if ratio := number(0).Quo(other[a], pivot[a]); b != a {
				for c := a; c <= size; c++ {
					other[c].Sub(other[c], product(ratio, pivot[c]))
				}
			}
		}
	}
	for a, row := range system {
		estimates[a], _ = number(0).Quo(row[size], row[a]).Float64()
	}
	return estimates
}

func mustFit(t *testing.T, source data.Source, s spec.Spec) *model.Model {
	t.Helper()
	m, err := Model(t.Context(), source, s)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func firstFit(t *testing.T, source data.Source, s spec.Spec) result.Fit {
	t.Helper()
	return mustFit(t, source, s).Summary.Fits[0]
}

// weighted returns a spec that fits a sample, changed as given.
func weighted(s spec.Spec) spec.Spec {
	if s.Weights = "w"; s.Formula == "" {
		s.Formula = "y"
	}
	return s
}

func near(t *testing.T, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*math.Abs(want[i])) {
			t.Errorf("%s[%d] = %v, want %v", what, i, got[i], want[i])
			return
		}
	}
}

func list(values ...float64) []float64 { return values }
