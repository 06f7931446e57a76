// Package kernel evaluates kernels, and the features that approximate them.
package kernel

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

// A Function is a kernel with its parameters, defined as in scikit-learn:
//
//	linear     xᵀy
//	poly       (γ·xᵀy + coef0)^degree
//	sigmoid    tanh(γ·xᵀy + coef0)
//	rbf        exp(−γ‖x − y‖²)
//	laplacian  exp(−γ‖x − y‖₁)
//	matern     2^(1−ν)/Γ(ν)·sᵛKᵥ(s), where s = √(2ν)·‖x − y‖/length scale
type Function struct {
	Kind        spec.KernelKind `json:"kind"`
	Gamma       float64         `json:"gamma,omitempty"`
	Degree      float64         `json:"degree,omitempty"`
	Coef0       float64         `json:"coef0,omitempty"`
	Nu          float64         `json:"nu,omitempty"`
	LengthScale float64         `json:"length_scale,omitempty"`
}

// Plain returns the same kernel in its simplest form: Matérn's with ν = ∞ is the RBF kernel.
func (f Function) Plain() Function {
	if f.Kind == spec.Matern && f.Nu > 1e16 {
		return Function{Kind: spec.RBF, Gamma: 0.5 / (f.LengthScale * f.LengthScale)}
	}
	return f
}

// Validate checks a function that was read from a file.
func (f Function) Validate() error {
	s := spec.Spec{Kernel: spec.Kernel{Kind: f.Kind}}
	switch f.Kind {
	case "":
		return errors.New("its kernel has no kind")
	case spec.Poly:
		s.Kernel.Degree = []float64{f.Degree}
	case spec.Matern:
		s.Kernel.Nu, s.Kernel.LengthScale = []float64{f.Nu}, []float64{f.LengthScale}
	}
	if s.Check() != nil {
		return errors.New("its kernel is unknown or has a parameter out of range")
	}
	return nil
}

// Stationary reports whether the kernel depends only on x − y.
func (f Function) Stationary() bool {
	return slices.Contains([]spec.KernelKind{spec.RBF, spec.Laplacian, spec.Matern}, f.Kind)
}

// Definite reports whether the kernel's matrices are always positive semidefinite.
func (f Function) Definite() bool {
	return f.Kind != spec.Sigmoid && (f.Kind != spec.Poly || f.Coef0 >= 0)
}

// Self returns k(z, z).
func (f Function) Self(z []float64) float64 {
	if f.Stationary() {
		return 1
	}
	value := []float64{simd.SumSquares(z)}
	f.ofProducts(value, make([]float64, 1))
	return value[0]
}

// ofProducts turns inner products into the kernel's values. spare is as long as values.
func (f Function) ofProducts(values, spare []float64) {
	if f.Kind == spec.Linear {
		return
	}
	for i, product := range values {
		values[i] = f.Gamma*product + f.Coef0
	}
	if f.Kind == spec.Poly {
		copy(spare, values)
		for range int(f.Degree) - 1 {
			simd.MulElem(values, values, spare)
		}
		return
	}
	for i, x := range values {
		spare[i] = -2 * math.Abs(x)
	}
	simd.Exp(spare, spare)
	for i, x := range values {
		if math.Abs(x) < 1e-2 { // where 1 − exp would cancel
			values[i] = math.Tanh(x)
		} else {
			values[i] = math.Copysign((1-spare[i])/(1+spare[i]), x)
		}
	}
}
