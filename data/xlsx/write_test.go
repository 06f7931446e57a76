package xlsx

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

func TestWrittenTextStaysText(t *testing.T) {
	path, err := datatest.Save(t, "out.xlsx", data.Columns(data.Texts("=name", []string{"=1+1", "007"}), data.Numbers("p", []float64{1.0 / 3, math.NaN()})))
	datatest.Must(t, err)
	book, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true})
	datatest.Must(t, err)
	for cell, want := range map[string]string{"A1": "=name", "A2": "=1+1", "A3": "007", "B2": "0.333333333333333", "B3": ""} {
		got, err := book.GetCellValue("Sheet1", cell)
		datatest.Must(t, err)
		if formula, err := book.GetCellFormula("Sheet1", cell); got != want || formula != "" {
			t.Errorf("%s is %q with formula %q (%v), want %q", cell, got, formula, err, want)
		}
	}
	datatest.Must(t, book.Close())
}

func TestKeptNumbersAreNumbersUnlessTheyAreCodes(t *testing.T) {
	for text, want := range map[string]any{"1.50": 1.5, "-0.5": -0.5, "007": "007", "1152921504606846977": "1152921504606846977", "12%": "12%"} {
		if got := keptCell(text, data.Numerals); got != want {
			t.Errorf("%s became %#v, want %#v", text, got, want)
		}
	}
}

func TestWritePastASheetsLimits(t *testing.T) {
	_, err := datatest.Save(t, "long.xlsx", data.Columns(data.Numbers("p", make([]float64, excelize.TotalRows))))
	datatest.ExpectError(t, err, "long.xlsx", "1048575 rows", ".csv")
	_, err = datatest.Save(t, "cell.xlsx", data.Columns(data.Texts("t", []string{strings.Repeat("a", 32768)})))
	datatest.ExpectError(t, err, "cell.xlsx", "32767 characters")
}

func TestWrittenTextIsReadBack(t *testing.T) {
	texts := []string{"<b>&\"x');", "_x000D_", "a\x1b[2Jb", "two\nlines", "@SUM(A1)"}
	path, err := datatest.Save(t, "out.xlsx", data.Columns(data.Texts("t", texts)))
	datatest.Must(t, err)
	book, err := excelize.OpenFile(path)
	datatest.Must(t, err)
	columns, err := book.GetCols("Sheet1")
	texts[2] = "a\ufffd[2Jb" // XML has no such character
	if err != nil || !slices.Equal(columns[0][1:], texts) {
		t.Errorf("read %q, error %v; want %q", columns, err, texts)
	}
	datatest.Must(t, book.Close())
}
