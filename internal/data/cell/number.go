// Package cell knows what the text in a table's cell can mean, and decides from
// a column's cells how each is read. Text files and workbooks share it.
package cell

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// The decimal marks.
const (
	Point = '.'
	Comma = ','
)

// Trim removes a cell's padding: white space, and the NULs of fixed-width exports.
func Trim(text []byte) []byte {
	visible := func(c byte) bool { return c > ' ' && c < utf8.RuneSelf }
	if len(text) == 0 || visible(text[0]) && visible(text[len(text)-1]) {
		return text
	}
	return bytes.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\ufeff' || r == '\u200b' })
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// leadingDigits returns how many digits text begins with.
func leadingDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// A numeral is a cell without the signs and symbols around its digits.
type numeral struct {
	body     []byte
	negative bool
}

// numeralOf strips a sign, an accountant's parentheses, a currency and a percent sign.
func numeralOf(text []byte) (numeral, bool) {
	if len(text) == 0 || isLetter(text[0]) {
		return numeral{}, false
	}
	if slices.Contains(text, 0xef) { // the first byte of every full-width form
		text = width.Fold.Bytes(text)
	}
	start, end := 0, len(text)
	for start < end && !isDigit(text[start]) && text[start] != Point && text[start] != Comma {
		start++
	}
	for start < end && !isDigit(text[end-1]) && text[end-1] != Point {
		end--
	}
	var around decoration
	ok := start < end && around.add(text[:start], true) && around.add(text[end:], false)
	ok = ok && around.opened == around.closed && around.signs+around.opened <= 1 && around.symbols <= 1
	return numeral{text[start:end], around.negative}, ok
}

// A decoration counts what stands around a number.
type decoration struct {
	signs, opened, closed, symbols int
	negative                       bool
}

func (d *decoration) add(text []byte, before bool) bool {
	for _, r := range string(text) {
		switch {
		case r == '-' || r == '−' || r == '–':
			d.signs++
			d.negative = true
		case r == '+' && before:
			d.signs++
		case r == '(' && before:
			d.opened++
			d.negative = true
		case r == ')' && !before:
			d.closed++
		case r == '$' || r == '%' && !before || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r):
			d.symbols++
		case !unicode.IsSpace(r):
			return false
		}
	}
	return true
}

// spell appends the numeral as strconv reads it, taking mark for the decimal
// mark. It fails unless the numeral is a number with that mark.
func (n numeral) spell(plain []byte, mark byte) ([]byte, bool) {
	if n.negative {
		plain = append(plain, '-')
	}
	signed := len(plain)
	plain, rest := appendWhole(plain, n.body, mark)
	digits := len(plain) - signed
	if len(rest) > 0 && rest[0] == mark {
		count := leadingDigits(rest[1:])
		plain, rest, digits = append(append(plain, Point), rest[1:1+count]...), rest[1+count:], digits+count
	}
	if len(rest) == 0 || digits == 0 {
		return plain, digits > 0
	}
	letter, rest, sign := rest[0]|0x20, rest[1:], ""
	for _, s := range [...][2]string{{"-", "-"}, {"−", "-"}, {"+", "+"}} {
		if after, ok := bytes.CutPrefix(rest, []byte(s[0])); ok {
			rest, sign = after, s[1]
			break
		}
	}
	// Fortran writes 1.5D+03.
	ok := (letter == 'e' || letter == 'd' && sign != "" && bytes.IndexByte(n.body, mark) >= 0) && len(rest) > 0
	return append(append(append(plain, 'e'), sign...), rest...), ok && leadingDigits(rest) == len(rest)
}

// appendWhole appends the digits before the decimal mark and returns what
// follows. They may be in groups of three or, as in India, twos and a last three.
func appendWhole(plain, body []byte, mark byte) (_, rest []byte) {
	first := leadingDigits(body)
	plain, rest = append(plain, body[:first]...), body[first:]
	separator, size := utf8.DecodeRune(rest)
	if first == 0 || first > 3 || body[0] == '0' || !separatesGroups(separator, mark) {
		return plain, rest
	}
	grouped, after, group := plain, rest, 0
	for bytes.HasPrefix(after, rest[:size]) {
		previous := group
		group = leadingDigits(after[size:])
		if group != 3 && (group != 2 || separator != Comma || previous == 3) {
			break
		}
		grouped, after = append(grouped, after[size:size+group]...), after[size+group:]
	}
	if group != 3 && bytes.HasPrefix(after, rest[:size]) || group == 2 {
		return plain, rest
	}
	return grouped, after
}

func separatesGroups(r rune, mark byte) bool {
	switch r {
	case Point, Comma:
		return r != rune(mark)
	case ' ', '\u00a0', '\u202f', '\u2009', '\'', '’':
		return true
	}
	return false
}

// reads reports whether the numeral is a number with the given decimal mark.
func (n numeral) reads(mark byte) bool {
	var buffer [48]byte
	_, ok := n.spell(buffer[:0], mark)
	return ok
}

// value returns the number with the given decimal mark. One too large is infinite.
func (n numeral) value(mark byte) (float64, bool) {
	var buffer [48]byte
	plain, ok := n.spell(buffer[:0], mark)
	if !ok {
		return 0, false
	}
	x, err := strconv.ParseFloat(string(plain), 64)
	return x, err == nil || math.IsInf(x, 0)
}

func (n numeral) has(c byte) bool { return bytes.IndexByte(n.body, c) >= 0 }

// twoWays returns the point of a numeral such as 1.234 or the comma of 1,234,
// which is either a decimal mark or a separator of thousands. Else it returns 0.
func (n numeral) twoWays() byte {
	whole := len(n.body) - 4
	if whole < 1 || whole > 3 || n.body[0] == '0' || leadingDigits(n.body) != whole || leadingDigits(n.body[whole+1:]) != 3 {
		return 0
	}
	if c := n.body[whole]; c == Point || c == Comma {
		return c
	}
	return 0
}
