package chart

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"
)

func TestTicks(t *testing.T) {
	for want, axis := range map[string]Axis{
		"−0.2 0 0.2 0.4 0.6": {Min: -0.3, Max: 0.7},
		"1 2 3":              {Min: 0.5, Max: 3.5, Whole: true},
		"1.0×10⁻⁷ 1.2×10⁻⁷ 1.4×10⁻⁷ 1.6×10⁻⁷ 1.8×10⁻⁷": {Min: 1e-7, Max: 1.9e-7},
		"0.01 0.1 1 10":     {Min: 0.005, Max: 50, Log: true},
		"10⁻⁵ 10⁰ 10⁵ 10¹⁰": {Min: 1e-9, Max: 1e13, Log: true},
	} {
		s := newScale(axis, 0, nil)
		s.to = 400
		var labels []string
		for _, tick := range s.ticks(75) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%+v: got %s, want %s", axis, got, want)
		}
	}
}

func TestLabelsMoveNoFartherThanTheyMust(t *testing.T) {
	if got, want := apart([]float64{1, 50, 50, 50, 80, 100}, 10, 5, 95), []float64{5, 40, 50, 60, 80, 95}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Moving each corner into the box, in place of cutting the sides, once bent the edge of a close-up's constraint.
func TestCropKeepsTheSlopeOfASide(t *testing.T) {
	got := box{0, 0, 10, 10}.crop([]Point{{-100, -198}, {100, 202}, {100, -198}})
	if !slices.Contains(got, Point{0, 2}) || !slices.Contains(got, Point{4, 10}) {
		t.Errorf("got %v", got)
	}
}

func TestAnySeriesIsDrawnWithinTheFigure(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-3, 3), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)}))
	values := rapid.SliceOfN(value, 4, 4)
	name := rapid.StringOf(rapid.RuneFrom([]rune("a <&\x1b\r\u202eλ血😀")))
	rapid.Check(t, func(t *rapid.T) {
		p := Panel{X: Axis{Log: rapid.Bool().Draw(t, "log x"), Title: name.Draw(t, "title")}, Y: Axis{Log: rapid.Bool().Draw(t, "log y")}}
		for range rapid.IntRange(0, 4).Draw(t, "series") {
			p.Series = append(p.Series, Series{
				Shape: Shape(rapid.IntRange(0, int(Region)).Draw(t, "shape")), Side: Side(rapid.IntRange(0, 1).Draw(t, "side")),
				X: values.Draw(t, "x"), Y: values.Draw(t, "y"), Upper: values.Draw(t, "upper"), Label: name.Draw(t, "label"),
			})
		}
		f := Figure{Title: "Title", Panels: []Panel{p}}
		if svg := f.SVG(300, 300); strings.Contains(svg, "NaN") || strings.Contains(svg, "+Inf") {
			t.Fatal(svg)
		}
		for line := range strings.Lines(f.Text(40, 12, false)) {
			if uniseg.StringWidth(line) > 40 || strings.ContainsAny(line, "\x1b\r") {
				t.Fatalf("%q", line)
			}
		}
	})
}
