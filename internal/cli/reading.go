package cli

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

func readingTopic(r *model.Reading) topic {
	same := func(text string) string { return text }
	return topic{"Reading the data", []flag{
		{"targets", word(&r.Targets, "FILE"), "take the targets, and a genotype file's covariates, from a second file"},
		{"na", repeated(&r.NA, "TOKEN", func(text string) (string, error) { return text, nil }, same), "another cell that means missing (repeatable)"},
		{"decimal", choice(&r.Decimal, "MARK", "point", "comma"), "point or comma, where the file does not show which"},
		{"date-order", choice(&r.DateOrder, "ORDER", "dmy", "mdy"), "dmy or mdy, where the file does not show which"},
		{"encoding", word(&r.Encoding, "NAME"), "the encoding of text that is not Unicode, such as windows-1252"},
		{"sheet", word(&r.Sheet, "NAME"), "a workbook's sheet (default: the first)"},
	}}
}

// sources returns the data at a path, with its targets, and the data at test, or nil if that is empty.
// Each file gets the base options, and those of the flags that its format takes.
func sources(r *model.Reading, base data.Options, path, test string) (source, testSource data.Source) {
	base.NA, base.Decimal, base.DateOrder, base.Encoding, base.Sheet = r.NA, r.Decimal, r.DateOrder, r.Encoding, r.Sheet
	paths := append([]string{path}, slices.DeleteFunc([]string{r.Targets, test}, func(path string) bool { return path == "" })...)
	shares := base.Share(paths...)
	source = data.FileWith(path, shares[0])
	if r.Targets != "" {
		shares[1].Once = false // a join reads the targets before the rows
		source = data.WithTargets(source, data.FileWith(r.Targets, shares[1]))
	}
	if test != "" {
		testSource = data.FileWith(test, shares[len(shares)-1])
	}
	return source, testSource
}

// differences holds the names that --penalty-matrix takes in place of a file.
var differences = map[string]int{"diff1": 1, "diff2": 2}

// readPenaltyMatrix returns the matrix that --penalty-matrix names.
func readPenaltyMatrix(ctx context.Context, name string) (matrix *ridge.PenaltyMatrix, err error) {
	if order := differences[name]; order > 0 {
		return &ridge.PenaltyMatrix{Differences: order}, nil
	}
	table, err := data.File(name).Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	for err = data.ErrRevised; errors.Is(err, data.ErrRevised); {
		matrix, err = collectMatrix(ctx, table)
	}
	if err == nil && len(matrix.Rows) == 0 {
		err = &data.Error{File: name, Cause: "the penalty matrix has no rows"}
	}
	return matrix, err
}

func collectMatrix(ctx context.Context, table data.Table) (*ridge.PenaltyMatrix, error) {
	matrix, schema := new(ridge.PenaltyMatrix), table.Schema()
	var request data.Request
	for j, column := range schema.Columns {
		if column.Name != "" { // R and pandas write row names under none
			matrix.Terms, request.Numbers = append(matrix.Terms, column.Name), append(request.Numbers, j)
		}
	}
	return matrix, pass.Each(team.New(ctx, 1, nil), table.Parts(ctx, request), func(block *data.Block) error {
		for i := range block.Rows {
			row := make([]float64, len(matrix.Terms))
			for j := range row {
				numbers, stride := block.Column(j, len(row))
				if row[j] = numbers[i*stride]; math.IsNaN(row[j]) || math.IsInf(row[j], 0) {
					return &data.Error{File: schema.Name, Row: block.First + int64(i) + 1, Column: matrix.Terms[j], Cause: "a penalty matrix needs a finite number in every cell", Remedy: "write 0 for no penalty"}
				}
			}
			matrix.Rows = append(matrix.Rows, row)
		}
		return nil
	})
}
