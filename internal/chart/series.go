package chart

import (
	"math"
	"slices"
)

// regionTint is the opacity of the inside of a Region.
const regionTint = 0.13

func (l *Layout) series(s Series) {
	c, in := l.canvas, l.inner
	switch s.Shape {
	case Line:
		c.Stroke(in.clip(simplified(l.points(s.X, s.Y))), s.Style)
	case Dots:
		c.Dots(l.dots(s), s.Style)
	case Band:
		upper := l.points(s.X, s.Upper)
		slices.Reverse(upper)
		c.Fill(simplified(in.crop(append(l.points(s.X, s.Y), upper...))), s.Style)
	case Bars:
		var bars [][]Point
		for i, x := range s.X {
			bars = append(bars, in.clip(l.points([]float64{x, x}, []float64{s.Y[i], s.Upper[i]}))...)
		}
		c.Stroke(bars, s.Style)
	case Rug:
		var marks [][]Point
		for _, x := range slices.Compact(slices.Sorted(slices.Values(s.X))) {
			marks = append(marks, in.clip([]Point{{l.x.at(x), in.bottom - lineHeight/2 - 2}, {l.x.at(x), in.bottom}})...)
		}
		c.Stroke(marks, s.Style)
	case Upright:
		c.Stroke(l.uprightLine(s), s.Style)
	case Level:
		y := l.y.at(s.Y[0])
		c.Stroke(in.clip([]Point{{l.x.from, y}, {l.x.to, y}}), s.Style)
	case Loop, Region:
		l.loop(s)
	}
}

func (l *Layout) loop(s Series) {
	controls, inside := l.points(s.X, s.Y), Style{Color: Tint(s.Color, regionTint), Faint: true}
	if s.Shape != Region {
		inside = Style{}
	}
	if vector, ok := l.canvas.(*svg); ok {
		vector.loop(controls, l.inner, s.Style, inside)
		return
	}
	outline := flattened(controls)
	if s.Shape == Region {
		l.canvas.Fill(simplified(l.inner.crop(outline)), inside)
	}
	pieces := l.inner.clip(outline)
	for i := range pieces {
		pieces[i] = simplified(pieces[i])
	}
	l.canvas.Stroke(pieces, s.Style)
}

// points returns the places of the values that the axes have a place for.
func (l *Layout) points(xs, ys []float64) []Point {
	points := make([]Point, 0, len(xs))
	for i, x := range xs {
		if p := (Point{l.x.at(x), l.y.at(ys[i])}); finite(p.X) && finite(p.Y) {
			points = append(points, p)
		}
	}
	return points
}

func (l *Layout) dots(s Series) []Point {
	return slices.DeleteFunc(l.points(s.X, s.Y), func(p Point) bool { return !l.inner.holds(p) })
}

// upright returns the place of an Upright. One that is off the axis, as 0 is on a Log one, stands at its end.
func (l *Layout) upright(s Series) float64 { return max(l.x.from, min(l.x.at(s.X[0]), l.x.to)) }

func (l *Layout) uprightLine(s Series) [][]Point {
	x := l.upright(s)
	return l.inner.clip([]Point{{x, l.inner.top}, {x, l.inner.bottom}})
}

// flattened returns many points along a chain of cubic Bézier curves.
func flattened(controls []Point) (points []Point) {
	const steps = 128
	for ; len(controls) >= 4; controls = controls[3:] {
		for step := range steps + 1 {
			t := float64(step) / steps
			var p Point
			for i, weight := range [4]float64{(1 - t) * (1 - t) * (1 - t), 3 * (1 - t) * (1 - t) * t, 3 * (1 - t) * t * t, t * t * t} {
				p = Point{p.X + weight*controls[i].X, p.Y + weight*controls[i].Y}
			}
			points = append(points, p)
		}
	}
	return points
}

// simplified leaves out the points that move a line by too little to see, by Douglas and Peucker's method.
func simplified(points []Point) []Point {
	const tolerance = 0.12
	if len(points) < 3 {
		return points
	}
	a, b := points[0], points[len(points)-1]
	dx, dy := b.X-a.X, b.Y-a.Y
	farthest, most := 0, tolerance
	for i, p := range points {
		t := max(0, min(((p.X-a.X)*dx+(p.Y-a.Y)*dy)/max(dx*dx+dy*dy, 1e-12), 1))
		if distance := math.Hypot(p.X-a.X-t*dx, p.Y-a.Y-t*dy); distance > most && i < len(points)-1 {
			farthest, most = i, distance
		}
	}
	if farthest == 0 {
		return []Point{a, b}
	}
	return slices.Concat(simplified(points[:farthest+1]), simplified(points[farthest:])[1:])
}

func (b box) holds(p Point) bool {
	return p.X >= b.left-0.01 && p.X <= b.right+0.01 && p.Y >= b.top-0.01 && p.Y <= b.bottom+0.01
}

func (b box) meets(other box) bool {
	return b.left < other.right && other.left < b.right && b.top < other.bottom && other.top < b.bottom
}

// confine returns the nearest place in the box.
func (b box) confine(p Point) Point {
	return Point{max(b.left, min(p.X, b.right)), max(b.top, min(p.Y, b.bottom))}
}

// crop returns the part of a polygon that lies in the box, by Sutherland and Hodgman's method.
func (b box) crop(polygon []Point) []Point {
	for _, depth := range []func(Point) float64{
		func(p Point) float64 { return p.X - b.left }, func(p Point) float64 { return b.right - p.X },
		func(p Point) float64 { return p.Y - b.top }, func(p Point) float64 { return b.bottom - p.Y },
	} {
		var kept []Point
		for i, p := range polygon {
			if depth(p) >= 0 {
				kept = append(kept, p)
			}
			if q := polygon[(i+1)%len(polygon)]; depth(p) >= 0 != (depth(q) >= 0) {
				t := depth(p) / (depth(p) - depth(q))
				kept = append(kept, Point{p.X + t*(q.X-p.X), p.Y + t*(q.Y-p.Y)})
			}
		}
		polygon = kept
	}
	return polygon
}

// clip returns the pieces of a line that lie in the box, by Liang and Barsky's method.
func (b box) clip(points []Point) (pieces [][]Point) {
	joined := false
	for i := 1; i < len(points); i++ {
		p, dx, dy := points[i-1], points[i].X-points[i-1].X, points[i].Y-points[i-1].Y
		enter, leave := 0.0, 1.0
		for _, edge := range [4][2]float64{{-dx, p.X - b.left}, {dx, b.right - p.X}, {-dy, p.Y - b.top}, {dy, b.bottom - p.Y}} {
			switch towards, room := edge[0], edge[1]+1e-9; {
			case towards < 0:
				enter = max(enter, room/towards)
			case towards > 0:
				leave = min(leave, room/towards)
			case !(room >= 0):
				leave = -1
			}
		}
		if !(enter <= leave) || !finite(dx) || !finite(dy) {
			joined = false
			continue
		}
		ends := []Point{b.confine(Point{p.X + enter*dx, p.Y + enter*dy}), b.confine(Point{p.X + leave*dx, p.Y + leave*dy})}
		if last := len(pieces) - 1; joined && enter == 0 {
			pieces[last] = append(pieces[last], ends[1])
		} else {
			pieces = append(pieces, ends)
		}
		joined = leave == 1
	}
	return pieces
}
