package spectrum

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Root is a least-squares problem as weighted rows, or as any rotation of
// them such as the R of a QR factorisation. Unlike Products it has not squared
// the condition number.
type Root struct {
	Rows   int64 // of the data
	Centre Centre
	Basis  *penalty.Basis
	// X holds the terms, in the data's units, and Y the targets. With an
	// intercept, Ones holds its column, and the others may be shifted by any multiple of it.
	X, Y linalg.Dense
	Ones []float64
}

// Decompose finds the spectrum by a singular value decomposition, which gives
// even the smallest values to most of their digits. Where the rows are fewer
// than the terms, all terms must be penalised by factors.
func (r *Root) Decompose(t team.Team) (*Primal, *Rowwise, error) {
	free, ones := r.Basis.Free, r.Centre.fixed()
	fixed, count := ones+free, r.Basis.Size-free
	columns := linalg.New(ones+r.Basis.Size, r.X.Rows)
	copy(columns.Data, r.Ones)
	linalg.Transpose(t, r.Basis.Pull(t, r.X), columns.View(ones, 0, r.Basis.Size, r.X.Rows))
	mirrors, err := newReflections(columns.View(0, 0, fixed, r.X.Rows))
	if err != nil {
		return nil, nil, err
	}
	penalised, y, order := columns.View(fixed, 0, count, r.X.Rows), r.Y.Transposed(t), r.X.Rows-fixed
	mirrors.apply(t, penalised)
	mirrors.apply(t, y)
	values, left, right, err := svd(t, penalised.View(0, fixed, count, order))
	if err != nil {
		return nil, nil, err
	}
	p := &Primal{Spectrum: Spectrum{Rows: r.Rows, Fixed: fixed, Values: make([]float64, len(values))}, Centre: r.Centre}
	p.Basis = r.Basis.Push(t, orthogonalise(t, mirrors.lower.View(ones, ones, free, free), penalised.View(0, ones, count, free), right))
	noise := r.noise()
	for j, value := range values {
		if value > absDot(p.Directions().Row(j), noise) && j < int(r.Rows)-fixed {
			p.Values[j] = value * value
		}
	}
	p.project(t, y.View(0, ones, y.Rows, free), y.View(0, fixed, y.Rows, order), left)
	if order > count {
		return p, nil, t.Err()
	}
	p.prior = make([]float64, r.X.Cols)
	for k, j := range r.Basis.Terms {
		p.prior[j] = r.Basis.Factors[k] * r.Basis.Factors[k]
	}
	vectors := linalg.New(order, r.X.Rows)
	vectors.View(0, fixed, order, order).CopyFrom(left)
	mirrors.undo(t, vectors)
	return p, &Rowwise{Spectrum: &p.Spectrum, Vectors: vectors}, t.Err()
}

// svd decomposes the matrix whose columns are the rows of a. The vectors are the rows of left and right.
func svd(t team.Team, a linalg.Dense) (values []float64, left, right linalg.Dense, err error) {
	switch {
	case a.Rows == 0 || a.Cols == 0:
		return nil, linalg.New(0, a.Cols), linalg.New(0, a.Rows), nil
	case a.Cols >= a.Rows:
		return linalg.SVD(t, a.Transposed(t))
	default:
		values, right, left, err = linalg.SVD(t, a)
		return values, left, right, err
	}
}

// noise returns, for each term, the length of the error that its column may
// carry: the factorisation's, and the rounding of the data itself. A
// combination of terms that is shorter than their noise is an exact dependence.
func (r *Root) noise() []float64 {
	noise := make([]float64, r.X.Cols)
	for i := range r.X.Rows {
		for j, x := range r.X.Row(i) {
			noise[j] += x * x
		}
	}
	for j, mean := range r.Centre.Terms {
		noise[j] = 1e-14 * math.Sqrt(noise[j])
		if r.Centre.Variance > 0 {
			noise[j] += 0x1p-52 * math.Abs(mean) / math.Sqrt(r.Centre.Variance)
		}
	}
	return noise
}

func absDot(x, y []float64) float64 {
	var sum float64
	for i, value := range x {
		sum += math.Abs(value) * y[i]
	}
	return sum
}

// project sets the coordinates, loads and Rest from the targets' parts along
// the unpenalised columns and apart from them. It changes apart.
func (p *Primal) project(t team.Team, along, apart, left linalg.Dense) {
	p.Coordinates = linalg.Product(t, apart, linalg.AsIs, left, linalg.Transposed)
	p.loads, p.Rest = linalg.New(apart.Rows, p.Basis.Rows), make([]float64, apart.Rows)
	complete := left.Rows == left.Cols
	for target := range p.Rest {
		loads, z := p.loads.Row(target), p.Coordinates.Row(target)
		copy(loads, along.Row(target))
		for j, e := range p.Values {
			loads[along.Cols+j] = z[j] * math.Sqrt(e)
			if e == 0 && !complete {
				z[j] = 0 // its left vector is arbitrary, so this part of the target stays in Rest
			}
		}
	}
	if complete || p.Interpolates() {
		return
	}
	linalg.Mul(t, -1, p.Coordinates, linalg.AsIs, left, linalg.AsIs, 1, apart)
	for target := range p.Rest {
		p.Rest[target] = simd.SumSquares(apart.Row(target))
	}
}
