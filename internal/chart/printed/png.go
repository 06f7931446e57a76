// Package printed draws figures as PNG and PDF, whose libraries a web page does not need.
package printed

import (
	"io"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font/opentype"

	"github.com/ridge/ridge/internal/chart"
)

// density is an image's pixels for each of the figure's.
const density = 2

// PNG writes a figure as an image of twice the given width and height.
func PNG(w io.Writer, f *chart.Figure, width, height int) error {
	r := &raster{image: gg.NewContext(density*width, density*height)}
	r.image.SetColor(chart.Paper)
	r.image.Clear()
	r.image.SetLineCapButt()
	if f.Draw(r, float64(width), float64(height)); r.err != nil {
		return r.err
	}
	return r.image.EncodePNG(w)
}

// A raster is the canvas of pixels.
type raster struct {
	chart.Metrics
	image *gg.Context
	err   error
}

func (r *raster) trace(points []chart.Point) {
	r.image.NewSubPath()
	for _, p := range points {
		r.image.LineTo(density*p.X, density*p.Y)
	}
}

func (r *raster) Stroke(lines [][]chart.Point, style chart.Style) {
	for _, line := range lines {
		r.trace(line)
	}
	if r.image.SetDash(); style.Dashed {
		r.image.SetDash(density*chart.Dashes[0], density*chart.Dashes[1])
	}
	r.image.SetColor(style.Color)
	r.image.SetLineWidth(density * style.Width)
	r.image.Stroke()
}

func (r *raster) Fill(outline []chart.Point, style chart.Style) {
	r.trace(outline)
	r.image.SetColor(style.Color)
	r.image.Fill()
}

func (r *raster) Dots(centres []chart.Point, style chart.Style) {
	r.image.SetColor(style.Color)
	for _, p := range centres {
		r.image.DrawCircle(density*p.X, density*p.Y, density*style.Width/2)
		r.image.Fill()
	}
}

func (r *raster) Write(t chart.Text) {
	face, err := opentype.NewFace(chart.Font(), &opentype.FaceOptions{Size: density * t.Size, DPI: 72})
	if err != nil {
		r.err = err
		return
	}
	t.Text = chart.Drawable(t.Text)
	backdrop(r, t)
	r.image.Push()
	defer r.image.Pop()
	if t.Turned {
		r.image.RotateAbout(gg.Radians(-90), density*t.At.X, density*t.At.Y)
	}
	r.image.SetFontFace(face)
	r.image.SetColor(t.Color)
	start := origin(r, t)
	r.image.DrawString(t.Text, density*start.X, density*start.Y)
}

// origin returns where a text's baseline begins, before it is turned.
func origin(c chart.Canvas, t chart.Text) chart.Point {
	return chart.Point{X: t.At.X - t.Align*c.Measure(t.Text, t.Size), Y: t.At.Y + chart.Baseline*t.Size}
}

// backdrop pales what lies behind a text that asks for it.
func backdrop(c chart.Canvas, t chart.Text) {
	if t.Halo {
		left, top, bottom := origin(c, t).X-1, t.At.Y-t.Size/2, t.At.Y+t.Size/2
		right := left + c.Measure(t.Text, t.Size) + 2
		corners := []chart.Point{{X: left, Y: top}, {X: right, Y: top}, {X: right, Y: bottom}, {X: left, Y: bottom}}
		c.Fill(corners, chart.Style{Color: chart.Tint(chart.Paper, 0.8)})
	}
}
