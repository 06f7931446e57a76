package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridge/ridge/internal/archive"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// A manifest is the JSON in a model file. Its names are frozen: docs/model-file.md describes them.
type manifest struct {
	archive.Header
	Source      string            `json:"source"`
	Reading     Reading           `json:"reading,omitzero"`
	Indexing    data.Indexing     `json:"indexing,omitzero"`
	Spec        spec.Spec         `json:"spec"`
	Formula     string            `json:"formula"`
	Family      spec.Family       `json:"family"`
	Rows        int64             `json:"rows"`
	RowsDropped int64             `json:"rows_dropped"`
	Solver      string            `json:"solver"`
	Warnings    []string          `json:"warnings,omitempty"`
	Fits        []savedFit        `json:"fits"`
	Encoding    *formula.Encoding `json:"encoding"`
	Kernel      *kernel.Function  `json:"kernel,omitempty"`
}

// A savedFit is a result.Fit without its arrays.
type savedFit struct {
	Target      string               `json:"target"`
	Class       string               `json:"class,omitempty"`
	Lambda      number               `json:"lambda"`
	Select      string               `json:"select"`
	L1Ratio     number               `json:"l1_ratio"`
	Bands       []savedSetting       `json:"bands,omitempty"`
	Settings    []savedSetting       `json:"settings,omitempty"`
	DF          number               `json:"df"`
	RSS         number               `json:"rss"`
	R2          number               `json:"r2"`
	Sigma       number               `json:"sigma"`
	Deviance    number               `json:"deviance"`
	Criteria    map[spec.Rule]number `json:"criteria,omitempty"`
	CurvePoints int                  `json:"curve_points"`
}

type savedSetting struct {
	Name  string `json:"name"`
	Value number `json:"value"`
}

// A number is null in JSON if it is NaN, and "+Inf" or "-Inf" if it is infinite.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(n), 'g', -1, 64)
	if math.IsNaN(float64(n)) {
		text = "null"
	} else if math.IsInf(float64(n), 0) {
		text = strconv.Quote(text)
	}
	return []byte(text), nil
}

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := math.NaN(), error(nil)
	if string(text) != "null" {
		value, err = strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	}
	*n = number(value)
	return err
}

func (m *Model) manifest(encoding *formula.Encoding) *manifest {
	s := &m.Summary
	saved := &manifest{
		Source: m.Source, Reading: m.Reading, Indexing: m.Indexing, Spec: m.Spec, Encoding: encoding,
		Formula: s.Formula, Family: s.Family, Rows: s.Rows, RowsDropped: s.RowsDropped, Solver: s.Solver, Warnings: s.Warnings,
		Fits: converted(s.Fits, saveFit),
	}
	saved.Spec.Kernel.Nu = replaced(m.Spec.Kernel.Nu, math.Inf(1), infiniteNu)
	return saved
}

// infiniteNu is written for a Matérn kernel's ν = ∞, which JSON has no number for.
const infiniteNu = math.MaxFloat64

// model returns the model without its arrays.
func (saved *manifest) model() *Model {
	m := &Model{Spec: saved.Spec, Source: saved.Source, Reading: saved.Reading, Indexing: saved.Indexing, Encoding: saved.Encoding, Summary: result.Summary{
		Formula: saved.Formula, Family: cmp.Or(saved.Family, spec.Gaussian), Rows: saved.Rows, RowsDropped: saved.RowsDropped,
		Solver: saved.Solver, Warnings: saved.Warnings, Fits: converted(saved.Fits, loadFit),
	}}
	m.Spec.Kernel.Nu = replaced(saved.Spec.Kernel.Nu, infiniteNu, math.Inf(1))
	return m
}

func saveFit(fit result.Fit) savedFit {
	setting := func(s result.Setting) savedSetting { return savedSetting{s.Name, number(s.Value)} }
	return savedFit{
		Target: fit.Target, Class: fit.Class, Lambda: number(fit.Lambda), Select: fit.Select, L1Ratio: number(fit.L1Ratio),
		Bands: converted(fit.Bands, setting), Settings: converted(fit.Settings, setting),
		DF: number(fit.DF), RSS: number(fit.RSS), R2: number(fit.R2), Sigma: number(fit.Sigma), Deviance: number(fit.Deviance),
		Criteria: criteria[number](fit.Criteria), CurvePoints: len(fit.Curve),
	}
}

func loadFit(fit savedFit) result.Fit {
	setting := func(s savedSetting) result.Setting { return result.Setting{Name: s.Name, Value: float64(s.Value)} }
	return result.Fit{
		Target: fit.Target, Class: fit.Class, Lambda: float64(fit.Lambda), Select: fit.Select, L1Ratio: float64(fit.L1Ratio),
		Bands: converted(fit.Bands, setting), Settings: converted(fit.Settings, setting),
		DF: float64(fit.DF), RSS: float64(fit.RSS), R2: float64(fit.R2), Sigma: float64(fit.Sigma), Deviance: float64(fit.Deviance),
		Criteria: criteria[float64](fit.Criteria),
	}
}

func criteria[To, From ~float64](values map[spec.Rule]From) map[spec.Rule]To {
	to := make(map[spec.Rule]To, len(values))
	for rule, value := range values {
		to[rule] = To(value)
	}
	return to
}

func converted[To, From any](items []From, convert func(From) To) []To {
	to := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		to = append(to, convert(item))
	}
	return to
}

func replaced(values []float64, old, replacement float64) []float64 {
	return converted(values, func(value float64) float64 {
		if value == old {
			return replacement
		}
		return value
	})
}
