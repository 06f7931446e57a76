package kernel

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/spec"
)

// DrawWaves draws count frequencies from a stationary kernel's spectrum, with
// uniform phases, so that the products of Waves have the kernel as their mean.
// See Rahimi and Recht, "Random features for large-scale kernel machines" (2007).
func (f Function) DrawWaves(terms, count int, random *rand.Rand) (frequencies linalg.Dense, phases []float64) {
	f = f.Plain()
	frequencies, phases = linalg.New(count, terms), make([]float64, count)
	for m := range phases {
		// A sine beside each cosine makes k(x, x) exact, and lowers the variance elsewhere.
		if m%2 == 1 {
			copy(frequencies.Row(m), frequencies.Row(m-1))
			phases[m] = phases[m-1] + math.Pi/2
			continue
		}
		phases[m] = 2 * math.Pi * random.Float64()
		size := math.Sqrt(2 * f.Gamma)
		if f.Kind == spec.Matern { // Student's t with 2ν degrees of freedom
			size = 1 / math.Sqrt(max(distuv.Gamma{Alpha: f.Nu, Beta: f.Nu, Src: random}.Rand(), 1e-30)) / f.LengthScale
		}
		for j := range terms {
			if f.Kind == spec.Laplacian { // Cauchy's distribution
				frequencies.Set(m, j, f.Gamma*math.Tan(math.Pi*(random.Float64()-0.5)))
			} else {
				frequencies.Set(m, j, size*random.NormFloat64())
			}
		}
	}
	return frequencies, phases
}
