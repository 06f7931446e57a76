// Package datatest lets tests of the formats state a table as text.
package datatest

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Write returns the path of a new file in a folder of its own.
func Write(t testing.TB, name, contents string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Print reads a source, again after a revision, and returns a line of names and
// kinds and then a line for each row, with bars between the cells.
func Print(t testing.TB, source data.Source) (string, error) {
	t.Helper()
	table, err := source.Open(t.Context())
	if err != nil {
		return "", err
	}
	defer func() {
		if err := table.Close(); err != nil {
			t.Error(err)
		}
	}()
	for {
		if text, err := PrintTable(t, table); !errors.Is(err, data.ErrRevised) {
			return text, err
		}
	}
}

// PrintTable is Print for one reading of an open table. It checks that the blocks count their rows.
func PrintTable(t testing.TB, table data.Table) (string, error) {
	t.Helper()
	request := Everything(table.Schema())
	var header []string
	for _, column := range table.Schema().Columns {
		header = append(header, column.Name+":"+[]string{"number", "date", "text", "empty"}[column.Kind])
	}
	lines := []string{strings.Join(header, "|")}
	err := pass.Each(team.New(t.Context(), 1, nil), table.Parts(t.Context(), request), func(block *data.Block) error {
		if rows := int64(len(lines) - 1); block.First != rows {
			t.Errorf("a block after %d rows begins at %d", rows, block.First)
		}
		for i := range block.Rows {
			lines = append(lines, printRow(block, i, request))
		}
		return nil
	})
	return strings.Join(lines, "\n") + "\n", err
}

func printRow(block *data.Block, i int, request data.Request) string {
	cells := make([]string, len(request.Numbers)+len(request.Texts))
	for k, j := range request.Numbers {
		numbers, stride := block.Column(k, len(request.Numbers))
		if cells[j] = "NA"; !math.IsNaN(numbers[i*stride]) {
			cells[j] = strconv.FormatFloat(numbers[i*stride], 'g', -1, 64)
		}
	}
	for k, j := range request.Texts {
		if cells[j] = "NA"; block.Texts[k].Codes[i] >= 0 {
			cells[j] = block.Texts[k].At(i)
		}
	}
	return strings.Join(cells, "|")
}

// Everything requests each column as what it holds.
func Everything(schema *data.Schema) (request data.Request) {
	for j, column := range schema.Columns {
		if column.Kind == data.Text {
			request.Texts = append(request.Texts, j)
		} else {
			request.Numbers = append(request.Numbers, j)
		}
	}
	return request
}
