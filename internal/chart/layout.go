package chart

import (
	"math"
	"slices"
	"strings"
)

// Everything is laid out on a grid whose cells are those of a terminal.
const (
	cellWidth  = 8
	lineHeight = 16
)

// The sizes of text.
const (
	titleSize = 15
	labelSize = 13
	smallSize = 12
)

// A box is a rectangle of a canvas.
type box struct{ left, top, right, bottom float64 }

// columns returns how many panels stand side by side.
func (f *Figure) columns() int {
	if len(f.Panels) > 4 {
		return 3
	}
	return min(len(f.Panels), 2)
}

func (f *Figure) rows() int { return (len(f.Panels) + f.columns() - 1) / f.columns() }

// Size returns a width and a height that suit the figure.
func (f *Figure) Size() (width, height int) {
	switch {
	case len(f.Panels) > 1:
		return 440 * f.columns(), 96 + 320*f.rows()
	case f.Panels[0].Square:
		return 560, 592
	default:
		return 720, 496
	}
}

// Draw draws the figure so that it fills a canvas of the given size.
func (f *Figure) Draw(c Canvas, width, height float64) {
	const margin = cellWidth
	all := box{margin, 2*margin + lineHeight, width - margin, height - 2*margin}
	c.Write(Text{Text: fitted(c, f.Title, titleSize, all.right-all.left), At: Point{all.left, margin + lineHeight/2}, Size: titleSize, Color: Ink})
	caption := wrapped(c, f.Caption, smallSize, all.right-all.left)
	all.bottom -= float64(len(caption)) * lineHeight
	for i, line := range caption {
		c.Write(Text{Text: line, At: Point{all.left, all.bottom + margin + (float64(i)+0.5)*lineHeight}, Size: smallSize, Color: Grey})
	}
	across, down := snap((all.right-all.left)/float64(f.columns()), cellWidth), snap((all.bottom-all.top)/float64(f.rows()), lineHeight)
	for i := range f.Panels {
		left, top := all.left+float64(i%f.columns())*across, all.top+float64(i/f.columns())*down
		f.Panels[i].layOut(c, box{left, top, left + across, top + down}).draw()
	}
}

func snap(length, step float64) float64 { return math.Floor(length/step) * step }

// A Layout is a panel with its place on a canvas.
type Layout struct {
	*Panel
	canvas       Canvas
	outer, inner box // with and without the axes
	x, y         scale
	plain        bool // text cannot be turned
}

func (p *Panel) layOut(c Canvas, outer box) *Layout {
	l := &Layout{Panel: p, canvas: c, outer: outer}
	_, l.plain = c.(*terminal)
	l.x, l.y = scales(*p)

	above, before := 0.5, 3.5
	if len(p.Top) > 0 {
		above += 2
	}
	if l.plain {
		above, before = max(above, 1.5), 1.5
	}
	l.inner = box{top: outer.top + above*lineHeight, right: outer.right - 2.5*cellWidth, bottom: outer.bottom - 2.5*lineHeight}
	l.inner.bottom = max(l.inner.bottom, l.inner.top+lineHeight)
	l.y.from, l.y.to = l.inner.bottom, l.inner.top
	var widest float64
	for _, tick := range l.yTicks() {
		widest = max(widest, c.Measure(tick.Label, smallSize))
	}
	l.inner.left = outer.left + (before+math.Ceil(widest/cellWidth))*cellWidth
	l.inner.right = max(l.inner.right, l.inner.left+cellWidth)
	l.x.from, l.x.to = l.inner.left+l.gutter(), l.inner.right
	if p.Square {
		perPixel := max(l.x.perPixel(), l.y.perPixel())
		l.x.widen(perPixel)
		l.y.widen(perPixel)
	}
	return l
}

func (l *Layout) yTicks() []Tick { return l.y.ticks(2.25 * lineHeight) }

func (l *Layout) draw() {
	c, in := l.canvas, l.inner
	xTicks, yTicks := l.spaced(l.x.ticks(5.5*cellWidth), cellWidth), l.yTicks()
	top := l.spaced(l.Top, 3*cellWidth)
	const tick = 3.5 // within the cell of its axis
	var grid, rules [][]Point
	for _, t := range xTicks {
		x := l.x.at(t.At)
		grid, rules = append(grid, []Point{{x, in.top}, {x, in.bottom}}), append(rules, []Point{{x, in.bottom}, {x, in.bottom + tick}})
		l.number(Text{Text: t.Label, At: Point{x, in.bottom + lineHeight - 2}, Align: 0.5, Size: smallSize, Color: Ink})
	}
	for _, t := range yTicks {
		y := l.y.at(t.At)
		grid, rules = append(grid, []Point{{l.x.from, y}, {l.x.to, y}}), append(rules, []Point{{in.left, y}, {in.left - tick, y}})
		l.number(Text{Text: t.Label, At: Point{in.left - 1.5*tick - 1, y}, Align: 1, Size: smallSize, Color: Ink})
	}
	for _, t := range top {
		x := l.x.at(t.At)
		rules = append(rules, []Point{{x, in.top}, {x, in.top - tick}})
		l.number(Text{Text: t.Label, At: Point{x, in.top - lineHeight + 3}, Align: 0.5, Size: smallSize, Color: Grey})
	}
	c.Stroke(grid, Style{Color: Tint(Ink, 0.08), Width: 1, Faint: true})
	for _, s := range l.Series {
		l.series(s)
	}
	frame := []Point{{in.left, in.top}, {in.left, in.bottom}, {in.right, in.bottom}, {in.right, in.top}, {in.left, in.top}}
	c.Stroke(append(rules, frame), Style{Color: Grey, Width: 1, Name: axesName})
	l.titles()
	l.labels()
}

// number writes a tick's label. Few fonts have every raised digit, so an exponent is set apart in small ones.
func (l *Layout) number(t Text) {
	at := strings.IndexAny(t.Text, raised)
	if at < 0 || l.plain {
		l.canvas.Write(t)
		return
	}
	power := t
	power.Text, power.Size = strings.Replace(respelled(t.Text[at:], raised, lowered), "-", "−", 1), 0.75*t.Size
	t.Text = t.Text[:at]
	t.At.X += (1-t.Align)*l.canvas.Measure(t.Text, t.Size) - t.Align*l.canvas.Measure(power.Text, power.Size)
	t.Align, power.Align, power.At = 1, 0, Point{t.At.X, t.At.Y - 0.3*t.Size}
	l.canvas.Write(t)
	l.canvas.Write(power)
}

// axesName marks the frame and its ticks.
const axesName = "axes"

func (l *Layout) titles() {
	c, in := l.canvas, l.inner
	middle, room := (l.x.from+l.x.to)/2, in.right-in.left
	c.Write(Text{Text: fitted(c, l.X.Title, labelSize, room), At: Point{middle, in.bottom + 2*lineHeight - 1}, Align: 0.5, Size: labelSize, Color: Ink})
	side := Text{Text: fitted(c, l.Y.Title, labelSize, in.bottom-in.top+lineHeight), At: Point{l.outer.left + cellWidth, (in.top + in.bottom) / 2}, Align: 0.5, Size: labelSize, Color: Ink, Turned: true}
	top := Text{Text: l.TopTitle, At: Point{middle, in.top - 2*lineHeight + 3}, Align: 0.5, Size: smallSize, Color: Grey}
	if l.plain {
		side = Text{Text: fitted(c, l.Y.Title, labelSize, room), At: Point{l.outer.left, l.outer.top + lineHeight/2}, Color: Ink}
		if top.At.X, top.Align = in.right, 1; c.Measure(side.Text+top.Text, 0) >= room {
			top.Text = ""
		}
	}
	if len(l.Top) > 0 {
		c.Write(top)
	}
	c.Write(side)
}

// spaced returns those ticks of the X axis that lie within it and whose labels leave a gap between them.
func (l *Layout) spaced(ticks []Tick, gap float64) []Tick {
	end, last := math.Inf(-1), ""
	return slices.DeleteFunc(slices.Clone(ticks), func(t Tick) bool {
		x, half := l.x.at(t.At), l.canvas.Measure(t.Label, smallSize)/2
		if !(x >= l.x.from-0.5 && x <= l.x.to+0.5 && x-half >= end+gap && x+half <= l.outer.right) || t.Label == last {
			return true
		}
		end, last = x+half, t.Label
		return false
	})
}
