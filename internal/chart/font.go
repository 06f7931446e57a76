package chart

import (
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"github.com/rivo/uniseg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/ridge/ridge/internal/present"
)

// FontFile is Liberation Sans, which has the widths of Arial and Helvetica.
var FontFile = liberationsansregular.TTF

// Font returns FontFile, which is parsed only once a figure is drawn.
var Font = sync.OnceValue(func() *sfnt.Font {
	parsed, err := sfnt.Parse(FontFile)
	if err != nil {
		panic(err) // the file is part of the program
	}
	return parsed
})

// Baseline is how far below a Text's place its baseline lies, as a share of its size.
const Baseline = 0.35

// Metrics gives a canvas the widths of the font.
type Metrics struct{}

// Measure implements Canvas. A character that the font lacks is taken to be as wide as a terminal would make it.
func (Metrics) Measure(text string, size float64) (width float64) {
	const em = 1000
	var buffer sfnt.Buffer
	for _, r := range text {
		glyph, _ := Font().GlyphIndex(&buffer, r) // 0 on failure too
		if advance, err := Font().GlyphAdvance(&buffer, glyph, fixed.I(em), font.HintingNone); glyph != 0 && err == nil {
			width += float64(advance.Round()) / em * size
		} else {
			width += 0.6 * size * float64(uniseg.StringWidth(string(r)))
		}
	}
	return width
}

// Drawable returns text with a box for each character that the font lacks.
func Drawable(text string) string {
	return strings.Map(func(r rune) rune {
		if glyph, _ := Font().GlyphIndex(nil, r); glyph == 0 || r > 0xffff {
			return '□'
		}
		return r
	}, text)
}

// fitted returns printable text of at most some width. It cuts the middle, since names that differ often do so at their ends.
func fitted(c Canvas, text string, size, width float64) string {
	text = present.Printable(text)
	runes := []rune(text)
	for kept := min(len(runes)-1, int(width)); kept > 0 && c.Measure(text, size) > width; kept-- {
		text = string(runes[:(kept+1)/2]) + "…" + string(runes[len(runes)-kept/2:])
	}
	return text
}

// wrapped breaks text into printable lines of at most some width.
func wrapped(c Canvas, text string, size, width float64) (lines []string) {
	// A sign stays on the line of the values at its sides.
	for word := range strings.SplitSeq(strings.ReplaceAll(present.Printable(text), " = ", "\x00"), " ") {
		word = fitted(c, strings.ReplaceAll(word, "\x00", " = "), size, width)
		if last := len(lines) - 1; last >= 0 && c.Measure(lines[last]+" "+word, size) <= width {
			lines[last] += " " + word
		} else if word != "" {
			lines = append(lines, word)
		}
	}
	return lines
}
