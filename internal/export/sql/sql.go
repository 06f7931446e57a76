// Package sql writes a model as one SELECT, in the SQL that SQLite, DuckDB and PostgreSQL share.
package sql

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/export/recipe"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/spec"
)

// Options say what a query reads and gives.
type Options struct {
	Table      string
	Keep       []string
	UnseenMean bool
}

// TableName splits a name such as sales.homes or "my.homes" into its parts.
func TableName(name string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(name))
	reader.Comma, reader.LazyQuotes = '.', true
	lines, err := reader.ReadAll()
	if err != nil || len(lines) != 1 || slices.Contains(lines[0], "") {
		return nil, spec.Errorf("--table cannot be %q; expected a name such as homes or sales.homes, with double quotes round a part that holds a period", name)
	}
	return lines[0], nil
}

// A query is built in layers, each of which selects from the one before:
// the inputs, the selectors' choices, the scores and, for classes, their probabilities.
type query struct {
	*recipe.Recipe
	inputs  []string // the first layer's columns
	aliases map[string]bool
	err     error
}

// Write writes the query, or nothing if SQL cannot express the model.
func Write(w io.Writer, m *model.Model, options Options) error {
	table, err := TableName(options.Table)
	if err != nil {
		return err
	}
	r, ok := recipe.Scores(m, options.UnseenMean)
	q := &query{Recipe: r, aliases: map[string]bool{}}
	if !ok {
		q.refuse("the %s kernel", m.Kernel.Function.Kind)
		return q.err
	}
	q.checkNames()
	for i, part := range table {
		table[i] = q.identifier(part)
	}
	names, kept := m.Columns(), make([]string, len(options.Keep))
	for i, name := range options.Keep {
		if slices.Contains(names, name) || name == "" {
			return spec.Errorf("--keep cannot have a column named %q beside the predictions", name)
		}
		kept[i] = q.read(fmt.Sprint("kept", i+1), func() string { return q.source(name) })
	}
	choices := make([]string, len(q.Selectors))
	for i := range choices {
		choices[i] = q.selection(&q.Selectors[i])
	}
	scores := q.scores(m)

	if q.inputs == nil {
		q.inputs = []string{"1 AS unused"}
	}
	from := subquery(q.inputs, strings.Join(table, ".")+" AS t", "inputs")
	if len(choices) > 0 {
		from = subquery(slices.Concat([]string{"inputs.*"}, numbered(choices, "choice"), fence), from, "choices")
	}
	if len(m.Encoding.Classes) > 0 {
		from = subquery(slices.Concat(kept, numbered(scores, "score"), fence), from, "scores")
		scores = q.classes(m)
	}
	columns := slices.Concat(kept, scores)
	for i, name := range slices.Concat(options.Keep, names) {
		columns[i] += " AS " + q.identifier(name)
	}
	if q.err != nil {
		return q.err
	}
	_, err = io.WriteString(w, selectFrom(columns, from)+"\n")
	return err
}

// fence keeps an engine from copying a layer's expressions into every place that uses them.
var fence = []string{"ROW_NUMBER() OVER () AS once"}

func selectFrom(columns []string, from string) string {
	return "SELECT\n  " + strings.Join(columns, ",\n  ") + "\nFROM " + from
}

func subquery(columns []string, from, alias string) string {
	return "(" + selectFrom(columns, from) + ") AS " + alias
}

// numbered names each column by its position, from 1.
func numbered(columns []string, prefix string) []string {
	named := make([]string, len(columns))
	for i, column := range columns {
		named[i] = fmt.Sprintf("%s AS %s%d", column, prefix, i+1)
	}
	return named
}

// read returns alias, having made sure that the first layer has a column of that name.
func (q *query) read(alias string, column func() string) string {
	if !q.aliases[alias] {
		q.aliases[alias], q.inputs = true, append(q.inputs, column()+" AS "+alias)
	}
	return alias
}

// reader returns what names the numeric inputs, with their missing values filled or not.
func (q *query) reader(filled bool) func(int) string {
	return func(input int) string {
		prefix := "x"
		if !filled && input < len(q.Inputs.Means) {
			prefix = "unfilled"
		}
		return q.read(fmt.Sprint(prefix, input+1), func() string { return q.numeric(input, filled) })
	}
}

// scores returns each fit's linear prediction, or for a Poisson model its mean.
func (q *query) scores(m *model.Model) []string {
	values, input := make([]string, len(q.Summands)), q.reader(true)
	for i, s := range q.Summands {
		if s.Value != nil {
			values[i] = " * " + q.expression(s.Value, input, 0)
		}
	}
	scores, size := make([]string, len(q.Constants)), 0
	for k, constant := range q.Constants {
		items := []string{number(constant)}
		for i, s := range q.Summands {
			items = append(items, q.lookUp(s.Selectors, func(cell int) float64 { return s.Weights.At(cell, k) })+values[i])
		}
		for _, offset := range q.Inputs.Offsets {
			items = append(items, q.expression(offset, input, 0))
		}
		if scores[k] = sum(items, "\n  + "); m.Summary.Family == spec.Poisson {
			scores[k] = "EXP(" + scores[k] + ")"
		}
		if size += len(scores[k]); size > recipe.MaxBytes {
			q.refuse("a model this large, which would take over 2 GB")
			break
		}
	}
	return scores
}

// lookUp returns the value of the cell that some selectors pick.
func (q *query) lookUp(selectors []int, value func(cell int) float64) string {
	if len(selectors) == 0 {
		return number(value(0))
	}
	cell, cells := fmt.Sprint("choice", selectors[0]+1), q.Selectors[selectors[0]].Count
	for _, selector := range selectors[1:] {
		cell += fmt.Sprintf(" + %d * choice%d", cells, selector+1)
		cells *= q.Selectors[selector].Count
	}
	return among(cell, 0, cells, value)
}

// among returns the value of a cell in [first, end), halving the range until it is short.
func among(cell string, first, end int, value func(cell int) float64) string {
	if middle := (first + end) / 2; end-first > runSize {
		return fmt.Sprintf("CASE WHEN %s < %d THEN %s\n  ELSE %s END", cell, middle, among(cell, first, middle, value), among(cell, middle, end, value))
	}
	cases := "CASE " + cell
	for i := first; i < end; i++ {
		cases += fmt.Sprintf(" WHEN %d THEN %s", i, number(value(i)))
	}
	return cases + " END"
}

// classes returns the predicted class and then each one's probability, from the layer of scores.
func (q *query) classes(m *model.Model) []string {
	classes := m.Encoding.Classes
	if len(classes) > maxDepth {
		q.refuse("more than %d classes", maxDepth)
		return make([]string, 1+len(classes))
	}
	scores := slices.Repeat([]string{"0e0"}, len(classes)-len(q.Constants))
	for k := range q.Constants {
		scores = append(scores, fmt.Sprint("score", k+1))
	}
	slope, intercepts := recipe.Logits(m)
	columns := []string{"CASE WHEN score1 IS NULL THEN NULL"}
	for c, score := range scores {
		var beats []string
		odds := []string{"1e0"}
		for other, rival := range scores {
			lead := "(" + rival + " - " + score + ")"
			if m.Calibration != nil {
				lead = fmt.Sprintf("(%s * %s + %s)", number(slope), lead, number(intercepts[other]-intercepts[c]))
			}
			if other != c { // PostgreSQL fails where EXP overflows or underflows
				odds = append(odds, fmt.Sprintf("EXP(CASE WHEN %[1]s > 700 THEN 700 WHEN %[1]s < -700 THEN -700 ELSE %[1]s END)", lead))
			}
			if other > c { // a tie goes to the earlier class
				beats = append(beats, score+" >= "+rival)
			}
		}
		if beats != nil {
			columns[0] += fmt.Sprintf(" WHEN %s THEN %s", strings.Join(beats, " AND "), q.text(classes[c]))
		} else {
			columns[0] += " ELSE " + q.text(classes[c]) + " END"
		}
		columns = append(columns, "1e0 / ("+sum(odds, "\n  + ")+")")
	}
	return columns
}
