package model

import (
	"errors"

	"github.com/ridge/ridge/internal/archive"
	"github.com/ridge/ridge/internal/kernel"
)

// The names of a kernel model's arrays, which are frozen.
const (
	kernelCentreArray = "kernel_centre"
	factorsArray      = "kernel_factors"
	pointsArray       = "kernel_points"
	phasesArray       = "kernel_phases"
	coefficientsArray = "kernel_coefficients"
	rowWeightsArray   = "kernel_weights"
	whiteningArray    = "kernel_whitening"
)

func addKernel(w *archive.Contents, k *kernel.Machine) {
	w.Vector(kernelCentreArray, k.Centre)
	w.Vector(factorsArray, k.Factors)
	w.Dense(pointsArray, k.Points)
	w.Dense(coefficientsArray, k.Coefficients)
	if k.Phases != nil {
		w.Vector(phasesArray, k.Phases)
	}
	if k.Weights != nil {
		w.Vector(rowWeightsArray, k.Weights)
	}
	if k.Whitening.Rows > 0 {
		w.Dense(whiteningArray, k.Whitening)
	}
}

func readKernel(r *archive.Reader, f kernel.Function, fits, terms int) *kernel.Machine {
	r.Fail(f.Validate())
	k := &kernel.Machine{Function: f, Coefficients: r.Matrix(coefficientsArray, fits, archive.Any)}
	points := k.Coefficients.Cols
	k.Centre, k.Factors, k.Points = r.Vector(kernelCentreArray, terms), r.Vector(factorsArray, terms), r.Matrix(pointsArray, points, terms)
	if r.Has(phasesArray) {
		k.Phases = r.Vector(phasesArray, points)
	}
	if r.Has(rowWeightsArray) {
		k.Weights = r.Vector(rowWeightsArray, points)
	}
	if r.Has(whiteningArray) {
		k.Whitening = r.Matrix(whiteningArray, points, points)
	} else if r.Has(centreArray) && k.Phases == nil && points > 0 {
		r.Fail(errors.New("its landmarks have a posterior but no whitening"))
	}
	return k
}
