package spectrum

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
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
	tridiagonal *linalg.Tridiagonal
	vectors     linalg.Dense // apart from F; empty unless they were asked for
}

// Decompose uses up the Gram. Without vectors it is quicker, but cannot give
// Vectors or leave rows out, and needs K + λI positive definite.
func (g *Gram) Decompose(t team.Team, vectors bool) (*Dual, error) {
	fixed, k, y := g.parts()
	d := &Dual{Spectrum: Spectrum{Rows: int64(g.k.Rows), Fixed: fixed, Rest: make([]float64, y.Rows)}, gram: g}
	for i := range g.k.Rows {
		d.Top = max(d.Top, math.Abs(g.k.At(i, i)))
	}
	var err error
	if vectors {
		if d.Values, d.vectors, err = linalg.SymEigen(t, k); err == nil {
			d.Coordinates = linalg.Product(t, y, linalg.AsIs, d.vectors, linalg.Transposed)
		}
	} else {
		reduce := linalg.Tridiagonalize
		if k.Rows >= linalg.StagedOrder && y.Rows <= k.Rows/100 {
			reduce = linalg.TridiagonalizeInStages
		}
		d.tridiagonal = reduce(t, k)
		d.Values, d.Coordinates, err = d.tridiagonal.Project(t, y)
	}
	if err != nil {
		return nil, err
	}
	for _, e := range d.Values {
		d.Top = max(d.Top, math.Abs(e))
	}
	for j, e := range d.Values {
		if math.Abs(e) <= resolution*d.Top {
			d.Values[j] = 0
		}
	}
	return d, t.Err()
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
	for i, fit := range fits {
		copy(rows.Row(i), y.Row(fit.Target))
		if err := d.tridiagonal.SolveShifted(t, fit.Lambda, rows.View(i, 0, 1, rows.Cols)); err != nil {
			return Coefficients{}, err
		}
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
