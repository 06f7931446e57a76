package printed

import (
	"bytes"
	"image/color"
	"io"
	"regexp"

	"codeberg.org/go-pdf/fpdf"

	"github.com/ridge/ridge/internal/chart"
)

// points is the PDF's units for each pixel.
const points = 0.75

// PDF writes a figure as a page of its size, with the part of the font that it uses and no date.
func PDF(w io.Writer, f *chart.Figure, width, height int) error {
	size := fpdf.SizeType{Wd: points * float64(width), Ht: points * float64(height)}
	p := &page{pdf: fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size})}
	p.pdf.SetCatalogSort(true)
	p.pdf.AddUTF8FontFromBytes("sans", "", bytes.Clone(chart.FontFile)) // the library writes to what it is given
	p.pdf.SetFont("sans", "", 1)
	p.pdf.AddPage()
	p.pdf.SetLineJoinStyle("round")
	f.Draw(p, float64(width), float64(height))
	var file bytes.Buffer
	if err := p.pdf.Output(&file); err != nil {
		return err
	}
	// The library always writes these optional entries. Spaces in their place keep the file's offsets true.
	dates := regexp.MustCompile(`(?m)^/(Creation|Mod)Date \(D:\d+\)$`)
	_, err := w.Write(dates.ReplaceAllFunc(file.Bytes(), func(entry []byte) []byte { return bytes.Repeat([]byte(" "), len(entry)) }))
	return err
}

// A page is the canvas of a PDF.
type page struct {
	chart.Metrics
	pdf *fpdf.Fpdf
}

func (p *page) color(c color.NRGBA) {
	p.pdf.SetDrawColor(int(c.R), int(c.G), int(c.B))
	p.pdf.SetFillColor(int(c.R), int(c.G), int(c.B))
	p.pdf.SetTextColor(int(c.R), int(c.G), int(c.B))
	p.pdf.SetAlpha(float64(c.A)/0xff, "Normal")
}

func (p *page) draw(line []chart.Point, operator string) {
	if len(line) < 2 {
		return
	}
	p.pdf.MoveTo(points*line[0].X, points*line[0].Y)
	for _, to := range line[1:] {
		p.pdf.LineTo(points*to.X, points*to.Y)
	}
	p.pdf.DrawPath(operator)
}

func (p *page) Stroke(lines [][]chart.Point, style chart.Style) {
	var dashes []float64
	if style.Dashed {
		dashes = []float64{points * chart.Dashes[0], points * chart.Dashes[1]}
	}
	p.color(style.Color)
	p.pdf.SetLineWidth(points * style.Width)
	p.pdf.SetDashPattern(dashes, 0)
	for _, line := range lines {
		p.draw(line, "D")
	}
}

func (p *page) Fill(outline []chart.Point, style chart.Style) {
	p.color(style.Color)
	p.draw(outline, "F")
}

// Dots draws each dot as a line of no length with round ends.
func (p *page) Dots(centres []chart.Point, style chart.Style) {
	lines := make([][]chart.Point, len(centres))
	for i, centre := range centres {
		lines[i] = []chart.Point{centre, centre}
	}
	p.pdf.SetLineCapStyle("round")
	p.Stroke(lines, style)
	p.pdf.SetLineCapStyle("butt")
}

func (p *page) Write(t chart.Text) {
	t.Text = chart.Drawable(t.Text)
	backdrop(p, t)
	p.color(t.Color)
	p.pdf.SetFontSize(points * t.Size)
	if t.Turned {
		p.pdf.TransformBegin()
		defer p.pdf.TransformEnd()
		p.pdf.TransformRotate(90, points*t.At.X, points*t.At.Y)
	}
	start := origin(p, t)
	p.pdf.Text(points*start.X, points*start.Y, t.Text)
}
