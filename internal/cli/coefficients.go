package cli

import (
	"context"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

func coefficientsFlag(path *string) flag {
	return flag{"coefficients", word(path, "FILE"), "write every coefficient as a table: CSV, or by FILE's extension"}
}

func (s *session) createCoefficients(path string) (*tableFile, error) {
	if isArray(path) {
		return nil, spec.Errorf("--coefficients: a .npy array cannot hold the terms' names; write CSV, or load the model file with numpy.load")
	}
	return s.createTable("--coefficients", path)
}

// coefficientRows is the number of rows that a worker formats at a time.
const coefficientRows = 4096

// writeCoefficients writes a row for each term of each fit, unless to is nil.
func writeCoefficients(ctx context.Context, to *tableFile, summary *ridge.Summary) error {
	if to == nil {
		return nil
	}
	texts := []string{"target", "term"}
	if summary.Family.HasClasses() {
		texts = []string{"target", "class", "term"}
	}
	var columns []data.Column
	for _, name := range texts {
		columns = append(columns, data.Column{Name: name, Kind: data.Text})
	}
	for _, name := range []string{"estimate", "standardized", "scale", "std_error", "posterior_sd"} {
		columns = append(columns, data.Column{Name: name, Kind: data.Number})
	}
	writer, err := to.begin(columns)
	if err != nil {
		return err
	}
	err = pass.Run(team.New(ctx, 0, nil), coefficientParts(summary), func() pass.Reducer[*data.Block] {
		batch := writer.NewBatch()
		return pass.Reducer[*data.Block]{Add: batch.Add, Flush: batch.Flush}
	})
	if err != nil {
		return err
	}
	return writer.Close()
}

func coefficientParts(summary *ridge.Summary) pass.Parts[*data.Block] {
	return func(yield func(pass.Part[*data.Block], error) bool) {
		for k := range summary.Fits {
			for first := 0; first < len(summary.Terms); first += coefficientRows {
				part := func(use func(*data.Block) error) error {
					return use(coefficientBlock(summary, k, first, min(coefficientRows, len(summary.Terms)-first)))
				}
				if !yield(part, nil) {
					return
				}
			}
		}
	}
}

// coefficientBlock returns the rows of fit k for the terms [first, first+rows).
func coefficientBlock(summary *ridge.Summary, k, first, rows int) *data.Block {
	const width = 5
	block := &data.Block{First: int64(k*len(summary.Terms) + first), Rows: rows, Stride: width, Numbers: make([]float64, 0, rows*width)}
	same, terms := make([]int32, rows), make([]int32, rows)
	for i := range rows {
		c := summary.Coefficient(k, first+i)
		block.Numbers = append(block.Numbers, c.Estimate, c.Standardized, c.Scale, c.StdError, c.PosteriorSD)
		terms[i] = int32(i)
	}
	block.Texts = []data.Labels{{Codes: same, Levels: []string{summary.Fits[k].Target}}}
	if summary.Family.HasClasses() {
		block.Texts = append(block.Texts, data.Labels{Codes: same, Levels: []string{summary.Fits[k].Class}})
	}
	block.Texts = append(block.Texts, data.Labels{Codes: terms, Levels: summary.Terms[first : first+rows]})
	return block
}
