package iterative

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/team"
)

// hilbert returns the Hilbert matrix plus λI, and the right side whose solution is all ones.
func hilbert(n int, lambda float64) (System, []float64) {
	s := System{Penalty: slices.Repeat([]float64{lambda}, n), Apply: func(v, out []float64) {
		clear(out)
		for i := range out {
			for j, x := range v {
				out[i] += x / float64(i+j+1)
			}
		}
	}}
	b := make([]float64, n)
	s.Apply(slices.Repeat([]float64{1}, n), b)
	for i := range b {
		b[i] += lambda
		s.Diagonal = append(s.Diagonal, 1/float64(2*i+1))
	}
	return s, b
}

func TestSolveReachesEightDigitsOrSaysSo(t *testing.T) {
	for n := 1; n <= 30; n++ {
		for _, lambda := range []float64{0, 1e-13, 1e-10, 1e-5, 1} {
			s, b := hilbert(n, lambda)
			x := make([]float64, n)
			err := s.Solve(team.Team{}, b, x)
			var stall *StallError
			if easy := n <= 5 || lambda >= 1e-5; !easy && errors.As(err, &stall) {
				continue
			}
			if worst := max(slices.Max(x)-1, 1-slices.Min(x)); err != nil || !(worst <= 1e-8*math.Sqrt(float64(n))) {
				t.Errorf("n = %d, λ = %g: off by %g with error %v", n, lambda, worst, err)
			}
		}
	}
}

func TestSolveOfZeroIsZero(t *testing.T) {
	s, _ := hilbert(3, 0)
	x := make([]float64, 3)
	if err := s.Solve(team.Team{}, make([]float64, 3), x); err != nil || !slices.Equal(x, []float64{0, 0, 0}) {
		t.Errorf("got %v, %v", x, err)
	}
}

func TestReduceShrinksTheResidual(t *testing.T) {
	s, b := hilbert(20, 1e-3)
	x, c := make([]float64, 20), newRecurrence(s)
	c.restart(b, x)
	before := c.rho
	if err := s.Reduce(team.Team{}, b, x, 1e-3); err != nil {
		t.Fatal(err)
	}
	if c.restart(b, x); c.rho > 1e-6*before {
		t.Errorf("the squared residual went from %g to %g", before, c.rho)
	}
}
