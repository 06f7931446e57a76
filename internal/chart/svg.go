package chart

import (
	"encoding/xml"
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"
)

// SVG returns the figure as an SVG file.
func (f *Figure) SVG(width, height int) string {
	s := newSVG(f.Title, width, height)
	s.printf(`<rect width="100%%" height="100%%" fill="%s"/>`, Hex(Paper))
	f.Draw(s, float64(width), float64(height))
	return s.end()
}

// SVG returns the panel as an element for a web page, and its layout. The title is for those who cannot see it.
func (p *Panel) SVG(title string, width, height int) (string, *Layout) {
	s := newSVG(title, width, height)
	l := p.layOut(s, box{0, 0, float64(width), float64(height)})
	l.draw()
	return s.end(), l
}

// Path returns the "d" attribute of an Upright, Dots, Loop or Region, by which a script can move one that has a Name.
func (l *Layout) Path(s Series) string {
	switch s.Shape {
	case Upright:
		return linesPath(l.uprightLine(s))
	case Dots:
		return dotsPath(l.dots(s))
	default:
		return loopPath(l.points(s.X, s.Y))
	}
}

// An svg is the canvas that writes SVG.
type svg struct {
	Metrics
	strings.Builder
}

func newSVG(title string, width, height int) *svg {
	s := new(svg)
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" aria-label="%s" `+
		`font-family="Arial,Helvetica,'Liberation Sans',sans-serif" fill="none" stroke-linejoin="round">`, width, height, escaped(fitted(s, title, 1, 100)))
	return s
}

func (s *svg) printf(format string, args ...any) { s.WriteString(fmt.Sprintf(format, args...) + "\n") }

func (s *svg) end() string { return s.String() + "</svg>\n" }

func (s *svg) Stroke(lines [][]Point, style Style) {
	if len(lines) > 0 {
		s.printf(`<path%s d="%s"/>`, stroked(style), linesPath(lines))
	}
}

func (s *svg) Fill(outline []Point, style Style) {
	if len(outline) > 0 {
		s.printf(`<path%s d="%sz"/>`, paint("fill", style.Color), linesPath([][]Point{outline}))
	}
}

// Dots draws each dot as a line of no length with round ends, which takes the fewest bytes.
// The parts of one path do not darken each other, so dots that are not opaque are dealt among several.
func (s *svg) Dots(centres []Point, style Style) {
	hands := 1
	if style.Color.A < 0xff {
		hands = min(len(centres), 24)
	}
	for hand := range hands {
		var dealt []Point
		for i := hand; i < len(centres); i += hands {
			dealt = append(dealt, centres[i])
		}
		s.printf(`<path%s stroke-linecap="round" d="%s"/>`, stroked(style), dotsPath(dealt))
	}
}

// loop draws a curve within a viewport, which clips it without needing an id that is unique on its page.
func (s *svg) loop(controls []Point, within box, line, inside Style) {
	s.printf(`<svg x="%g" y="%g" width="%g" height="%g" viewBox="%[1]g %[2]g %[3]g %[4]g"><path%[5]s%[6]s d="%[7]s"/></svg>`,
		within.left, within.top, within.right-within.left, within.bottom-within.top, stroked(line), paint("fill", inside.Color), loopPath(controls))
}

func (s *svg) Write(t Text) {
	place := fmt.Sprintf(`x="%s" y="%s"`, tenths(t.At.X), tenths(t.At.Y+Baseline*t.Size))
	if t.Turned {
		place += fmt.Sprintf(` transform="rotate(-90 %s)"`, pair(t.At))
	}
	if t.Halo {
		place += paint("stroke", Paper) + ` stroke-width="3" paint-order="stroke"`
	}
	anchor := map[float64]string{0.5: ` text-anchor="middle"`, 1: ` text-anchor="end"`}[t.Align]
	s.printf(`<text %s%s font-size="%g"%s>%s</text>`, place, anchor, t.Size, paint("fill", t.Color), escaped(t.Text))
}

func escaped(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}

func stroked(style Style) string {
	attributes := paint("stroke", style.Color) + fmt.Sprintf(` stroke-width="%g"`, style.Width)
	if style.Dashed {
		attributes += fmt.Sprintf(` stroke-dasharray="%g %g"`, Dashes[0], Dashes[1])
	}
	if style.Name != "" {
		attributes += ` class="` + style.Name + `"`
	}
	return attributes
}

// paint returns the attributes that give a fill or a stroke its colour.
func paint(property string, c color.NRGBA) string {
	switch c.A {
	case 0:
		return ""
	case 0xff:
		return fmt.Sprintf(` %s="%s"`, property, Hex(c))
	default:
		return fmt.Sprintf(` %s="%s" %[1]s-opacity="%.2[3]f"`, property, Hex(c), float64(c.A)/0xff)
	}
}

// Hex returns a colour as CSS writes it, without its opacity.
func Hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func tenths(length float64) string {
	return strconv.FormatFloat(math.Round(10*length)/10+0, 'f', -1, 64)
}

func pair(p Point) string { return tenths(p.X) + " " + tenths(p.Y) }

func pairs(points []Point) string {
	words := make([]string, len(points))
	for i, p := range points {
		words[i] = pair(p)
	}
	return strings.Join(words, " ")
}

func linesPath(lines [][]Point) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString("M" + pairs(line))
	}
	return b.String()
}

func dotsPath(centres []Point) string {
	var b strings.Builder
	for _, p := range centres {
		b.WriteString("M" + pair(p) + "h0")
	}
	return b.String()
}

func loopPath(controls []Point) string {
	if len(controls)%3 != 1 || len(controls) == 1 {
		return ""
	}
	return "M" + pair(controls[0]) + "C" + pairs(controls[1:]) + "z"
}
