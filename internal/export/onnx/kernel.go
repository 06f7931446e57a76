package onnx

import (
	"fmt"
	"math"

	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/spec"
)

// kernelColumns returns what a kernel model's coefficients multiply, from the scaled rows z.
func (g *graph) kernelColumns(k *kernel.Machine, z value) (value, error) {
	f := k.Function.Plain()
	products := func() value { return g.apply("MatMul", z, g.transposed(k.Points)) }
	affine := func() value {
		return g.apply("Add", g.apply("Mul", products(), g.number(f.Gamma)), g.number(f.Coef0))
	}
	switch {
	case k.Phases != nil:
		waves := g.cos(g.apply("Add", products(), g.vector(k.Phases)))
		return g.apply("Mul", waves, g.number(math.Sqrt(2/float64(len(k.Phases))))), nil
	case f.Kind == spec.Poly:
		return g.apply("Pow", affine(), g.number(f.Degree)), nil
	case f.Kind == spec.Sigmoid: // tanh x = 1 − 2/(1 + exp 2x), since runtimes' Tanh may be a rough one
		rise := g.apply("Add", g.apply("Exp", g.apply("Mul", affine(), g.number(2))), g.number(1))
		return g.apply("Sub", g.number(1), g.apply("Div", g.number(2), rise)), nil
	case f.Kind == spec.RBF, f.Kind == spec.Laplacian:
		return g.apply("Exp", g.apply("Mul", g.distances(z, k.Points, f.Kind == spec.RBF), g.number(-f.Gamma))), nil
	}
	c, closed := kernel.MaternPolynomial(f.Nu)
	if !closed {
		return "", unsupported(fmt.Sprintf("the matern kernel with ν = %v, which needs a Bessel function (0.5, 1.5, 2.5 and inf do not)", f.Nu))
	}
	s := g.apply("Mul", g.apply("Sqrt", g.distances(z, k.Points, true)), g.number(math.Sqrt(2*f.Nu)/f.LengthScale))
	polynomial := g.apply("Add", g.number(1), g.apply("Mul", s, g.apply("Add", g.number(c[0]), g.apply("Mul", s, g.number(c[1])))))
	return g.apply("Mul", polynomial, g.apply("Exp", g.apply("Neg", s))), nil
}

func (g *graph) transposed(m linalg.Dense) value { return g.apply("Transpose", g.matrix(m)) }

// distances returns the sum of the squared or absolute gaps between each row of z and each point.
// It takes one term at a time, which loses no digits and needs no more memory than the result.
func (g *graph) distances(z value, points linalg.Dense, squared bool) value {
	total := g.vector(make([]float64, points.Rows))
	for j := range points.Cols {
		gap := g.apply("Sub", g.columns(z, g.indices(int64(j))), g.vector(points.Column(j)))
		if squared {
			gap = g.apply("Mul", gap, gap)
		} else {
			gap = g.apply("Abs", gap)
		}
		total = g.apply("Add", total, gap)
	}
	return total
}
