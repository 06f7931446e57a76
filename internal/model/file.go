package model

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/archive"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// kind is what the model file calls itself. The version rises when an older
// reader would predict wrongly from a newer file.
var kind = archive.Kind{Format: "ridge model", Version: 1}

// The names of the arrays, which are frozen.
const (
	scalesArray      = "scales"
	curvesArray      = "curves"
	calibrationArray = "calibration"
	centreArray      = "posterior_centre"
	baseArray        = "posterior_base"
	basisArray       = "posterior_basis"
	weightsArray     = "posterior_weights"
	diagonalArray    = "posterior_diagonal"
)

// termArrays lists the arrays with a row for each fit and a column for each term.
var termArrays = []struct {
	name     string
	required bool
	of       func(*result.Fit) *[]float64
}{
	{"estimates", true, func(fit *result.Fit) *[]float64 { return &fit.Estimates }},
	{"std_errors", false, func(fit *result.Fit) *[]float64 { return &fit.StdErrors }},
	{"posterior_sds", false, func(fit *result.Fit) *[]float64 { return &fit.PosteriorSDs }},
}

// pointValues is the number of columns of the curves: λ, df, score and its standard error.
const pointValues = 4

// Write writes the model file. The same model always gives the same bytes.
func (m *Model) Write(out io.Writer) error {
	w, fits := new(archive.Contents), m.Summary.Fits
	saved := m.manifest(addInputs(w, *m.Encoding))
	w.Vector(scalesArray, m.Summary.Scales)
	for _, array := range termArrays {
		if array.required || slices.ContainsFunc(fits, func(fit result.Fit) bool { return *array.of(&fit) != nil }) {
			w.Matrix(array.name, len(fits), len(m.Summary.Terms), func(k int) []float64 {
				if row := *array.of(&fits[k]); row != nil {
					return row
				}
				return slices.Repeat([]float64{math.NaN()}, len(m.Summary.Terms))
			})
		}
	}
	points := make([]float64, 0, pointValues*len(fits)*len(fits[0].Curve))
	for _, fit := range fits {
		for _, p := range fit.Curve {
			points = append(points, p.Lambda, p.DF, p.Score, p.SE)
		}
	}
	w.Dense(curvesArray, linalg.Of(len(points)/pointValues, pointValues, points))
	if len(m.Calibration) > 0 {
		w.Vector(calibrationArray, m.Calibration)
	}
	if m.Kernel != nil {
		addKernel(w, m.Kernel)
		saved.Kernel = &m.Kernel.Function
	}
	if m.Posterior != nil {
		m.Posterior.addTo(w, len(fits))
	}
	return w.Write(out, kind, saved)
}

func (p *Posterior) addTo(w *archive.Contents, fits int) {
	w.Vector(centreArray, p.Centre)
	w.Vector(baseArray, p.Base)
	w.Matrix(basisArray, p.Basis.Rows, len(p.Centre), p.Basis.Row)
	w.Matrix(weightsArray, fits, p.Basis.Rows, p.Weights.Row)
	if p.Diagonal.Rows > 0 {
		w.Dense(diagonalArray, p.Diagonal)
	}
}

// Read reads a model file of the given size. Its errors leave the caller to name the file.
func Read(file io.ReaderAt, size int64) (*Model, error) {
	var saved manifest
	r, err := archive.Open(file, size, kind, &saved)
	if err != nil {
		return nil, err
	}
	m := saved.model()
	readInputs(r, m.Encoding)
	if r.Fail(m.checkManifest()); r.Err() != nil {
		return nil, r.Err()
	}
	columns := m.Encoding.Right.Width()
	if saved.Kernel != nil {
		m.Kernel = readKernel(r, *saved.Kernel, len(saved.Fits), columns)
		columns = m.Kernel.Points.Rows
	}
	m.readSummary(r, saved.Fits)
	if r.Has(calibrationArray) {
		m.Calibration = r.Vector(calibrationArray, archive.Any)
	}
	if !family.ValidCalibration(m.Summary.Family, m.Calibration, len(saved.Fits)) {
		r.Fail(errors.New("its calibration does not suit its family"))
	}
	if r.Has(centreArray) {
		m.Posterior = readPosterior(r, len(saved.Fits), columns)
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return m, nil
}

// checkManifest refuses what would make prediction go wrong.
func (m *Model) checkManifest() error {
	if err := m.Encoding.Validate(); err != nil {
		return err
	}
	if err := data.CheckSparse(0, int64(m.Indexing.Columns), 0); err != nil {
		return err
	}
	fits, classes := len(m.Summary.Fits), len(m.Encoding.Classes)
	var suits bool
	switch m.Summary.Family {
	case spec.Gaussian, spec.Poisson:
		suits = classes == 0 && fits > 0 && fits == m.Encoding.Left.Width()
	case spec.Binomial:
		suits = classes == 2 && fits == 1
	case spec.Multinomial, spec.Classifier:
		suits = classes >= 2 && fits == classes || classes == 2 && fits == 1
	default:
		return fmt.Errorf("its family %.40q is unknown", m.Summary.Family)
	}
	if !suits {
		return fmt.Errorf("its %d fits do not suit its targets", fits)
	}
	return nil
}

func (m *Model) readSummary(r *archive.Reader, saved []savedFit) {
	s, terms := &m.Summary, m.Encoding.Right.Width()
	if m.Kernel != nil {
		terms = 0
	}
	if m.Encoding.Intercept {
		terms++
	}
	s.Scales = r.Vector(scalesArray, terms)
	for _, array := range termArrays {
		if array.required || r.Has(array.name) {
			values := r.Matrix(array.name, len(s.Fits), terms)
			for k := range values.Rows {
				*array.of(&s.Fits[k]) = slices.Clip(values.Row(k))
			}
		}
	}
	values := r.Matrix(curvesArray, archive.Any, pointValues)
	if r.Err() != nil {
		return
	}
	s.Terms = m.terms() // only now is their number known to be in proportion to the file
	points := make([]result.Point, values.Rows)
	for i := range points {
		p := values.Row(i)
		points[i] = result.Point{Lambda: p[0], DF: p[1], Score: p[2], SE: p[3]}
	}
	for k, fit := range saved {
		if fit.CurvePoints < 0 || fit.CurvePoints > len(points) {
			r.Fail(errors.New("its curves are too short"))
			return
		}
		s.Fits[k].Curve, points = points[:fit.CurvePoints:fit.CurvePoints], points[fit.CurvePoints:]
	}
}

func readPosterior(r *archive.Reader, fits, terms int) *Posterior {
	p := &Posterior{Centre: r.Vector(centreArray, terms), Base: r.Vector(baseArray, fits), Basis: r.Matrix(basisArray, archive.Any, terms)}
	p.Weights = r.Matrix(weightsArray, fits, p.Basis.Rows)
	if r.Has(diagonalArray) {
		p.Diagonal = r.Matrix(diagonalArray, fits, terms)
	}
	return p
}
