package spectrum

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A Gram is a ridge problem stated by the rows' inner products K:
//
//	minimise ‖y − Fγ − Kα‖² + λ·αᵀKα
//
// The columns of F are unpenalised. Weights are the caller's: it multiplies y,
// F and both sides of K by √w.
type Gram struct {
	reflections
	k, y linalg.Dense // in the reflected coordinates
}

// NewGram takes over k, which has both triangles, and y (targets × rows).
// The rows of fixed are the columns of F.
func NewGram(t team.Team, k, fixed, y linalg.Dense) (*Gram, error) {
	r, err := newReflections(fixed)
	if err != nil {
		return nil, err
	}
	r.applyBoth(t, k)
	r.apply(t, y)
	return &Gram{reflections: r, k: k, y: y}, t.Err()
}

// parts returns the number of columns of F, and K and y apart from them.
func (g *Gram) parts() (fixed int, k, y linalg.Dense) {
	fixed = g.lower.Rows
	order := g.k.Rows - fixed
	return fixed, g.k.View(fixed, fixed, order, order), g.y.View(0, fixed, g.y.Rows, order)
}

// Top estimates the largest eigenvalue of K apart from F, by a few steps of the power method.
func (g *Gram) Top(t team.Team) (top float64) {
	_, k, _ := g.parts()
	v, image := make([]float64, k.Rows), make([]float64, k.Rows)
	for i := range v {
		v[i] = math.Sin(float64(i*i + 1))
	}
	for range 5 {
		linalg.MulVec(t, k, linalg.AsIs, v, image)
		size := simd.MaxAbs(image)
		if size == 0 {
			break
		}
		simd.Scale(1/size, image)
		top = size * math.Sqrt(simd.SumSquares(image)/simd.SumSquares(v))
		v, image = image, v
	}
	return top
}

// Coefficients holds the solutions of some fits, one in each row.
type Coefficients struct {
	Alpha linalg.Dense // fits × rows
	Gamma linalg.Dense // fits × columns of F
}

// complete returns the coefficients of fits whose α is given apart from F.
func (g *Gram) complete(t team.Team, fits []Pick, reduced linalg.Dense) Coefficients {
	fixed, k, _ := g.parts()
	c := Coefficients{Alpha: linalg.New(len(fits), g.k.Rows), Gamma: linalg.New(len(fits), fixed)}
	c.Alpha.View(0, fixed, len(fits), k.Rows).CopyFrom(reduced)
	g.undo(t, c.Alpha)
	for i, fit := range fits {
		copy(c.Gamma.Row(i), g.y.Row(fit.Target))
	}
	linalg.Mul(t, -1, reduced, linalg.AsIs, g.k.View(fixed, 0, k.Rows, fixed), linalg.AsIs, 1, c.Gamma)
	linalg.SolveTriangular(t, linalg.Right, linalg.AsIs, g.lower, c.Gamma)
	return c
}

// A Factored is every target's fit at one λ.
type Factored struct {
	Coefficients
	RSS       []float64
	Condition float64 // an estimate, for K + λI
	lambda    float64
	factor    linalg.Dense
}

// Factor solves at one λ by Cholesky's method. It uses up the Gram.
// The error is a *linalg.PivotError where K + λI is not positive definite.
func (g *Gram) Factor(t team.Team, lambda float64) (*Factored, error) {
	_, k, y := g.parts()
	for i := range k.Rows {
		k.Set(i, i, k.At(i, i)+lambda)
	}
	norm := linalg.SymmetricNorm1(k)
	if err := linalg.Cholesky(t, k); err != nil {
		return nil, err
	}
	alpha, fits := y.Clone(), make([]Pick, y.Rows)
	linalg.CholeskySolve(t, k, alpha)
	f := &Factored{Condition: linalg.CholeskyCondition(k, norm), lambda: lambda, factor: k}
	for target := range fits {
		fits[target].Target = target
		residual := lambda * math.Sqrt(simd.SumSquares(alpha.Row(target)))
		f.RSS = append(f.RSS, residual*residual)
	}
	f.Coefficients = g.complete(t, fits, alpha)
	return f, t.Err()
}

// Residual returns n − m = λ·tr (K + λI)⁻¹. It takes as long as Factor did, and can be called once.
func (f *Factored) Residual(t team.Team) float64 {
	linalg.InvertTriangular(t, f.factor)
	var trace float64
	for i := range f.factor.Rows {
		trace += simd.SumSquares(f.factor.Row(i)[:i+1])
	}
	return f.lambda * trace
}

// A Dual is a decomposed Gram.
type Dual struct {
	Spectrum
	gram        *Gram
	tridiagonal *linalg.Tridiagonal // or else
	vectors     linalg.Dense        // apart from F
}

// A Use is what a Dual must be able to do. Each takes longer than the one before.
type Use uint8

// The uses.
const (
	ForSolving    Use = iota // where K + λI is positive definite
	ForLeavingOut            // LeaveOneOut too, which suits a few targets
	ForVectors               // everything
)

// UseFor returns the use that a rule for λ makes of a Dual, or ForVectors if those are needed anyway.
func UseFor(rule spec.Rule, vectors bool) Use {
	switch {
	case vectors:
		return ForVectors
	case rule == spec.LOO:
		return ForLeavingOut
	default:
		return ForSolving
	}
}

// Decompose uses up the Gram.
func (g *Gram) Decompose(t team.Team, use Use) (*Dual, error) {
	fixed, k, y := g.parts()
	d := &Dual{Spectrum: Spectrum{Rows: int64(g.k.Rows), Fixed: fixed, Rest: make([]float64, y.Rows)}, gram: g}
	for i := range g.k.Rows {
		d.Top = max(d.Top, math.Abs(g.k.At(i, i)))
	}
	if use == ForSolving && k.Rows >= linalg.StagedOrder && y.Rows <= k.Rows/100 {
		d.tridiagonal = linalg.TridiagonalizeInStages(t, k)
	} else {
		d.tridiagonal = linalg.Tridiagonalize(t, k)
	}
	if use == ForVectors {
		return d, d.findVectors(t)
	}
	var err error
	d.Values, d.Coordinates, err = d.tridiagonal.Project(t, y)
	d.settleValues()
	return d, err
}

// findVectors puts eigenvectors in place of the tridiagonal form.
func (d *Dual) findVectors(t team.Team) (err error) {
	if d.Values, d.vectors, err = d.tridiagonal.Eigen(t); err != nil {
		return err
	}
	_, _, y := d.gram.parts()
	d.tridiagonal, d.Coordinates = nil, linalg.Product(t, y, linalg.AsIs, d.vectors, linalg.Transposed)
	d.settleValues()
	return t.Err()
}

// settleValues finds Top, and clears the values that are only its rounding.
func (d *Dual) settleValues() {
	d.Top = max(d.Top, simd.MaxAbs(d.Values))
	for j, e := range d.Values {
		if math.Abs(e) <= resolution*d.Top {
			d.Values[j] = 0
		}
	}
}

// gain returns 1/(e + λ), or 0 where both are 0: the fit of least norm.
func gain(e, lambda float64) float64 {
	if e+lambda == 0 {
		return 0
	}
	return 1 / (e + lambda)
}

// Solve returns the coefficients of some fits.
func (d *Dual) Solve(t team.Team, fits []Pick) (Coefficients, error) {
	_, _, y := d.gram.parts()
	rows := linalg.New(len(fits), y.Cols)
	if d.tridiagonal == nil {
		for i, fit := range fits {
			for j, z := range d.Coordinates.Row(fit.Target) {
				rows.Set(i, j, z*gain(d.Values[j], fit.Lambda))
			}
		}
		return d.gram.complete(t, fits, linalg.Product(t, rows, linalg.AsIs, d.vectors, linalg.AsIs)), t.Err()
	}
	lambdas := make([]float64, len(fits))
	for i, fit := range fits {
		copy(rows.Row(i), y.Row(fit.Target))
		lambdas[i] = fit.Lambda
	}
	if err := d.tridiagonal.SolveShifted(t, lambdas, rows); err != nil {
		return Coefficients{}, err
	}
	return d.gram.complete(t, fits, rows), t.Err()
}

// Vectors returns, in a new matrix, the direction among the rows that goes with each value.
// The directions are orthonormal, and orthogonal to F.
func (d *Dual) Vectors(t team.Team) linalg.Dense {
	vectors := linalg.New(d.vectors.Rows, d.gram.k.Rows)
	vectors.View(0, d.Fixed, d.vectors.Rows, d.vectors.Cols).CopyFrom(d.vectors)
	d.gram.undo(t, vectors)
	return vectors
}

// Rowwise returns the problem in the form that leaves rows out.
func (d *Dual) Rowwise(t team.Team) *Rowwise {
	return &Rowwise{Spectrum: &d.Spectrum, Vectors: d.Vectors(t)}
}
