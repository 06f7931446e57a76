package formula

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/spec"
)

// levelKey is the same for spellings that differ only in Unicode form, letter case, typography or a final period.
func levelKey(spelling string) string { return strings.TrimSuffix(fold(spelling), ".") }

// isShortCode reports whether a level is so short that its letter case may carry meaning, as in Aa and AA.
func isShortCode(key string) bool { return utf8.RuneCountInString(key) <= 2 }

// capitals returns a spelling's upper-case letters, with a space for each lower-case one.
func capitals(spelling string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsUpper(r):
			return r
		case unicode.IsLower(r):
			return ' '
		}
		return -1
	}, spelling)
}

// LearnLevels sets a factor's levels from the spellings that its rows have, and
// returns a warning if it merged some. An error is a *Fault.
func (v *Variable) LearnLevels(counts []Count, levelCase spec.LevelCase) (warning string, err error) {
	v.Exact = levelCase == spec.KeepCase || v.Expr != nil
	groups := make(map[string][]Count, len(counts))
	var total float64
	for _, count := range counts {
		key := norm.NFC.String(count.Spelling)
		if !v.Exact {
			key = levelKey(key)
		}
		groups[key] = append(groups[key], count)
		total += count.Weight
	}
	type level struct {
		name      string
		value     float64 // orders numbers, and puts MissingLevel last
		spellings []Count
	}
	levels := make([]level, 0, len(groups))
	for _, spellings := range groups {
		l := level{name: commonest(spellings), spellings: spellings}
		if l.name == MissingLevel {
			l.value = math.Inf(1)
		} else if v.Expr != nil {
			l.value, _ = strconv.ParseFloat(l.name, 64) // levelName wrote it
		}
		levels = append(levels, l)
	}
	slices.SortFunc(levels, func(a, b level) int { return cmp.Or(cmp.Compare(a.value, b.value), strings.Compare(a.name, b.name)) })

	v.Levels, v.Shares, v.Spellings = make([]string, len(levels)), make([]float64, len(levels)), map[string]int{}
	var merged []string
	for i, l := range levels {
		v.Levels[i] = l.name
		for _, count := range l.spellings {
			v.Shares[i] += count.Weight / total
			if count.Spelling != l.name {
				v.Spellings[count.Spelling] = i
			}
			other := norm.NFC.String(count.Spelling)
			if other == l.name {
				continue
			}
			if levelCase == "" && isShortCode(levelKey(other)) && capitals(other) != capitals(l.name) {
				cause := fmt.Sprintf("the levels %q and %q differ only in letter case", l.name, other)
				return "", &Fault{Cause: cause, Remedy: "use --level-case merge if they are one level, or --level-case keep if they are two"}
			}
			merged = append(merged, fmt.Sprintf("%q as %q", other, l.name))
		}
	}
	if merged != nil {
		warning = fmt.Sprintf("in %s, levels that differ only in letter case, typography or a final period are merged: %s; --level-case keep holds them apart", v.Name, Some(merged))
	}
	return warning, nil
}

// commonest returns the spelling with the most rows, the first in byte order among equals, in composed form.
func commonest(spellings []Count) string {
	if len(spellings) == 1 {
		return norm.NFC.String(spellings[0].Spelling)
	}
	rows := map[string]int64{}
	for _, count := range spellings {
		rows[norm.NFC.String(count.Spelling)] += count.Rows
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(rows)), func(a, b string) int { return cmp.Compare(rows[a], rows[b]) })
}

// A dictionary finds the level that a spelling means.
type dictionary struct {
	exact map[string]int32
	loose map[string]int32 // by levelKey; nil if the factor is Exact
}

func newDictionary(v *Variable) dictionary {
	d := dictionary{exact: make(map[string]int32, len(v.Levels))}
	if !v.Exact {
		d.loose = make(map[string]int32, len(v.Levels))
	}
	for level, name := range v.Levels {
		d.exact[name] = int32(level)
		if key := levelKey(name); !v.Exact && !isShortCode(key) {
			d.loose[key] = int32(level)
		}
	}
	for spelling, level := range v.Spellings {
		d.exact[spelling] = int32(level)
	}
	return d
}

func (d dictionary) find(spelling string) (level int32, ok bool) {
	if level, ok = d.exact[spelling]; ok {
		return level, true
	}
	if level, ok = d.exact[norm.NFC.String(spelling)]; ok {
		return level, true
	}
	level, ok = d.loose[levelKey(spelling)]
	return level, ok
}

// A labeller turns the numbers of a factor into labels.
type labeller struct {
	labels data.Labels
	small  [256]int32 // the code of each small whole number, counted from 1
	codes  map[float64]int32
}

// label returns the labels of values, where NaN is missing. They last until the next call.
func (l *labeller) label(values []float64) data.Labels {
	const remembered = 1 << 17
	if l.codes == nil || len(l.codes) > remembered {
		*l = labeller{codes: map[float64]int32{}}
	}
	l.labels.Codes = resized(l.labels.Codes, len(values))
	for i, value := range values {
		if whole := uint8(int64(value)); float64(whole) == value {
			if l.small[whole] == 0 {
				l.small[whole] = l.code(value) + 1
			}
			l.labels.Codes[i] = l.small[whole] - 1
		} else {
			l.labels.Codes[i] = l.code(value)
		}
	}
	return l.labels
}

func (l *labeller) code(value float64) int32 {
	if math.IsNaN(value) {
		return -1
	}
	code, ok := l.codes[value]
	if !ok {
		code = int32(len(l.labels.Levels))
		l.codes[value] = code
		l.labels.Levels = append(l.labels.Levels, levelName(value))
	}
	return code
}

// A recoder translates labels to other codes. It looks each level up once in a
// block, and never touches the levels that the block does not use.
type recoder struct {
	known []int32 // for each code, counted from −1, what it translates to
	stamp []uint64
	block uint64
}

// recode sets out to the translation of each row, with MissingLevel for a missing one.
func (r *recoder) recode(labels data.Labels, out []int32, translate func(spelling string) int32) {
	if short := len(labels.Levels) + 1 - len(r.known); short > 0 {
		r.known = append(r.known, make([]int32, short)...)
		r.stamp = append(r.stamp, make([]uint64, short)...)
	}
	r.block++
	for row, code := range labels.Codes[:len(out)] {
		if r.stamp[code+1] != r.block {
			spelling := MissingLevel
			if code >= 0 {
				spelling = labels.Levels[code]
			}
			r.known[code+1], r.stamp[code+1] = translate(spelling), r.block
		}
		out[row] = r.known[code+1]
	}
}

// A reader takes the values of a side's variables from cells.
type reader struct {
	calculator
	recoder
	labellers map[*Variable]*labeller
}

// labels returns a factor's label in each row.
func (r *reader) labels(v *Variable, cells *Cells) (data.Labels, error) {
	if v.Expr == nil {
		return cells.Texts[r.side.Columns.Texts[v.Text]], nil
	}
	values := r.evaluate(v.Expr, cells, nil, 0)
	for row, value := range values {
		if !isFinite(value) && !cells.lacks(row) && !r.missing(v.Expr, cells, row) {
			return data.Labels{}, r.undefined(v.Name, v.Expr, cells, row)
		}
	}
	if r.labellers == nil {
		r.labellers = map[*Variable]*labeller{}
	}
	if r.labellers[v] == nil {
		r.labellers[v] = &labeller{}
	}
	return r.labellers[v].label(values), nil
}

// columnOf returns the name of the first input that a variable reads.
func (s *Side) columnOf(v *Variable) string {
	if v.Expr == nil {
		return s.Texts[v.Text]
	}
	for input := range v.Expr.inputs() {
		return s.Numbers[input]
	}
	return v.Name
}
