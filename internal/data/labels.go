package data

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Labeler builds a block's Labels a cell at a time, for formats whose cells
// have types. The zero Labeler is empty.
type Labeler struct {
	Labels
	texts   map[string]int32
	numbers map[float64]int32
}

// Reset empties the labeler and keeps its memory.
func (l *Labeler) Reset() {
	l.Codes, l.Levels = l.Codes[:0], l.Levels[:0]
	clear(l.texts)
	clear(l.numbers)
}

// Add appends a cell of text. Only "" is missing. Bytes that are not UTF-8 are quoted, so that a model can save them.
func (l *Labeler) Add(text string) {
	if text == "" {
		l.Codes = append(l.Codes, -1)
		return
	}
	code, ok := l.texts[text]
	if !ok {
		if l.texts == nil {
			l.texts = map[string]int32{}
		}
		text, code = strings.Clone(text), int32(len(l.Levels))
		if l.texts[text] = code; !utf8.ValidString(text) {
			text = strconv.Quote(text)
		}
		l.Levels = append(l.Levels, text)
	}
	l.Codes = append(l.Codes, code)
}

// AddNumber appends a number in its shortest form, such as 1 for 1.0. NaN is missing.
func (l *Labeler) AddNumber(number float64) {
	if math.IsNaN(number) {
		l.Add("")
	} else if code, ok := l.numbers[number]; ok {
		l.Codes = append(l.Codes, code)
	} else {
		if l.numbers == nil {
			l.numbers = map[float64]int32{}
		}
		l.Add(string(AppendNumber(nil, number)))
		l.numbers[number] = l.Codes[len(l.Codes)-1]
	}
}

// AppendNumber appends the shortest text that reads back as the number, with
// an exponent only where it is very large or very small.
func AppendNumber(text []byte, number float64) []byte {
	if number == 0 {
		return append(text, '0')
	}
	if size := math.Abs(number); size < 1e-5 || size >= 1e21 {
		return strconv.AppendFloat(text, number, 'e', -1, 64)
	}
	return strconv.AppendFloat(text, number, 'f', -1, 64)
}

// TextAsNumber reads a cell that is stored as text where a number is wanted.
// A missing cell is NaN.
func TextAsNumber(text string) (float64, error) {
	if text = strings.TrimSpace(text); text == "" || text == "NA" {
		return math.NaN(), nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.ContainsAny(text, "_xX") {
		return 0, fmt.Errorf("cannot read %.60q as a number", text)
	}
	return number, nil
}

// At returns row i, or "" if it is missing.
func (l Labels) At(i int) string {
	if l.Codes[i] < 0 {
		return ""
	}
	return l.Levels[l.Codes[i]]
}
