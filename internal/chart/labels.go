package chart

import (
	"cmp"
	"math"
	"slices"
)

// leader is the room for the line from a label to its series.
const leader = 2 * cellWidth

// slack allows for a browser whose font is wider than ours.
const slack = 1.08

// label returns a series' label, cut to leave most of the panel to the lines.
func (l *Layout) label(s Series) string {
	share := 0.27
	if s.Side == Beside {
		share = 0.6
	}
	return fitted(l.canvas, s.Label, smallSize, share*(l.inner.right-l.inner.left))
}

// gutter returns the width of the column of labels.
func (l *Layout) gutter() (width float64) {
	for _, s := range l.Series {
		if s.Side == Left && s.Label != "" {
			width = max(width, slack*l.canvas.Measure(l.label(s), smallSize)+leader+cellWidth/2)
		}
	}
	return width
}

func (l *Layout) labels() {
	l.column()
	var taken []box
	for _, s := range l.Series {
		if s.Side == Beside && s.Label != "" {
			taken = l.beside(s, taken)
		}
	}
}

// beside writes a label at the first of a few places near its series that is within the panel, not taken and clear of other labelled dots.
func (l *Layout) beside(s Series, taken []box) []box {
	var at Point
	switch in := l.inner; s.Shape {
	case Upright:
		at = Point{l.upright(s), in.top + 2*lineHeight - 4}
	case Level:
		at = Point{l.x.from, l.y.at(s.Y[0])}
	default:
		at = Point{l.x.at(s.X[0]), l.y.at(s.Y[0])}
	}
	if !l.inner.holds(at) {
		return taken
	}
	avoided := slices.Clone(taken)
	for _, other := range l.Series {
		if other.Shape == Dots && other.Label != "" && other.Label != s.Label {
			x, y := l.x.at(other.X[0]), l.y.at(other.Y[0])
			avoided = append(avoided, box{x - cellWidth, y - cellWidth, x + cellWidth, y + cellWidth})
		}
	}
	text := l.label(s)
	width, gap := l.canvas.Measure(text, smallSize), 0.75*cellWidth
	for _, rise := range []float64{0.8, -0.8, 1.8, -1.8} {
		for align, left := range []float64{at.X + gap, at.X - gap - width} {
			y := at.Y - rise*lineHeight
			place := box{left, y - lineHeight/2, left + width, y + lineHeight/2}
			if l.inner.holds(Point{place.left, place.top}) && l.inner.holds(Point{place.right, place.bottom}) && !slices.ContainsFunc(avoided, place.meets) {
				l.canvas.Write(Text{Text: text, At: Point{left + float64(align)*width, y}, Align: float64(align), Size: smallSize, Color: Tint(s.Color, 1), Halo: true})
				return append(taken, place)
			}
		}
	}
	return taken
}

// A tag is a label on its way to a place in a column.
type tag struct {
	series Series
	end    Point // of its line
}

// column writes the labels on the Left in the order of their lines. Where they cannot all fit, later series come first.
func (l *Layout) column() {
	pitch := float64(smallSize + 1)
	if l.plain {
		pitch = lineHeight
	}
	top, bottom := l.inner.top+pitch, l.inner.bottom-pitch
	var tags []tag
	for _, s := range slices.Backward(l.Series) {
		if s.Side != Left || s.Label == "" || float64(len(tags))*pitch > bottom-top {
			continue
		}
		if lines := l.inner.clip(l.points(s.X, s.Y)); len(lines) > 0 {
			tags = append(tags, tag{s, lines[0][0]})
		}
	}
	slices.SortStableFunc(tags, func(a, b tag) int { return cmp.Compare(a.end.Y, b.end.Y) })
	wanted := make([]float64, len(tags))
	for i, t := range tags {
		wanted[i] = t.end.Y
	}
	x := l.x.from - leader + cellWidth/2
	for i, y := range apart(wanted, pitch, top, bottom) {
		t := tags[i]
		l.canvas.Stroke([][]Point{{{x + 2, y}, t.end}}, Style{Color: Tint(t.series.Color, 0.5), Width: 0.7})
		l.canvas.Write(Text{Text: l.label(t.series), At: Point{x, y}, Align: 1, Size: smallSize, Color: t.series.Color})
	}
}

// apart returns the places from low to high, at least pitch apart, that are nearest to some
// increasing ones. Less i pitches that is isotonic regression, solved by pooling neighbours.
func apart(wanted []float64, pitch, low, high float64) []float64 {
	type pool struct{ sum, count float64 }
	var pools []pool
	for i, place := range wanted {
		p := pool{place - float64(i)*pitch, 1}
		for last := len(pools) - 1; last >= 0 && pools[last].sum/pools[last].count > p.sum/p.count; last-- {
			p, pools = pool{p.sum + pools[last].sum, p.count + pools[last].count}, pools[:last]
		}
		pools = append(pools, p)
	}
	var places []float64
	for _, p := range pools {
		base := math.Max(low, math.Min(p.sum/p.count, high-float64(len(wanted)-1)*pitch))
		for range int(p.count) {
			places = append(places, base+float64(len(places))*pitch)
		}
	}
	return places
}
