// Package chart lays out figures and draws them as SVG, as text, or on any other [Canvas].
// It knows no statistics. Lengths are in CSS pixels, from the top left.
package chart

import "image/color"

// A Figure is some panels with a title and a caption.
type Figure struct {
	Title, Caption string
	Panels         []Panel
}

// A Panel is some series on one pair of axes.
type Panel struct {
	X, Y Axis
	// Top names places on the X axis in another measure. Ticks that would collide are left out.
	Top      []Tick
	TopTitle string
	// Square gives a unit the same length on both axes, by widening one of them.
	Square bool
	Series []Series // later ones are drawn over earlier ones
}

// An Axis spans its series, or Min to Max if those differ.
type Axis struct {
	Title    string
	Log      bool
	Whole    bool // ticks fall on whole numbers
	Min, Max float64
}

// A Tick names a place on an axis.
type Tick struct {
	At    float64
	Label string
}

// Shape says how a series is drawn.
type Shape uint8

// The shapes.
const (
	Line    Shape = iota // through each (X, Y)
	Dots                 // at each (X, Y)
	Band                 // from Y to Upper along X
	Bars                 // from Y to Upper at each X
	Rug                  // a short mark at the foot of the panel at each X
	Upright              // across the panel at X[0]
	Level                // across the panel at Y[0]
	Loop                 // a closed curve whose cubic Bézier points are (X, Y)
	Region               // a Loop with a tinted inside
)

// Side says where a series' label stands.
type Side uint8

// The places of a label.
const (
	Beside Side = iota // by the first point, or along an Upright or a Level
	Left               // in a column before the lines, with a leader to the first point
)

// A Series is one thing that is drawn. A point that an axis has no place for is left out.
type Series struct {
	Shape       Shape
	X, Y, Upper []float64
	Style
	Label string
	Side  Side
}

// Style is the look of a line or of dots.
type Style struct {
	Color  color.NRGBA
	Width  float64 // of a line, or across a dot
	Dashed bool
	// Faint marks a guide, which a canvas without shades leaves out.
	Faint bool
	// Name becomes the class of an SVG element, so that a script can find it. It is never the user's text.
	Name string
}

// The colours of all that is not a named series.
var (
	Ink   = color.NRGBA{0x22, 0x22, 0x22, 0xff}
	Grey  = color.NRGBA{0x66, 0x66, 0x66, 0xff}
	Paper = color.NRGBA{0xff, 0xff, 0xff, 0xff}
)

// Palette holds colours that are dark enough for text. The first three stay apart for colour-blind readers.
var Palette = []color.NRGBA{
	{0x00, 0x6b, 0xb0, 0xff}, {0xd0, 0x55, 0x00, 0xff}, {0x00, 0x8a, 0x65, 0xff}, {0xb5, 0x4a, 0x8c, 0xff},
	{0x9a, 0x76, 0x00, 0xff}, {0x6a, 0x4c, 0xb8, 0xff}, {0x1a, 0x96, 0xb8, 0xff}, {0xb8, 0x1f, 0x2d, 0xff},
	{0x5c, 0x80, 0x14, 0xff}, {0x7a, 0x4b, 0x2f, 0xff}, {0x1d, 0x35, 0x70, 0xff}, {0x44, 0x55, 0x55, 0xff},
}

// Tint returns a colour with an opacity from 0 to 1.
func Tint(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// A Point is a place on a canvas.
type Point struct{ X, Y float64 }

// A Text is a line of printable text.
type Text struct {
	Text string
	// At is halfway up the text, and the share Align of the way along it.
	At     Point
	Align  float64
	Size   float64
	Color  color.NRGBA
	Turned bool // it reads upwards
	Halo   bool // it lies over series, so it needs some paper behind it
}

// A Canvas is what a figure is drawn on. It is given nothing that needs clipping.
type Canvas interface {
	Stroke(lines [][]Point, style Style)
	Fill(outline []Point, style Style)
	Dots(centres []Point, style Style)
	Write(text Text)
	// Measure returns the width of text.
	Measure(text string, size float64) float64
}

// Dashes is the pattern of a dashed line.
var Dashes = []float64{5, 4}
