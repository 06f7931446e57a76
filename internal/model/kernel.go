package model

import (
	"math"
	"slices"
	"sync"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A kernelized predictor combines a kernel's columns.
type kernelized struct {
	*kernel.Machine
	columns             *kernel.Columns
	intercepts, lambdas []float64
	hasIntercept        bool
	posterior           *Posterior // over an approximation's features
	rows                sync.Pool  // of *[]float64: a scaled row, then its columns

	lock      sync.Mutex
	processes map[float64]*process // of an exact kernel, by λ
}

func (m *Model) newKernelized() *kernelized {
	k := &kernelized{
		Machine: m.Kernel, columns: m.Kernel.Columns(), hasIntercept: m.Encoding.Intercept, posterior: m.Posterior,
		intercepts: make([]float64, len(m.Summary.Fits)), processes: map[float64]*process{},
	}
	for i, fit := range m.Summary.Fits {
		copy(k.intercepts[i:i+1], fit.Estimates)
		k.lambdas = append(k.lambdas, fit.Lambda)
	}
	k.rows.New = func() any { return new(make([]float64, k.Points.Cols+k.Points.Rows)) }
	return k
}

// eachRun calls do with runs of the scaled rows of x, few enough that their columns can be held.
func (k *kernelized) eachRun(x design.Matrix, out linalg.Dense, do func(z, out linalg.Dense)) {
	rows, terms := x.Dims()
	step := max((1<<22)/(k.Points.Rows+terms+1), 16)
	var z linalg.Dense
	for first := 0; first < rows; first += step {
		z = z.Resized(min(step, rows-first), terms)
		k.Apply(x.Rows(first, z.Rows, z), z)
		do(z, out.View(0, first, out.Rows, z.Rows))
	}
}

func (k *kernelized) linear(t team.Team, x design.Matrix, out linalg.Dense) {
	k.eachRun(x, out, func(z, out linalg.Dense) { k.columns.Combine(t, z, k.Coefficients, out) })
	addIntercepts(k.intercepts, out)
}

func (k *kernelized) row(terms, out []float64) {
	scratch := k.rows.Get().(*[]float64)
	defer k.rows.Put(scratch)
	z, columns := linalg.RowVector((*scratch)[:len(terms)]), (*scratch)[len(terms):]
	k.Apply(linalg.RowVector(terms), z)
	k.columns.Fill(z, 0, linalg.RowVector(columns))
	for i, intercept := range k.intercepts {
		out[i] = simd.Dot(columns, k.Coefficients.Row(i)) + intercept
	}
}

func (k *kernelized) uncertain() bool { return k.posterior != nil || k.Weights != nil }

func (k *kernelized) work(bool) int { return k.Points.Rows }

func (k *kernelized) variances(t team.Team, x design.Matrix, out linalg.Dense) {
	k.eachRun(x, out, func(z, out linalg.Dense) {
		if k.Weights == nil {
			k.approximateVariances(t, z, out)
			return
		}
		for fit, lambda := range k.lambdas {
			k.process(t, lambda).variances(t, k, z, out.Row(fit))
		}
	})
}

// approximateVariances gives the variance of the fit on the features. For
// landmarks it adds the prior variance that they leave out, so that errors grow away from them as the exact ones do.
func (k *kernelized) approximateVariances(t team.Team, z, out linalg.Dense) {
	features := k.columns.Matrix(t, z)
	if k.Phases == nil {
		linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, k.Whitening, features)
	}
	k.posterior.variances(t, design.Dense(features), out)
	for i := 0; i < z.Rows && k.Phases == nil; i++ {
		left := max(k.Function.Self(z.Row(i))-simd.SumSquares(features.Row(i)), 0)
		for fit, lambda := range k.lambdas {
			if lambda > 0 {
				out.Row(fit)[i] += left / lambda
			}
		}
	}
}

// A process is the Gaussian process of an exact kernel: noise σ²/w and signal σ²/λ.
// It is rebuilt when first needed, since saving it would take a number for every pair of rows.
type process struct {
	lambda float64
	lower  linalg.Dense // Cholesky's factor of K + λ/w; empty if there is none
	ones   []float64    // lower⁻¹·1
}

func (k *kernelized) process(t team.Team, lambda float64) *process {
	k.lock.Lock()
	defer k.lock.Unlock()
	if p := k.processes[lambda]; p != nil {
		return p
	}
	p := &process{lambda: lambda, lower: k.columns.Matrix(t, k.Points), ones: slices.Repeat([]float64{1}, len(k.Weights))}
	for i, w := range k.Weights {
		p.lower.Set(i, i, p.lower.At(i, i)+lambda/w)
	}
	if linalg.Cholesky(t, p.lower) != nil {
		return &process{}
	}
	linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, p.lower, linalg.RowVector(p.ones))
	if t.Err() == nil {
		k.processes[lambda] = p
	}
	return p
}

// variances follows Rasmussen and Williams, Gaussian Processes for Machine
// Learning, equations 2.26 and, for the intercept, 2.42.
func (p *process) variances(t team.Team, k *kernelized, z linalg.Dense, out []float64) {
	if p.lower.Rows == 0 {
		fill(out, math.NaN())
		return
	}
	solved := k.columns.Matrix(t, z)
	linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, p.lower, solved)
	for i := range out {
		variance := k.Function.Self(z.Row(i)) - simd.SumSquares(solved.Row(i))
		if k.hasIntercept {
			short := 1 - simd.Dot(solved.Row(i), p.ones)
			variance += short * short / simd.SumSquares(p.ones)
		}
		out[i] = variance / p.lambda
	}
}
