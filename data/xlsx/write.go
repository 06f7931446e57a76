package xlsx

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/ridge/ridge/internal/data"
)

// A sheetWriter writes a workbook of one sheet, in which text is stored as text and never as a formula.
type sheetWriter struct {
	output data.Output
	places []int
	rows   [][]any // a sheet's limits bound them; held so that work which fails leaves no temporary file
}

func newWriter(output data.Output) (data.Writer, error) {
	w := &sheetWriter{output: output, places: output.Places()}
	if output.Extension != ".xlsx" {
		return nil, &data.Error{File: output.Name, Cause: "a workbook is written only as .xlsx"}
	}
	if len(output.Columns) > excelize.MaxColumns {
		return nil, w.pastLimit(fmt.Sprintf("a sheet holds at most %d columns", excelize.MaxColumns))
	}
	header := make([]any, len(output.Columns))
	for j, column := range output.Columns {
		header[j] = column.Name
	}
	w.rows = append(w.rows, header)
	return w, nil
}

func (w *sheetWriter) pastLimit(cause string) error {
	return &data.Error{File: w.output.Name, Cause: cause, Remedy: "write .csv or .parquet instead"}
}

func (w *sheetWriter) NewBatch() data.Batch { return &sheetBatch{writer: w} }

func (w *sheetWriter) Close() (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	for i, row := range w.rows {
		if err := sheet.SetRow(fmt.Sprint("A", i+1), row); err != nil {
			return err
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.Write(w.output.Stream)
}

type sheetBatch struct {
	writer *sheetWriter
	rows   [][]any
}

func (b *sheetBatch) Add(block *data.Block) error {
	w := b.writer
	for i := range block.Rows {
		row := make([]any, len(w.places)) // nil is an empty cell
		for j, place := range w.places {
			if w.output.Columns[j].Kind != data.Text {
				row[j] = numberCell(block.Numbers[i*block.Stride+place])
			} else if text := block.Texts[place].At(i); isTooLong(text) {
				return w.pastLimit(fmt.Sprintf("a cell holds at most %d characters", excelize.TotalCellChars))
			} else if text != "" {
				row[j] = keptCell(text, w.output.Columns[j].Form)
			}
		}
		b.rows = append(b.rows, row)
	}
	return nil
}

func numberCell(number float64) any {
	switch {
	case math.IsNaN(number):
		return nil
	case math.IsInf(number, 0): // a sheet has no such number
		return string(data.AppendNumber(nil, number))
	}
	return number
}

// keptCell makes a number of text that is one, unless that would lose a
// leading zero or a digit past the fifteen that a spreadsheet keeps of an identifier.
func keptCell(text string, form data.Form) any {
	digits := strings.TrimPrefix(text, "-")
	isCode := len(digits) > 1 && digits[0] == '0' && digits[1] != '.' || len(digits) > 15 && !strings.ContainsAny(digits, ".eE")
	number, err := data.TextAsNumber(text)
	if form == data.Words || err != nil || form != data.Floats && isCode {
		return text
	}
	return numberCell(number)
}

func isTooLong(text string) bool {
	return len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars
}

func (b *sheetBatch) Flush() error {
	w := b.writer
	if w.rows, b.rows = append(w.rows, b.rows...), nil; len(w.rows) > excelize.TotalRows {
		return w.pastLimit(fmt.Sprintf("a sheet holds at most %d rows under its header", excelize.TotalRows-1))
	}
	return nil
}
