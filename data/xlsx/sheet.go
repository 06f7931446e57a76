package xlsx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/ridge/ridge/internal/data"
)

// A sheet is the cells of a worksheet that hold something, row by row.
type sheet struct {
	cells    []cell
	date1904 bool
}

// guarded runs work in excelize, which can panic on a damaged workbook.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the workbook is damaged (%v)", cause)
		}
	}()
	return work()
}

// readSheet returns the chosen sheet as the text that package delimited takes.
func readSheet(ctx context.Context, input *data.Input) ([]byte, error) {
	var s sheet
	err := guarded(func() error {
		book, err := openWorkbook(input)
		if err != nil {
			return err
		}
		return errors.Join(s.load(ctx, book, input.Options.Sheet), book.Close())
	})
	if err != nil {
		return nil, err
	}
	return s.text()
}

func (s *sheet) load(ctx context.Context, book *excelize.File, name string) error {
	sheets, err := worksheets(book)
	if err != nil {
		return err
	}
	chosen, err := chooseSheet(sheets, name)
	if err != nil {
		return err
	}
	s.date1904 = book.WorkBook.WorkbookPr != nil && book.WorkBook.WorkbookPr.Date1904
	r := cellReader{
		markup: newMarkup(chosen.xml), dates: dateStyles(book), shared: sharedStrings(part(book, stringsPart)),
		cells: make([]cell, 0, bytes.Count(chosen.xml, []byte("</c>"))),
	}
	if err := r.read(ctx); err != nil {
		return fmt.Errorf("cannot read the sheet: %w", err)
	}
	if s.cells = r.cells; name == "" && len(sheets) > 1 && s.isCover() {
		return fmt.Errorf("its first sheet, %q, holds no table; %s", chosen.name, choices(sheets))
	}
	return nil
}

// isCover reports whether the sheet holds nothing but lines of text.
func (s *sheet) isCover() bool {
	for i, c := range s.cells {
		if c.kind != text || i > 0 && s.cells[i-1].row == c.row {
			return false
		}
	}
	return true
}

// text writes a line for each row, from the first column that holds anything.
func (s *sheet) text() ([]byte, error) {
	if len(s.cells) == 0 {
		return nil, errors.New("the sheet is empty")
	}
	first, last, size := int32(excelize.MaxColumns), int32(0), 0
	for _, c := range s.cells {
		first, last, size = min(first, c.column), max(last, c.column), size+len(c.value)+1
	}
	rows := s.cells[len(s.cells)-1].row
	if int64(rows)*int64(last) > mostCells {
		return nil, fmt.Errorf("its values span more than the limit of %d cells", mostCells)
	}
	out, rest := make([]byte, 0, size), s.cells
	for row := int32(1); row <= rows; row++ {
		for column, filled := first, rest[0].row == row; column <= last && filled; column++ {
			if column > first {
				out = append(out, ',')
			}
			if len(rest) > 0 && rest[0].row == row && rest[0].column == column {
				out, rest = s.appendCell(out, rest[0].value, rest[0].kind), rest[1:]
			}
		}
		out = append(out, '\n')
	}
	return out, nil
}

// appendCell writes a number bare, and anything else in quotes.
func (s *sheet) appendCell(out []byte, value string, k kind) []byte {
	switch {
	case k == unsaved:
		// Being bare it counts as a number, so it stops a fit that uses its column.
		return append(out, "(a formula with no saved result)"...)
	case k == truth:
		value = strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case k != text:
		x, err := strconv.ParseFloat(value, 64)
		if err != nil || math.IsInf(x, 0) || math.IsNaN(x) {
			break
		}
		if k == number || x < 0 || x > lastSerial {
			return data.AppendNumber(out, x)
		}
		value = s.date(x)
	}
	return append(append(append(out, '"'), strings.ReplaceAll(value, `"`, `""`)...), '"')
}

// lastSerial is the serial date of 9999-12-31.
const lastSerial = 2958465

// date writes a serial date to the millisecond, which is as fine as Excel's times are.
func (s *sheet) date(serial float64) string {
	const millisecondsPerDay = 86400e3
	layout, epoch := time.DateTime+".999", time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case serial < 1:
		layout = time.TimeOnly + ".999"
	case serial == math.Trunc(serial):
		layout = time.DateOnly
	}
	if s.date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < 60 { // Excel counts a 29 February 1900
		serial++
	}
	return time.UnixMilli(epoch.UnixMilli() + int64(math.Round(serial*millisecondsPerDay))).UTC().Format(layout)
}
