package iterative

import (
	"slices"

	"github.com/ridge/ridge/internal/simd"
)

// Past mostSharedSteps, solving for each λ with a better preconditioner is quicker.
const mostSharedSteps = 1000

// A shifted is one run of conjugate gradients that serves every λ above its own.
//
// With the penalty as the preconditioner, the systems differ by multiples of the
// identity, so they have one Krylov space and their residuals are parallel. See
// Frommer and Maass, Fast CG-based methods for Tikhonov–Phillips regularization (1999).
// Only an image of each direction is kept, such as its predictions for held-out rows.
type shifted struct {
	*recurrence
	regression *regression
	lambda     float64
	image      func(v []float64) []float64 // a linear function of the v that was multiplied last
	origin     []float64                   // the image of the fit by the unpenalised terms alone
	images     [][]float64
	mostSteps  int
	firstRho   float64
	objective  float64 // at the origin
}

// newShifted returns nil where the iterations cannot be shared. The images may take the given bytes.
func newShifted(g *regression, lambda float64, image func(v []float64) []float64, bytes int64) *shifted {
	free := newElimination(g, bytes)
	if free == nil {
		return nil
	}
	s, terms := &shifted{regression: g, lambda: lambda, image: image}, len(g.right)
	whole, right := make([]float64, terms), make([]float64, terms)
	free.fit(g.right, whole)
	g.multiply(whole, right)
	simd.Sub(right, g.right, right)
	s.origin, s.objective = image(whole), g.weight-simd.Dot(whole, g.right)
	s.mostSteps = int(min(mostSharedSteps, bytes/int64(8*len(s.origin)+1)))

	system := g.system(lambda)
	clear(system.Diagonal)
	system.Apply = func(v, out []float64) {
		free.complete(v, whole)
		g.multiply(whole, out)
		s.images = append(s.images, image(whole))
	}
	s.recurrence = newRecurrence(system)
	s.restart(right, make([]float64, terms))
	s.firstRho = s.rho
	return s
}

// at returns the image of the solution at λ. It takes steps until the error, in the norm
// of that system, is within the precision of both what the fit explains and what it leaves.
// It returns nil if the shared iterations cannot get there.
func (s *shifted) at(lambda, precision float64) []float64 {
	if s == nil || lambda < s.lambda {
		return nil
	}
	shift := lambda/s.lambda - 1
	// The residual at λ is zeta times the run's own. Its pivots exceed the run's by excess.
	zeta, excess, rho, energy := 1.0, shift, s.firstRho, 0.0
	var zetas, alphas, betas []float64
	size := func() float64 { return min(energy, max(s.objective-energy, 1e-10*energy)) }
	for k := 0; zeta*zeta*rho/(1+shift) > precision*precision*size(); k++ {
		if !s.reach(k) {
			return nil
		}
		ratio := 1 / (1 + s.alphas[k]*excess)
		zetas, alphas, betas = append(zetas, zeta), append(alphas, s.alphas[k]*ratio), append(betas, s.betas[k]*ratio*ratio)
		energy += alphas[k] * zeta * zeta * rho
		zeta, excess, rho = zeta*ratio, shift+s.betas[k]*excess*ratio, rho*s.betas[k]
	}
	// The solution is Σ zetaₖ·reachₖ·rₖ, and rₖ is direction k less betaₖ₋₁ times the one before.
	solution := slices.Clone(s.origin)
	var reach, later float64
	for k := len(zetas) - 1; k >= 0; k-- {
		reach = alphas[k] + betas[k]*reach
		simd.Axpy(zetas[k]*reach-s.betas[k]*later, s.images[k], solution)
		later = zetas[k] * reach
	}
	return solution
}

// reach reports whether step k has been taken, or can be now.
func (s *shifted) reach(k int) bool {
	if k < len(s.alphas) || k < s.mostSteps && s.advance(s.regression.team, nil) == nil {
		return true
	}
	s.mostSteps = k
	return false
}
