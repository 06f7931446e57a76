package export_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/export"
)

// testdata/test_engines.py checks the predictions of every format. These tests need only Go.

func fit(t *testing.T, source data.Source, spec ridge.Spec) *ridge.Model {
	t.Helper()
	model, err := ridge.Fit(t.Context(), source, spec)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

var formats = map[string]func(io.Writer, *ridge.Model) error{
	"JSON": export.JSON,
	"SQL":  func(w io.Writer, m *ridge.Model) error { return export.SQL(w, m, export.SQLOptions{}) },
	"ONNX": func(w io.Writer, m *ridge.Model) error { return export.ONNX(w, m, export.ONNXOptions{}) },
}

func TestJSONHasTheCoefficientsOfLeastSquares(t *testing.T) {
	var text bytes.Buffer
	var got struct {
		Terms []struct{ Name string }
		Fits  []struct {
			Intercept    float64
			Coefficients []float64
		}
	}
	model := fit(t, data.File("../testdata/cement.csv"), ridge.Spec{Formula: "y ~ x1 + x2", Lambda: ridge.Fixed(0)})
	if err := errors.Join(export.JSON(&text, model), json.Unmarshal(text.Bytes(), &got)); err != nil {
		t.Fatal(err)
	}
	want := []float64{52.5773489, 1.4683057, 0.6622505} // R: lm(y ~ x1 + x2, MASS::cement)
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }
	if !slices.EqualFunc(append([]float64{got.Fits[0].Intercept}, got.Fits[0].Coefficients...), want, near) || got.Terms[1].Name != "x2" {
		t.Errorf("got %+v, want %v", got, want)
	}
}

func TestASavedModelExportsTheSameBytes(t *testing.T) {
	model := fit(t, data.File("../testdata/insurance.csv"), ridge.Spec{
		Formula: "Claims ~ Group * factor(District) + Age + poly(Holders, 2)", Missing: ridge.FillMissing,
	})
	var file bytes.Buffer
	if err := model.Write(&file); err != nil {
		t.Fatal(err)
	}
	loaded, err := ridge.Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	for name, write := range formats {
		var first, second bytes.Buffer
		if err := errors.Join(write(&first, model), write(&second, loaded)); err != nil || first.Len() == 0 || first.String() != second.String() {
			t.Errorf("%s: %d and %d bytes, error %v", name, first.Len(), second.Len(), err)
		}
	}
}

func TestRefusalsNameTheFeatureAndWriteNothing(t *testing.T) {
	x := []float64{1, 2, 4, 7}
	source := data.Columns(data.Numbers("y", x), data.Numbers("a", x), data.Numbers("A", x), data.Texts("nul", []string{"a\x00b", "c", "c", "c"}))
	for _, tc := range []struct {
		format, feature string
		spec            ridge.Spec
	}{
		{"SQL", "rbf kernel", ridge.Spec{Formula: "y ~ a", Kernel: ridge.Kernel{Kind: ridge.RBF}}},
		{"ONNX", "ν = 0.7", ridge.Spec{Formula: "y ~ a", Kernel: ridge.Kernel{Kind: ridge.Matern, Nu: ridge.Fixed(0.7)}}},
		{"SQL", `"a" and "A"`, ridge.Spec{Formula: "y ~ a + A"}},
		{"SQL", "NUL", ridge.Spec{Formula: "y ~ nul"}},
		{"SQL", "operations in a row", ridge.Spec{Formula: "y ~ I(a" + strings.Repeat(" + a", 600) + ")"}},
		{"SQL", "nested", ridge.Spec{Formula: "y ~ " + strings.Repeat("log1p(", 40) + "a" + strings.Repeat(")", 40)}},
	} {
		tc.spec.Lambda = ridge.Fixed(1)
		var out bytes.Buffer
		model := fit(t, source, tc.spec)
		refusal, ok := errors.AsType[*export.UnsupportedError](formats[tc.format](&out, model))
		if !ok || refusal.Format != tc.format || !strings.Contains(refusal.Feature, tc.feature) || out.Len() > 0 {
			t.Errorf("%s: refusal %v after %d bytes", tc.feature, refusal, out.Len())
		}
		if err := export.JSON(&out, model); err != nil {
			t.Errorf("%s: JSON: %v", tc.feature, err)
		}
	}
}
