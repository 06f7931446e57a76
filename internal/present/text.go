// Package present writes results as text for people.
package present

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns text with everything that could drive a terminal (control
// characters, changes of writing direction, bytes that are not UTF-8) spelled
// out as in a Go string.
func Printable(text string) string { return spelledOut(text, "") }

func spelledOut(text, except string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(except, r) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// Screen returns a writer for a terminal, which makes all but line feeds and tabs printable.
func Screen(terminal io.Writer) io.Writer { return screen{terminal} }

type screen struct{ terminal io.Writer }

func (s screen) Write(text []byte) (int, error) {
	shown := spelledOut(string(text), "\n\t")
	if _, err := io.WriteString(s.terminal, shown); err != nil {
		return 0, err
	}
	return len(text), nil
}

// A page collects lines of text. Whatever is put on it is made printable.
type page struct{ strings.Builder }

const pageWidth = 100

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(Printable(fmt.Sprintf(format, args...)), " "))
	p.WriteByte('\n')
}

// gap separates two sections.
func (p *page) gap() {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
}

// wrap writes a paragraph that starts with lead, and indents its later lines as far.
func (p *page) wrap(lead, text string) { p.wrapWords(lead, strings.Fields(text)) }

// list is wrap for figures, which it never splits.
func (p *page) list(lead string, items figures) {
	if len(items) == 0 {
		return
	}
	words := slices.Clone(items)
	for i := range len(words) - 1 {
		words[i] += ","
	}
	if lead == "" {
		words[0] = capitalised(words[0])
	}
	p.wrapWords(lead, words)
}

func (p *page) wrapWords(lead string, words []string) {
	line, indent := lead, strings.Repeat(" ", width(lead))
	for i, word := range words {
		switch {
		case i == 0:
			line += word
		case width(line)+1+width(word) > pageWidth:
			p.line("%s", line)
			line = indent + word
		default:
			line += " " + word
		}
	}
	p.line("%s", line)
}

// Formatted returns a value to four significant digits, or with all its whole digits
// up to nine. It is empty for NaN.
func Formatted(value float64) string {
	size := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return ""
	case math.IsInf(value, 0):
		return strings.TrimPrefix(fmt.Sprint(value), "+")
	case size == 0:
		return "0"
	case size < 1e-4 || size >= 1e9:
		return strconv.FormatFloat(value, 'e', 3, 64)
	case size >= 999.95:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return fmt.Sprintf("%#.4g", value)
}

// Brief is Formatted for use in a sentence: 5, not 5.000.
func Brief(value float64) string {
	digits, exponent, scientific := strings.Cut(Formatted(value), "e")
	if strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if scientific {
		return digits + "e" + exponent
	}
	return digits
}

// Count returns a number of things, such as "1 row" or "4,177 rows".
func Count[N int | int64](n N, thing string) string {
	switch {
	case n == 1:
		return "1 " + thing
	case strings.HasSuffix(thing, "s"):
		return Grouped(n) + " " + thing + "es"
	}
	return Grouped(n) + " " + thing + "s"
}

// Grouped writes a count with commas.
func Grouped[N int | int64](n N) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Shorten cuts text that is longer than a few lines, such as a formula that names thousands of terms.
func Shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit-1, text)
}

// figures joins the named values that are defined, as in "R² 0.51, σ 54.2".
type figures []string

func (f *figures) add(name string, value float64) {
	if !math.IsNaN(value) {
		*f = append(*f, name+" "+Brief(value))
	}
}

func (f figures) String() string { return strings.Join(f, ", ") }

// Paragraph returns text as wrap writes it.
func Paragraph(lead, text string) string {
	var p page
	p.wrap(lead, text)
	return p.String()
}
