package lars

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Odd seeds have small whole numbers, so that terms repeat and tie.
func drawProblem(seed uint64) (Problem, linalg.Dense) {
	rng := rand.New(rand.NewPCG(seed, 3))
	rows, terms := 5+rng.IntN(25), 1+rng.IntN(40)
	z := linalg.New(terms+1, rows)
	for i := range z.Data {
		if z.Data[i] = rng.NormFloat64() + math.Sin(float64(i%rows)); seed%2 == 1 {
			z.Data[i] = float64(rng.IntN(2))
		}
	}
	products := linalg.Product(team.Team{}, z, linalg.AsIs, z, linalg.Transposed)
	xx := products.View(0, 0, terms, terms)
	p := Problem{Column: xx.Row, XY: products.Row(terms)[:terms], Factors: slices.Repeat([]float64{1}, terms)}
	p.Scales, p.Factors[0] = slices.Clone(p.Factors), float64(seed%3)
	for j := range terms {
		p.Limits = append(p.Limits, math.Sqrt(xx.At(j, j)*products.At(terms, terms)))
	}
	return p, xx
}

func TestPathIsOptimalAtAndBetweenItsKnots(t *testing.T) {
	for seed := range uint64(300) {
		problem, xx := drawProblem(seed)
		path := New(team.Team{}, problem)
		knots, err := path.Knots()
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		lambdas := append(slices.Clone(knots), 2*knots[0])
		for i := range knots[1:] {
			lambdas = append(lambdas, (knots[i]+knots[i+1])/2)
		}
	check:
		for _, lambda := range lambdas {
			slopes, err := path.At(lambda)
			if err != nil {
				t.Fatal(err)
			}
			for j, slope := range slopes {
				gradient, penalty := problem.XY[j]-simd.Dot(xx.Row(j), slopes), lambda*problem.Factors[j]
				if math.Abs(gradient) > penalty+1e-8 || math.Abs(slope) > 1e-10 && math.Abs(gradient-math.Copysign(penalty, slope)) > 1e-8 {
					t.Errorf("seed %d, λ %v: term %d is %v with the gradient %v", seed, lambda, j, slope, gradient)
					break check
				}
			}
		}
	}
}
