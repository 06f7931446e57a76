package xlsx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/team"
)

// The limits on the rectangle that a sheet's values span. A few bytes of a
// workbook can stand for far more, as a distant cell or a shared string.
const (
	mostCells = 1 << 27
	mostText  = 1<<31 - 1
)

var errTooManyCells = fmt.Errorf("its values span more than the limit of %d cells", mostCells)

// A sheet is the values of a worksheet's cells as they are stored, and their kinds.
type sheet struct {
	values   [][]string
	kinds    [][]kind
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
	dates := dateStyles(book)
	readers := []func() error{
		func() (err error) { s.kinds, err = readKinds(ctx, chosen.xml, dates); return err },
		func() (err error) { s.values, err = readValues(ctx, book, chosen.name); return err },
	}
	err = team.New(ctx, 0, nil).Try(len(readers), func(_, i int) error { return guarded(readers[i]) })
	if err == nil && name == "" && len(sheets) > 1 && s.isCover() {
		return fmt.Errorf("its first sheet, %q, holds no table; %s", chosen.name, choices(sheets))
	}
	return err
}

// isCover reports whether the sheet holds nothing but lines of text.
func (s *sheet) isCover() bool {
	for i, row := range s.values {
		j := slices.IndexFunc(row, isFilled)
		if j >= 0 && (s.kindAt(i, j) != text || slices.ContainsFunc(row[j+1:], isFilled)) {
			return false
		}
	}
	return true
}

func isFilled(value string) bool { return value != "" }

func readValues(ctx context.Context, book *excelize.File, name string) ([][]string, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	var values [][]string
	for width, size := 0, 0; err == nil && rows.Next(); {
		var row []string
		row, err = rows.Columns(excelize.Options{RawCellValue: true})
		for _, value := range row {
			size += len(value)
		}
		values, width = append(values, row), max(width, len(row))
		switch {
		case err != nil:
		case len(row) > 0 && len(values)*width > mostCells:
			err = errTooManyCells
		case size >= mostText:
			err = errors.New("its cells hold more than the limit of 2 GB of text")
		default:
			err = ctx.Err()
		}
	}
	return values, errors.Join(err, rows.Close())
}

// text writes a line for each row, from the first column that holds anything.
func (s *sheet) text() ([]byte, error) {
	first, end := excelize.MaxColumns, 0
	for _, row := range s.values {
		if j := slices.IndexFunc(row, isFilled); j >= 0 {
			first, end = min(first, j), max(end, len(row))
		}
	}
	if end == 0 {
		return nil, errors.New("the sheet is empty")
	}
	var out []byte
	for i, row := range s.values {
		for j := first; j < end && len(row) > 0; j++ {
			if j > first {
				out = append(out, ',')
			}
			if j < len(row) {
				out = s.appendCell(out, row[j], s.kindAt(i, j))
			}
		}
		out, s.values[i] = append(out, '\n'), nil
	}
	return out, nil
}

func (s *sheet) kindAt(i, j int) kind {
	if i < len(s.kinds) && j < len(s.kinds[i]) {
		return s.kinds[i][j]
	}
	return number
}

// appendCell writes a number bare, and anything else in quotes.
func (s *sheet) appendCell(out []byte, value string, k kind) []byte {
	switch {
	case value == "" && k&formula != 0:
		// Being bare it counts as a number, so it stops a fit that uses its column.
		return append(out, "(a formula with no saved result)"...)
	case value == "":
		return out
	case k == truth:
		value = strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case k != text:
		x, err := strconv.ParseFloat(value, 64)
		if err != nil || math.IsInf(x, 0) || math.IsNaN(x) {
			break
		}
		if k&^formula == number || x < 0 || x > lastSerial {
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
