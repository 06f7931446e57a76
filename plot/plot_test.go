package plot_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/figure"
	"github.com/ridge/ridge/plot"
)

var diabetes = data.File("../examples/diabetes.csv")

func written(t *testing.T, p *plot.Plot, format plot.Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := p.Write(&file, format); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// texts parses an SVG file, and returns what it shows.
func texts(t *testing.T, svg []byte) []string {
	t.Helper()
	var parsed struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(svg, &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed.Texts
}

func TestEachModelHasItsKindsAndRefusesTheRest(t *testing.T) {
	const all = "trace curve geometry shrinkage bias-variance residuals"
	sums, err := ridge.Accumulate(t.Context(), diabetes, ridge.Spec{Formula: "progression"})
	if err != nil {
		t.Fatal(err)
	}
	wine, mcycle, constant := data.File("../testdata/wine.csv"), data.File("../testdata/mcycle.csv"), []float64{1, 1, 1, 1}
	for _, tc := range []struct {
		source data.Source
		spec   ridge.Spec
		want   string
	}{
		{diabetes, ridge.Spec{Formula: "progression"}, all},
		{diabetes, ridge.Spec{Formula: "progression + bmi ~ .", GlmnetScale: true}, all},
		{diabetes, ridge.Spec{Formula: "progression", Lambda: ridge.Fixed(0)}, "trace geometry shrinkage bias-variance residuals"},
		{diabetes, ridge.Spec{Formula: "progression", L1Ratio: []float64{0.5, 1}}, "trace curve geometry residuals"},
		{diabetes, ridge.Spec{Formula: "progression", L1Ratio: ridge.Fixed(1), Solver: ridge.LARS}, "trace curve geometry residuals"},
		{diabetes, ridge.Spec{Formula: "progression", Estimator: ridge.Subset}, "curve residuals"},
		{diabetes, ridge.Spec{Formula: "progression ~ s(bmi) + s(bp)"}, "residuals smooth"},
		{diabetes, ridge.Spec{Formula: "progression ~ 1"}, "residuals"},
		{sums, ridge.Spec{}, "trace curve geometry shrinkage bias-variance"},
		{data.File("../testdata/herd.bed"), ridge.Spec{}, all},
		{mcycle, ridge.Spec{Formula: "accel ~ s(times)"}, "curve shrinkage bias-variance residuals smooth"},
		{mcycle, ridge.Spec{Formula: "accel", Kernel: ridge.Kernel{Kind: ridge.RBF, Gamma: ridge.Fixed(2)}}, "curve residuals smooth"},
		{wine, ridge.Spec{Formula: "cultivar", Family: ridge.Classifier}, "trace curve geometry shrinkage residuals"},
		{wine, ridge.Spec{Formula: "cultivar ~ hue + ash", Family: ridge.Multinomial}, "trace curve residuals"},
		{data.Columns(data.Numbers("y", constant), data.Numbers("x", []float64{1, 2, 3, 5})), ridge.Spec{Formula: "y"}, "trace shrinkage residuals"},
	} {
		var got []string
		for _, kind := range figure.Kinds {
			p, err := plot.New(t.Context(), kind, tc.source, tc.spec, plot.Options{})
			if errors.As(err, new(*plot.Refusal)) || errors.As(err, new(*ridge.SpecError)) {
				continue
			} else if err != nil {
				t.Fatal(kind, tc.spec, err)
			}
			got = append(got, string(kind))
			svg := written(t, p, plot.SVG)
			if title := texts(t, svg)[0]; bytes.Contains(svg, []byte("NaN")) || !strings.HasPrefix(p.String(), title) {
				t.Errorf("%s of %+v:\n%s\n%s", kind, tc.spec, svg, p)
			}
		}
		if got := strings.Join(got, " "); got != tc.want {
			t.Errorf("%+v: got %s, want %s", tc.spec, got, tc.want)
		}
	}
}

func TestFilesAreTheSameEachTime(t *testing.T) {
	var plots []*plot.Plot
	for threads := range 2 {
		p, err := plot.New(t.Context(), plot.Residuals, diabetes, ridge.Spec{Formula: "progression", Threads: 1 + 2*threads}, plot.Options{Width: 500, Height: 300})
		if err != nil {
			t.Fatal(err)
		}
		plots = append(plots, p)
	}
	for _, format := range []plot.Format{plot.SVG, plot.PNG, plot.PDF} {
		if !bytes.Equal(written(t, plots[0], format), written(t, plots[1], format)) {
			t.Errorf("the %s files differ", format)
		}
	}
	if pdf := written(t, plots[0], plot.PDF); !bytes.HasPrefix(pdf, []byte("%PDF-")) || bytes.Contains(pdf, []byte("Date (D:")) {
		t.Error("want a PDF without a date")
	}
	if size, err := png.DecodeConfig(bytes.NewReader(written(t, plots[0], plot.PNG))); err != nil || size.Width != 1000 || size.Height != 600 {
		t.Errorf("the image is %+v: %v", size, err)
	}
}

func TestNamesStayText(t *testing.T) {
	source := data.Columns(
		data.Numbers("y", []float64{1, 3, 2, 7, 5, 9}), data.Numbers(`"x'); --<b>`, []float64{1, 2, 3, 4, 5, 6}),
		data.Numbers("</script>", []float64{2, 1, 2, 5, 1, 3}), data.Texts("k", []string{"a", "血😀\x1b[2J", "a", "血😀\x1b[2J", "a", "a"}),
	)
	p, err := plot.New(t.Context(), plot.Trace, source, ridge.Spec{Formula: "y"}, plot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	shown, text := texts(t, written(t, p, plot.SVG)), p.Text(plot.Terminal{Color: true})
	for _, name := range []string{`"x'); --<b>`, "</script>", `k血😀\x1b[2J`} {
		if !slices.Contains(shown, name) || !strings.Contains(text, name) {
			t.Errorf("%s is not in both %q and\n%s", name, shown, text)
		}
	}
	if !strings.Contains(text, "\x1b[38;5;") || strings.Contains(p.String(), "\x1b") {
		t.Error("want escapes only for colours")
	}
	written(t, p, plot.PDF) // whose library cannot take a character beyond U+FFFF
}
