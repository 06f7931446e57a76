package sql

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/export/recipe"
	"github.com/ridge/ridge/internal/formula"
)

// source returns a column of the user's table. It is qualified because SQLite would read an unknown "name" as text.
func (q *query) source(name string) string { return "t." + q.identifier(name) }

// checkNames refuses columns that most engines would take for one.
func (q *query) checkNames() {
	seen := map[string]string{}
	for _, name := range slices.Concat(q.Inputs.Numbers, q.Inputs.Texts) {
		key := strings.ToLower(name)
		if other, ok := seen[key]; ok && other != name {
			q.refuse("the columns %q and %q, whose names differ only in letter case", other, name)
		}
		seen[key] = name
	}
}

// trimmed returns a column as text without padding.
func trimmed(column string) string { return "TRIM(CAST(" + column + " AS VARCHAR))" }

// isMissing returns the condition that a column is null or is spelled as a missing value.
func (q *query) isMissing(column string) string {
	tokens := q.Missing.Texts()
	for i, token := range tokens {
		tokens[i] = q.text(token)
	}
	return fmt.Sprintf("%s IS NULL OR %s IN (%s)", column, trimmed(column), strings.Join(tokens, ", "))
}

// numeric returns a numeric input, which is null if it is missing and not filled, or cannot be read.
func (q *query) numeric(input int, filled bool) string {
	column := q.source(q.Inputs.Numbers[input])
	fill := "NULL"
	if filled = filled && input < len(q.Inputs.Means); filled {
		fill = number(q.Inputs.Means[input])
	}
	value := "CAST(" + column + " AS DOUBLE PRECISION)"
	cases := "CASE"
	if q.IsDate(input) {
		cases += dateCases(trimmed(column))
	} else {
		for _, token := range q.Missing.Numbers() {
			cases += fmt.Sprintf(" WHEN %s = %s THEN %s", value, number(token), fill)
		}
		// SQLite casts any text to a number, mostly 0, which is then not equal to the text.
		cases += fmt.Sprintf(" WHEN %[1]s = %[2]s THEN %[1]s", value, column)
	}
	if filled {
		cases += fmt.Sprintf(" WHEN %s THEN %s", q.isMissing(column), fill)
	}
	return cases + " END"
}

// dateCases turn ISO 8601 text into days since 1970-01-01. Engines agree on that text, and on no function of dates.
func dateCases(text string) string {
	year, month, day := field(text, 1, 4), field(text, 6, 2), field(text, 9, 2)
	// Years are counted from March, so that a leap day is the last of its year.
	years := fmt.Sprintf("FLOOR(%s + (%s - 3) / 12)", year, month)
	days := fmt.Sprintf("365 * %[1]s + FLOOR(%[1]s / 4) - FLOOR(%[1]s / 100) + FLOOR(%[1]s / 400)"+
		" + FLOOR((153 * (%[2]s + CASE WHEN %[2]s < 3 THEN 9 ELSE -3 END) + 2) / 5) + %[3]s - 719469", years, month, day)
	return fmt.Sprintf("\n      WHEN %[1]s LIKE '____-__-__%%' THEN %[2]s\n        + CASE WHEN %[1]s LIKE '__________' THEN 0 ELSE %[3]s END\n      WHEN %[1]s LIKE '__:__%%' THEN %[4]s",
		text, days, clock("SUBSTRING("+text+", 12)"), clock(text))
}

// clock returns the fraction of a day in UTC that text such as 13:05:09.25+01:00 stands for. Any part may be absent from its end.
func clock(text string) string {
	zone := "LTRIM(" + text + ", '0123456789:. ')"
	seconds := field("REPLACE("+text+", "+zone+", '')", 7, 20)
	digits := "REPLACE(" + zone + ", ':', '')"
	offset := fmt.Sprintf("CASE SUBSTRING(%s, 1, 1) WHEN '+' THEN 1 WHEN '-' THEN -1 WHEN 'Z' THEN 0 WHEN '' THEN 0 END * (60 * %s + %s)",
		zone, field(digits, 2, 2), field(digits, 4, 2))
	return fmt.Sprintf("((60 * %s + %s - %s) * 60 + %s) / 86400", field(text, 1, 2), field(text, 4, 2), offset, seconds)
}

// field returns some digits of a text as a number, or 0 if the text ends before them.
func field(text string, first, count int) string {
	return fmt.Sprintf("CAST('0' || SUBSTRING(%s, %d, %d) AS DOUBLE PRECISION)", text, first, count)
}

func choice(c int) string {
	if c == recipe.None {
		return "NULL"
	}
	return fmt.Sprint(c)
}

// selection returns a selector's choice, from the columns of the layer that reads the inputs.
func (q *query) selection(s *recipe.Selector) string {
	var cases strings.Builder
	if s.Expr == nil {
		column := q.read(fmt.Sprint("text", s.Text+1), func() string {
			return "COALESCE(" + trimmed(q.source(q.Inputs.Texts[s.Text])) + ", '')"
		})
		cases.WriteString("CASE " + column)
		for _, spelling := range slices.Concat(s.Spellings, truthValues(s.Spellings)) {
			fmt.Fprintf(&cases, " WHEN %s THEN %d", q.text(spelling.Text), spelling.Choice)
		}
		for _, token := range q.Missing.Texts() {
			fmt.Fprintf(&cases, " WHEN %s THEN %s", q.text(token), choice(s.Missing))
		}
		return cases.String() + " ELSE " + choice(s.Unseen) + " END"
	}
	value := q.expression(s.Expr, q.reader(s.Filled), 0)
	fmt.Fprintf(&cases, "CASE WHEN %s IS NULL THEN %s", value, choice(s.Missing))
	for _, r := range s.Ranges {
		switch {
		case r.Low == r.High:
			fmt.Fprintf(&cases, " WHEN %s = %s THEN %d", value, number(r.High), r.Choice)
		case math.IsInf(r.High, 1):
			return fmt.Sprintf("%s ELSE %d END", &cases, r.Choice)
		case s.Origins != nil: // the pieces leave no gaps
			fmt.Fprintf(&cases, " WHEN %s <= %s THEN %d", value, number(r.High), r.Choice)
		default:
			fmt.Fprintf(&cases, " WHEN %s BETWEEN %s AND %s THEN %d", value, number(r.Low), number(r.High), r.Choice)
		}
	}
	return cases.String() + " ELSE " + choice(s.Unseen) + " END"
}

// truthValues returns how a Boolean column spells a factor of yes and no, or T and F, since DuckDB imports those as Boolean.
func truthValues(spellings []recipe.Spelling) (more []recipe.Spelling) {
	for _, spelling := range spellings {
		switch strings.ToLower(spelling.Text) {
		case "yes", "t":
			more = append(more, recipe.Spelling{Text: "true", Choice: spelling.Choice})
		case "no", "f":
			more = append(more, recipe.Spelling{Text: "false", Choice: spelling.Choice})
		case formula.MissingLevel:
		default:
			return nil
		}
	}
	return more
}
