package formula

import "math"

// Polynomials are orthonormal over the training rows, as R's poly() makes them.
// With u = (x − Centre)/Scale, p₋₁ = 0 and p₀ = 1/Norms[0], column j is
//
//	pⱼ₊₁ = ((u − Alpha[j])·pⱼ − Norms[j]·pⱼ₋₁) / Norms[j+1].
type Polynomials struct {
	Centre float64   `json:"centre"`
	Scale  float64   `json:"scale"`
	Alpha  []float64 `json:"alpha"`
	Norms  []float64 `json:"norms"`
}

func (p *Polynomials) evaluate(x float64, out []float64) {
	u := (x - p.Centre) / p.Scale
	previous, current := 0.0, 1/p.Norms[0]
	for j, alpha := range p.Alpha {
		previous, current = current, ((u-alpha)*current-p.Norms[j]*previous)/p.Norms[j+1]
		out[j] = current
	}
}

// A recurrence learns Polynomials in one pass and constant memory. It keeps the
// leading part of the values' Jacobi matrix, and takes in each value by plane
// rotations (Gragg and Harrod, Numerische Mathematik 44, 1984).
type recurrence struct {
	centre, scale float64
	alpha, beta   []float64 // the diagonal; the count, then the squares of the off-diagonal
}

func newRecurrence(degree int) *recurrence {
	return &recurrence{alpha: make([]float64, degree+1), beta: make([]float64, degree+1)}
}

func (r *recurrence) add(x float64) {
	if r.beta[0] == 0 {
		r.centre = x
	}
	u := x - r.centre
	if u != 0 {
		if r.scale == 0 {
			_, exponent := math.Frexp(u)
			r.scale = math.Ldexp(0.5, exponent)
		}
		u /= r.scale
	}
	bulge, cos2, sin2, shift := 1.0, 1.0, 0.0, 0.0
	for k, beta := range r.beta {
		norm, lastSin2, lastShift := beta+bulge, sin2, shift
		r.beta[k] = cos2 * norm
		cos2, sin2 = 1, 0
		if norm > 0 {
			cos2, sin2 = beta/norm, bulge/norm
		}
		shift = sin2*(r.alpha[k]-u) - cos2*shift
		r.alpha[k] -= shift - lastShift
		bulge = lastSin2 * beta
		if sin2 > 0 {
			bulge = shift * shift / sin2
		}
	}
}

// polynomials needs more distinct values than the degree.
func (r *recurrence) polynomials() *Polynomials {
	p := &Polynomials{Centre: r.centre, Scale: r.scale, Alpha: r.alpha[:len(r.alpha)-1]}
	for _, beta := range r.beta {
		p.Norms = append(p.Norms, math.Sqrt(beta))
	}
	return p
}
