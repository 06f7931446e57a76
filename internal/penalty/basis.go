package penalty

import (
	"math"
	"slices"
	"sync"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Basis is a change of coordinates, estimates = θ·T, in which the squared
// penalty is a plain sum of squares: the first Free coordinates are
// unpenalised and the others have the penalty λ‖θ‖². Constant terms have no coordinate.
type Basis struct {
	Free, Size int
	// Terms and Factors give a T that only picks and scales: coordinate i is
	// the estimate of term Terms[i] divided by Factors[i].
	Terms   []int
	Factors []float64
	// mix, for a penalty matrix, gives each coordinate's direction among those picked.
	mix   linalg.Dense
	count int // of all terms
}

// Basis returns the coordinates that go with the given Scales.
func (p *Penalty) Basis(t team.Team, scales []float64) (*Basis, error) {
	b := &Basis{count: len(scales)}
	pick := func(wanted func(factor float64) bool) {
		for j, scale := range scales {
			if factor := p.Factors[j]; scale != 0 && wanted(factor) {
				if factor == 0 {
					factor = 1
				}
				b.Terms, b.Factors = append(b.Terms, j), append(b.Factors, 1/(scale*math.Sqrt(factor)))
			}
		}
	}
	pick(func(factor float64) bool { return factor == 0 })
	b.Free = len(b.Terms)
	pick(func(factor float64) bool { return factor != 0 })
	b.Size = len(b.Terms)
	if p.Matrix.Rows == 0 || b.Size == 0 {
		return b, nil
	}
	var err error
	b.mix, b.Free, err = p.mixes.of(t, p.Matrix, b.Terms)
	return b, err
}

// Mixed reports whether a coordinate can involve several terms.
func (b *Basis) Mixed() bool { return b.mix.Rows > 0 }

// Pull returns a·Tᵀ: it restates rows of terms, or products with the terms, in the coordinates.
func (b *Basis) Pull(t team.Team, a linalg.Dense) linalg.Dense {
	picked := linalg.New(a.Rows, b.Size)
	for i := range a.Rows {
		from, to := a.Row(i), picked.Row(i)
		for k, j := range b.Terms {
			to[k] = from[j] * b.Factors[k]
		}
	}
	if !b.Mixed() {
		return picked
	}
	return linalg.Product(t, picked, linalg.AsIs, b.mix, linalg.Transposed)
}

// PullBoth returns T·a·Tᵀ for a symmetric a with both triangles.
func (b *Basis) PullBoth(t team.Team, a linalg.Dense) linalg.Dense {
	if b.Mixed() {
		return b.Pull(t, b.Pull(t, a).Transposed(t))
	}
	both := linalg.New(b.Size, b.Size)
	for i, row := range b.Terms {
		from, to := a.Row(row), both.Row(i)
		for k, j := range b.Terms {
			to[k] = from[j] * b.Factors[k] * b.Factors[i]
		}
	}
	return both
}

// Push returns θ·T: it turns each row of coordinates into estimates in the data's units.
func (b *Basis) Push(t team.Team, theta linalg.Dense) linalg.Dense {
	if b.Mixed() {
		theta = linalg.Product(t, theta, linalg.AsIs, b.mix, linalg.AsIs)
	}
	estimates := linalg.New(theta.Rows, b.count)
	for i := range theta.Rows {
		from, to := theta.Row(i), estimates.Row(i)
		for k, j := range b.Terms {
			to[j] = from[k] * b.Factors[k]
		}
	}
	return estimates
}

// Gradient returns half the gradient of the squared penalty at λ = 1, with
// respect to estimates in the data's units.
func (p *Penalty) Gradient(scales, estimates []float64) []float64 {
	gradient := make([]float64, len(scales))
	simd.MulElem(gradient, estimates, scales)
	if p.Matrix.Rows == 0 {
		simd.MulElem(gradient, gradient, p.Factors)
	} else {
		image := make([]float64, p.Matrix.Rows)
		linalg.MulVec(team.Team{}, p.Matrix, linalg.AsIs, gradient, image)
		linalg.MulVec(team.Team{}, p.Matrix, linalg.Transposed, image, gradient)
	}
	simd.MulElem(gradient, gradient, scales)
	return gradient
}

// A mixCache keeps the last decomposition of Γ, since folds mostly ask for the same.
type mixCache struct {
	lock  sync.Mutex
	terms []int
	mix   linalg.Dense
	free  int
}

// of returns Γ's right singular vectors over some terms: those of its null
// space first, then the others, each divided by its singular value.
func (c *mixCache) of(t team.Team, gamma linalg.Dense, terms []int) (mix linalg.Dense, free int, err error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if slices.Equal(c.terms, terms) {
		return c.mix, c.free, nil
	}
	size := len(terms)
	padded := linalg.New(max(gamma.Rows, size), size)
	for i := range gamma.Rows {
		for k, j := range terms {
			padded.Set(i, k, gamma.At(i, j))
		}
	}
	values, _, vectors, err := linalg.SVD(t, padded)
	if err != nil {
		return mix, 0, err
	}
	mix = linalg.New(size, size)
	for i := range size {
		value := values[size-1-i]
		copy(mix.Row(i), vectors.Row(size-1-i))
		if value <= 1e-13*values[0] {
			free++
		} else {
			simd.Scale(1/value, mix.Row(i))
		}
	}
	c.terms, c.mix, c.free = terms, mix, free
	return mix, free, nil
}
