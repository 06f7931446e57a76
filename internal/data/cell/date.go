package cell

import (
	"bytes"
	"math"
	"strings"
	"time"
)

// The orders of a date such as 01/02/2024.
const (
	dayFirst = iota
	monthFirst
)

// A date is a cell's days since 1970-01-01 in each order, where it has one.
type date struct {
	days  [2]float64
	valid [2]bool
}

// dateOf reads a date, a date and a time, or a time alone, which is part of a day.
// A time is in UTC unless it gives its offset.
func dateOf(text []byte) (d date, ok bool) {
	if len(text) < 4 || len(text) > 48 {
		return d, false
	}
	c := cursor{text: text}
	if n := leadingDigits(text); n > 0 && n <= 2 && text[n] == ':' {
		d.valid = [2]bool{true, true}
	} else if d = c.calendar(); !d.valid[dayFirst] && !d.valid[monthFirst] {
		return d, false
	} else if c.done() {
		return d, true
	} else if !c.take('T') && !c.gap() {
		return d, false
	}
	part := c.clock() / 86400
	d.days[dayFirst] += part
	d.days[monthFirst] += part
	return d, !c.failed && c.done()
}

// A cursor reads a date's fields in turn, and remembers if one was wrong.
type cursor struct {
	text   []byte
	at     int
	failed bool
}

func (c *cursor) done() bool { return c.at == len(c.text) }

func (c *cursor) take(b byte) bool {
	if c.done() || c.text[c.at] != b {
		return false
	}
	c.at++
	return true
}

// takeAny skips the first of some words that comes next, if any does.
func (c *cursor) takeAny(words ...string) bool {
	for _, word := range words {
		if rest := c.text[c.at:]; len(rest) >= len(word) && string(rest[:len(word)]) == word {
			c.at += len(word)
			return true
		}
	}
	return false
}

// gap skips commas and spaces, and reports whether there were any.
func (c *cursor) gap() bool {
	start := c.at
	for c.take(',') || c.take(' ') || c.takeAny("\u00a0", "\u202f") {
	}
	return c.at > start
}

// number reads between fewest and most digits.
func (c *cursor) number(fewest, most int) (value, digits int) {
	for ; digits < most && !c.done() && isDigit(c.text[c.at]); digits++ {
		value = 10*value + int(c.text[c.at]-'0')
		c.at++
	}
	c.failed = c.failed || digits < fewest
	return value, digits
}

func (c *cursor) field(fewest int) int {
	value, _ := c.number(fewest, 2)
	return value
}

func (c *cursor) letters() []byte {
	start := c.at
	for !c.done() && isLetter(c.text[c.at]) {
		c.at++
	}
	return c.text[start:c.at]
}

// name reads one of the English names from first to last, or at least three letters of it.
func name[T interface {
	~int
	String() string
}](c *cursor, first, last T) (int, bool) {
	start := c.at
	word := c.letters()
	for value := first; value <= last && len(word) >= 3; value++ {
		full := value.String()
		if word[0]&^0x20 == full[0] && len(word) <= len(full) && strings.EqualFold(full[:len(word)], string(word)) {
			c.take('.')
			return int(value), true
		}
	}
	c.at = start
	return 0, false
}

func (c *cursor) month() int {
	month, ok := name(c, time.January, time.December)
	c.failed = c.failed || !ok
	return month
}

// ordinals are the endings of 1st, 2nd and the rest.
var ordinals = []string{"st", "nd", "rd", "th"}

// year reads four digits, or two for 1969 to 2068 as POSIX does.
func (c *cursor) year() (year int, short bool) {
	year, digits := c.number(2, 4)
	c.failed = c.failed || digits == 3
	if digits == 2 {
		return 1969 + (year+31)%100, true
	}
	return year, false
}

// separator reads the byte between two fields, or returns 0.
func (c *cursor) separator() byte {
	for _, b := range []byte("-/.") {
		if c.take(b) {
			return b
		}
	}
	return 0
}

func (c *cursor) expect(b byte) { c.failed = !c.take(b) || c.failed }

// calendar reads 2024-01-31, 31/01/2024, 1/31/24, 31 Jan 2024, Jan 31, 2024 and their like.
func (c *cursor) calendar() date {
	if d, ok := isoDate(c.text); ok {
		c.at = len(time.DateOnly)
		return date{[2]float64{d, d}, [2]bool{true, true}}
	}
	skip := func() { c.separator(); c.gap() }
	if _, ok := name(c, time.Sunday, time.Saturday); ok {
		c.gap()
	}
	first, digits := c.number(0, 4)
	separator := c.separator()
	// Where periods separate, a space may follow each: 31. 1. 2024.
	spaced := separator == '.' && c.gap()
	expect := func() {
		if c.expect(separator); spaced {
			c.gap()
		}
	}
	switch {
	case digits == 4 && separator != 0:
		month, named := name(c, time.January, time.December)
		if !named {
			month = c.field(1)
		}
		expect()
		day := c.field(1)
		return c.date(first, [2]int{month, month}, [2]int{day, day})
	case digits == 4 && c.takeAny("年", "년 ", "년"):
		month := c.field(1)
		c.failed = !c.takeAny("月", "월 ", "월") || c.failed
		day := c.field(1)
		c.failed = !c.takeAny("日", "일") || c.failed
		return c.date(first, [2]int{month, month}, [2]int{day, day})
	case digits > 2 || digits == 0 && separator != 0:
		return date{}
	case separator != 0 && !c.done() && isDigit(c.text[c.at]):
		second, secondDigits := c.number(1, 2)
		expect()
		year, short := c.year()
		// 1.2.10 is more often a version.
		c.failed = c.failed || short && separator == '.' && digits+secondDigits < 4
		return c.date(year, [2]int{second, first}, [2]int{first, second})
	}
	if digits > 0 {
		c.takeAny(ordinals...)
	}
	c.gap()
	day, month := first, c.month()
	if c.failed {
		return date{}
	}
	if skip(); digits == 0 {
		day = c.field(1)
		c.takeAny(ordinals...)
		at := c.at
		skip()
		c.failed = c.failed || c.at == at
	}
	year, _ := c.year()
	return c.date(year, [2]int{month, month}, [2]int{day, day})
}

// isoDate is a short cut for text that begins as 2024-01-31 does.
func isoDate(text []byte) (float64, bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	var largest byte
	pair := func(at int) int {
		tens, ones := text[at]-'0', text[at+1]-'0'
		largest = max(largest, tens, ones)
		return 10*int(tens) + int(ones)
	}
	days, ok := daysOf(100*pair(0)+pair(2), pair(5), pair(8))
	return days, ok && largest <= 9
}

// daysOf returns the days since 1970-01-01, if there is such a date.
func daysOf(year, month, day int) (float64, bool) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return float64(t.Unix() / 86400), month >= 1 && month <= 12 && day >= 1 && (day <= 28 || t.Day() == day)
}

// date returns the date with the month and day that each order gives.
func (c *cursor) date(year int, months, days [2]int) (d date) {
	for order := 0; order < len(d.days) && !c.failed; order++ {
		d.days[order], d.valid[order] = daysOf(year, months[order], days[order])
	}
	return d
}

// clock reads a time such as 13:05, 1:05:09 PM or 13:05:09.25+01:00, as seconds since midnight in UTC.
func (c *cursor) clock() float64 {
	hour := c.field(1)
	c.expect(':')
	minute, second, fraction := c.field(2), 0, 0.0
	if c.take(':') {
		if second = c.field(2); c.take('.') || c.take(',') {
			parts, digits := c.number(1, 9)
			fraction = float64(parts) / math.Pow10(digits)
		}
	}
	c.gap()
	suffix := c.letters()
	is := func(word string) bool { return bytes.EqualFold(suffix, []byte(word)) }
	switch {
	case len(suffix) == 0 || is("Z") || is("UTC") || is("GMT"):
	case is("AM") && hour <= 12:
		hour %= 12
	case is("PM") && hour <= 12:
		hour = hour%12 + 12
	default:
		c.failed = true
	}
	c.failed = c.failed || hour*60+minute > 24*60 || minute > 59 || second > 60
	return float64((hour*60+minute-c.offset())*60+second) + fraction
}

// offset reads +01, -0130 or +01:30 as minutes, if it is there.
func (c *cursor) offset() int {
	sign := 1
	if c.take('-') {
		sign = -1
	} else if !c.take('+') {
		return 0
	}
	hours := c.field(2)
	c.take(':')
	c.failed = c.failed || hours > 14
	minutes := c.field(0)
	if c.gap() { // the zone's name adds nothing
		c.letters()
	}
	return sign * (60*hours + minutes)
}
