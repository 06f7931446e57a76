package descent

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A trial is a random problem, with its terms spelled out.
type trial struct {
	Rows
	dense   linalg.Dense
	penalty Penalty
	alpha   float64
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// drawTerms returns terms that are correlated, sometimes very closely, and among them a repeated one and a constant.
func drawTerms(rng *rand.Rand, rows, terms int) design.Matrix {
	if rng.IntN(4) == 0 {
		g := &data.Genotypes{Rows: rows, Variants: terms, Packed: make([]byte, terms*((rows+3)/4))}
		for i := range g.Packed {
			g.Packed[i] = byte(rng.Uint32())
		}
		return design.Genotypes(team.Team{}, g, design.Choice{})
	}
	x, novelty, density := linalg.New(rows, terms), pick(rng, 1, 0.3, 0.01), pick(rng, 1, 1, 0.2)
	units := make([]float64, terms)
	for j := range units {
		units[j] = math.Pow(10, pick(rng, 0.0, 0, -2, 2))
	}
	sparse := &data.Sparse{Rows: rows, Columns: terms, Starts: []int64{0}}
	for i := range rows {
		walk := rng.NormFloat64()
		for j := range terms {
			if walk = walk*math.Sqrt(1-novelty*novelty) + novelty*rng.NormFloat64(); rng.Float64() < density {
				x.Set(i, j, (walk+1)*units[j])
			}
			switch j {
			case 5:
				x.Set(i, j, x.At(i, 2))
			case 7:
				x.Set(i, j, 0)
			}
			if x.At(i, j) != 0 {
				sparse.Indices, sparse.Values = append(sparse.Indices, int32(j)), append(sparse.Values, x.At(i, j))
			}
		}
		sparse.Starts = append(sparse.Starts, int64(len(sparse.Values)))
	}
	if density < 1 {
		return design.Sparse(sparse)
	}
	return design.Dense(x)
}

func drawTrial(seed uint64) trial {
	rng := rand.New(rand.NewPCG(seed, 1))
	rows, terms := pick(rng, 6, 25, 70), pick(rng, 1, 10, 40, 250)
	tr := trial{Rows: Rows{X: drawTerms(rng, rows, terms), Intercept: rng.IntN(4) > 0}, alpha: pick(rng, 0, 0.05, 0.5, 1, 1)}
	tr.dense = tr.X.Rows(0, rows, linalg.New(rows, terms))
	weighted := rng.IntN(2) == 0
	for i := range rows {
		tr.Y, tr.W = append(tr.Y, 5+rng.NormFloat64()+tr.dense.At(i, 0)-tr.dense.At(i, terms/2)), append(tr.W, 1)
		if weighted && i > 3 {
			tr.W[i] = pick(rng, 0, 0.1, 1, 7)
		}
	}
	_, squares := tr.X.Spread(team.Team{}, tr.W)
	standardize, varied, bounded := rng.IntN(3) > 0, rng.IntN(2) == 0, tr.alpha == 0 || rng.IntN(3) == 0
	for j, square := range squares {
		p, scale := &tr.penalty, math.Sqrt(square/simd.Sum(tr.W))
		if p.Factors, p.Scales = append(p.Factors, 1), append(p.Scales, scale); !standardize && scale > 0 {
			p.Scales[j] = 1
		}
		if varied && j < 8 {
			p.Factors[j] = pick(rng, 0, 0.3, 1, 4)
		}
		if inf := math.Inf(1); bounded {
			box := pick(rng, [2]float64{0, inf}, [2]float64{0, inf}, [2]float64{-inf, inf}, [2]float64{-inf, 0}, [2]float64{-0.1, 0.2}, [2]float64{0.01, 1})
			p.Lower, p.Upper = append(p.Lower, box[0]), append(p.Upper, box[1])
		}
	}
	return tr
}

// centred returns √w times the centred terms and target.
func (tr trial) centred() (z linalg.Dense, y []float64) {
	z, y = tr.dense.Clone(), slices.Clone(tr.Y)
	means, mean := make([]float64, z.Cols), 0.0
	if tr.Intercept {
		means, _ = tr.X.Spread(team.Team{}, tr.W)
		mean = simd.Dot(tr.W, y) / simd.Sum(tr.W)
	}
	for i, w := range tr.W {
		simd.Sub(z.Row(i), z.Row(i), means)
		simd.Scale(math.Sqrt(w), z.Row(i))
		y[i] = (y[i] - mean) * math.Sqrt(w)
	}
	return z, y
}

// plain hides all but the methods of Loss.
type plain struct{ Loss }

func (tr trial) solvers() map[string]*Solver {
	var solo team.Team
	z, y := tr.centred()
	xx := linalg.Product(solo, z, linalg.Transposed, z, linalg.AsIs)
	xy := linalg.Product(solo, linalg.RowVector(y), linalg.AsIs, z, linalg.AsIs).Data
	return map[string]*Solver{
		"rows":     OnRows(solo, tr.Rows, tr.penalty).Solver,
		"products": OnProducts(solo, xx, xy, simd.SumSquares(y), tr.penalty),
		"loss":     OnLoss(solo, plain{&products{xx, xy, slices.Clone(xy)}}, len(xy), math.Sqrt(simd.SumSquares(y)), tr.penalty),
	}
}

// check tests the optimality conditions: the objective falls in no direction that the bounds allow.
func (tr trial) check(slopes []float64, at Strength, tolerance float64) error {
	z, residuals := tr.centred()
	size := math.Sqrt(simd.SumSquares(residuals))
	for i := range residuals {
		residuals[i] -= simd.Dot(z.Row(i), slopes)
	}
	for j, beta := range slopes {
		size += math.Abs(beta) * math.Sqrt(simd.SumSquares(z.Column(j)))
	}
	for j, beta := range slopes {
		column, t := z.Column(j), tr.penalty.term(j)
		t.penalise(at)
		gradient, slack := simd.Dot(column, residuals)-t.l2*beta, tolerance*size*math.Sqrt(simd.SumSquares(column))
		rise, fall := gradient-t.l1, -gradient-t.l1
		if beta < 0 {
			rise += 2 * t.l1
		} else if beta > 0 {
			fall += 2 * t.l1
		}
		if !(t.lower <= beta && beta <= t.upper) || beta < t.upper && rise > slack || beta > t.lower && fall > slack {
			return fmt.Errorf("term %d at %g in [%g, %g] gains %g by rising and %g by falling; slack %g", j, beta, t.lower, t.upper, rise, fall, slack)
		}
	}
	return nil
}

func (tr trial) strength(lambda float64) Strength {
	return Strength{Squared: lambda * (1 - tr.alpha), Absolute: lambda * tr.alpha}
}

func TestSolutionsAreOptimal(t *testing.T) {
	for seed := range uint64(60) {
		tr := drawTrial(seed)
		for name, solver := range tr.solvers() {
			for _, lambda := range []float64{30, 1, 0.01, 5, 0} {
				at := tr.strength(lambda)
				err := solver.Solve(at, Exact)
				if err == nil {
					err = tr.check(solver.Slopes(), at, 1e-11)
				}
				if err != nil {
					rows, terms := tr.X.Dims()
					t.Errorf("seed %d, %s, %d × %d, α %g, λ %g: %v", seed, name, rows, terms, tr.alpha, lambda, err)
					break
				}
			}
		}
	}
}

func TestFollowChecksEveryStepOfEveryPath(t *testing.T) {
	for seed := range uint64(40) {
		whole := drawTrial(seed)
		var paths []Path
		trials, found := make([]trial, 3), make([][][]float64, 3)
		for fold := range trials {
			tr := whole
			tr.W = slices.Clone(tr.W)
			tr.W[len(tr.W)-1-fold] = 0
			path := Path{Solver: OnRows(team.Team{}, tr.Rows, tr.penalty).Solver, Tolerance: Rough}
			for lambda := 100.0; lambda > 0.1; lambda *= 0.8 {
				path.Strengths = append(path.Strengths, tr.strength(lambda))
			}
			trials[fold], found[fold] = tr, make([][]float64, len(path.Strengths))
			path.Visit = func(step int) { found[fold][step] = path.Solver.Slopes() }
			paths = append(paths, path)
		}
		if err := Follow(team.New(t.Context(), 2, nil), paths); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for fold, tr := range trials {
			for step := 0; step < len(found[fold]); step += 3 {
				if err := tr.check(found[fold][step], paths[fold].Strengths[step], 2*Rough); err != nil {
					t.Fatalf("seed %d, fold %d, step %d: %v", seed, fold, step, err)
				}
			}
		}
	}
}

func TestEntryIsWhereTheFirstTermMoves(t *testing.T) {
	for seed := range uint64(60) {
		tr := drawTrial(seed)
		for name, solver := range tr.solvers() {
			entry, err := solver.Entry()
			if err != nil {
				t.Fatal(err)
			}
			slopes := solver.Slopes()
			if entry < 1e-6 {
				continue // the unpenalised terms fit the rows exactly
			}
			if err := tr.check(slopes, Strength{Absolute: entry}, 1e-11); err != nil {
				t.Errorf("seed %d, %s: a term moves at the entry: %v", seed, name, err)
			}
			if tr.check(slopes, Strength{Absolute: 0.99 * entry}, 1e-13) == nil {
				t.Errorf("seed %d, %s: no term moves below the entry", seed, name)
			}
		}
	}
}

// The reference is gonum's singular value decomposition of the free terms, each divided by the root of its penalty.
func TestDFIsTheTraceOverFreeTerms(t *testing.T) {
	for seed := range uint64(80) {
		tr := drawTrial(seed)
		if slices.Contains(tr.penalty.Factors, 0) {
			continue
		}
		at := tr.strength(0.5)
		for name, solver := range tr.solvers() {
			if err := solver.Solve(at, Exact); err != nil {
				t.Fatal(err)
			}
			z, _ := tr.centred()
			free := mat.NewDense(z.Rows, z.Cols, nil)
			for j, beta := range solver.Slopes() {
				if term := tr.penalty.term(j); beta != 0 && term.lower < beta && beta < term.upper {
					column := z.Column(j)
					simd.Scale(1/term.scale/math.Sqrt(term.factor), column)
					free.SetCol(j, column)
				}
			}
			var svd mat.SVD
			svd.Factorize(free, mat.SVDNone)
			var want float64
			for _, d := range svd.Values(nil) {
				if d > 1e-9 {
					want += d * d / (d*d + at.Squared)
				}
			}
			if got := solver.DF(); !(math.Abs(got-want) <= 1e-7*want) {
				t.Errorf("seed %d, %s: df = %v, want %v", seed, name, got, want)
			}
		}
	}
}

func TestAssumeStartsFromTheGradientAtAPoint(t *testing.T) {
	xx, penalty := linalg.Of(2, 2, []float64{2, 1, 1, 3}), Penalty{Factors: []float64{1, 1}, Scales: []float64{1, 1}}
	start := []float64{4, -1} // where the gradient of the loss with xy = (5, 6) is (−2, 5)
	solver := OnProducts(team.Team{}, xx, []float64{-2, 5}, 100, penalty)
	solver.Assume(start)
	if err := solver.Solve(Strength{Absolute: 1}, Exact); err != nil {
		t.Fatal(err)
	}
	if got := solver.Slopes(); math.Abs(got[0]-1.4) > 1e-14 || math.Abs(got[1]-1.2) > 1e-14 {
		t.Errorf("slopes = %v, want the solution of xx·β = (4, 5), [1.4 1.2]", got)
	}
}

func TestALossWithoutAMinimumIsAnError(t *testing.T) {
	solver := OnProducts(team.Team{}, linalg.Of(2, 2, []float64{1, 2, 2, 1}), []float64{1, 0}, 1, Penalty{Factors: []float64{0, 0}, Scales: []float64{1, 1}})
	var stall *StallError
	if err := solver.Solve(Strength{}, Exact); !errors.As(err, &stall) {
		t.Errorf("got %v with slopes %v, want a StallError", err, solver.Slopes())
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	tr := drawTrial(1)
	if err := OnRows(team.New(ctx, 1, nil), tr.Rows, tr.penalty).Solve(tr.strength(1), Exact); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}
