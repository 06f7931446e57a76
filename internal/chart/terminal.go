package chart

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// Text returns the figure in so many columns, with about so many rows for each panel.
// Lines are braille dots, and with colors they have ANSI's 256 colours.
func (f *Figure) Text(columns, rows int, colors bool) string {
	var b strings.Builder
	write := func(text string) {
		for _, line := range wrapped(new(terminal), text, 0, float64(columns*cellWidth)) {
			b.WriteString(line + "\n")
		}
	}
	write(f.Title)
	for i := range f.Panels {
		t := &terminal{cells: make([][]cell, rows)}
		for row := range t.cells {
			t.cells[row] = make([]cell, columns)
		}
		f.Panels[i].layOut(t, box{0, 0, float64(columns * cellWidth), float64(rows * lineHeight)}).draw()
		b.WriteString("\n" + t.lines(colors))
	}
	b.WriteString("\n")
	write(f.Caption)
	return b.String()
}

// A terminal is the canvas of characters.
type terminal struct{ cells [][]cell }

// A cell shows its text, or else its arms, or else its dots.
type cell struct {
	text    string
	covered bool // by a wide character to its left
	arms    int  // of a box-drawing character: 1 up, 2 down, 4 left, 8 right
	dots    rune // of a braille character
	color   color.NRGBA
}

// at returns the cell at a place, or one that is thrown away.
func (t *terminal) at(p Point) *cell {
	if row, column := int(p.Y/lineHeight), int(p.X/cellWidth); p.X >= 0 && p.Y >= 0 && row < len(t.cells) && column < len(t.cells[row]) {
		return &t.cells[row][column]
	}
	return new(cell)
}

// braille holds the bit of each dot of a character, by row and column.
var braille = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

const dotPitch = cellWidth / 2

func (t *terminal) dot(p Point, c color.NRGBA) {
	cell := t.at(p)
	cell.dots, cell.color = cell.dots|braille[int(p.Y/dotPitch)&3][int(p.X/dotPitch)&1], c
}

func (t *terminal) Stroke(lines [][]Point, style Style) {
	for _, line := range lines {
		var gone float64
		for i := 1; i < len(line) && !style.Faint; i++ {
			from, dx, dy := line[i-1], line[i].X-line[i-1].X, line[i].Y-line[i-1].Y
			if style.Name == axesName {
				t.rule(from, line[i])
				continue
			}
			length := math.Hypot(dx, dy)
			for s := 0.0; s < length; s += dotPitch / 2 {
				if !style.Dashed || int((gone+s)/dotPitch)%3 == 0 {
					t.dot(Point{from.X + s/length*dx, from.Y + s/length*dy}, style.Color)
				}
			}
			gone += length
		}
	}
}

// rule draws a level or upright line with box-drawing characters. One within a cell is a tick.
func (t *terminal) rule(from, to Point) {
	step, ahead, behind := Point{cellWidth, 0}, 8, 4
	if from.X == to.X {
		step, ahead, behind = Point{0, lineHeight}, 2, 1
	}
	if to.X < from.X || to.Y < from.Y {
		step, ahead, behind = Point{-step.X, -step.Y}, behind, ahead
	}
	t.at(from).arms |= ahead
	for cells := int(math.Abs(to.X-from.X)/cellWidth + math.Abs(to.Y-from.Y)/lineHeight); cells > 0; cells-- {
		t.at(from).arms |= ahead
		from = Point{from.X + step.X, from.Y + step.Y}
		t.at(from).arms |= behind
	}
}

// Fill draws a dotted outline, since a solid inside would hide what lies on it.
func (t *terminal) Fill(outline []Point, style Style) {
	style.Dashed = true
	t.Stroke([][]Point{outline}, style)
}

func (t *terminal) Dots(centres []Point, style Style) {
	for _, p := range centres {
		if t.dot(p, style.Color); style.Width >= 7 {
			t.at(p).text = "●"
		}
	}
}

func (t *terminal) Write(text Text) {
	width := t.Measure(text.Text, 0)
	start := min(text.At.X-text.Align*width, float64(len(t.cells[0])*cellWidth)-width) // so that no wide character hangs over the edge
	p := Point{math.Round(start/cellWidth-0.01) * cellWidth, text.At.Y}
	for characters := uniseg.NewGraphemes(text.Text); characters.Next(); {
		for i := range characters.Width() {
			*t.at(p) = cell{text: characters.Str(), covered: i > 0, color: text.Color}
			p.X += cellWidth
		}
	}
}

func (*terminal) Measure(text string, _ float64) float64 {
	return float64(cellWidth * uniseg.StringWidth(text))
}

func (t *terminal) lines(colors bool) string {
	const boxes, reset = " ╵╷│╴┘┐┤╶└┌├─┴┬┼", "\x1b[39m"
	var b strings.Builder
	for _, row := range t.cells {
		line, current := "", reset
		for _, c := range row {
			switch {
			case c.covered:
				continue
			case c.text != "":
			case c.arms != 0:
				c.text, c.color = string([]rune(boxes)[c.arms]), Ink
			case c.dots != 0:
				c.text = string(0x2800 + c.dots)
			default:
				line += " "
				continue
			}
			code := reset // ink and grey are the terminal's own colour, which suits its background
			if colors && slices.Contains(Palette[:len(Palette)-1], Tint(c.color, 1)) {
				level := func(channel uint8) int { return min(int(channel)/43+1, 5) - max(0, 1-int(channel)/16) }
				code = fmt.Sprintf("\x1b[38;5;%dm", 16+36*level(c.color.R)+6*level(c.color.G)+level(c.color.B))
			}
			if code != current {
				line, current = line+code, code
			}
			line += c.text
		}
		if line = strings.TrimRight(line, " "); current != reset {
			line += reset
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
