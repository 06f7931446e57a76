package xlsx

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tdewolff/parse/v2/xml"
	"github.com/xuri/excelize/v2"
)

// The limits on the rectangle that a sheet's values span. A few bytes of a
// workbook can stand for far more, as a distant cell or a shared string.
const (
	mostCells = 1 << 27
	mostText  = 1<<31 - 1
)

// A kind is what a cell's stored value stands for.
type kind uint8

const (
	number kind = iota
	serialDate
	truth
	text // or an error, such as #N/A
	sharedText
	unsaved // a formula without its result
)

// A cell is a value as it is stored.
type cell struct {
	value       string
	row, column int32 // from 1
	kind        kind
}

// A cellReader lists the cells of a sheet that hold something.
type cellReader struct {
	markup
	dates   []bool // by style
	shared  []string
	cells   []cell
	current cell
	size    int // of all the values
	scratch []byte
}

func (r *cellReader) read(ctx context.Context) (err error) {
	for err == nil {
		switch token, _ := r.Next(); token {
		case xml.ErrorToken:
			return errors.New("it ends early")
		case xml.StartTagToken:
			switch string(r.name()) {
			case "sheetData":
				if !r.attributes(nil) {
					return nil
				}
			case "row":
				err = errors.Join(r.beginRow(), ctx.Err())
			case "c":
				err = r.beginCell()
			case "f":
				if r.current.kind <= serialDate {
					r.put(cell{row: r.current.row, column: r.current.column, kind: unsaved})
				}
			case "v":
				r.scratch = r.content(r.scratch[:0])
				err = r.keep(string(r.scratch))
			case "is":
				err = r.keep(r.richText())
			}
		case xml.EndTagToken:
			if string(r.name()) == "sheetData" {
				return nil
			}
		}
	}
	return err
}

func (r *cellReader) beginRow() error {
	last := int(r.current.row)
	row := last + 1
	r.attributes(func(name, value []byte) {
		if string(name) == "r" {
			row, _ = strconv.Atoi(string(value))
		}
	})
	if row <= last || row > excelize.TotalRows {
		return fmt.Errorf("the row after row %d has a wrong number", last)
	}
	r.current = cell{row: int32(row), kind: text}
	return nil
}

func (r *cellReader) beginCell() error {
	last := int(r.current.column)
	column, stored, isDate := last+1, number, false
	r.attributes(func(name, value []byte) {
		switch string(name) {
		case "r":
			column = columnOf(value)
		case "s":
			style, _ := strconv.Atoi(string(value))
			isDate = style >= 0 && style < len(r.dates) && r.dates[style]
		case "t":
			stored = kindOf(value)
		}
	})
	if r.current.row == 0 || column <= last || column > excelize.MaxColumns {
		return fmt.Errorf("a cell of row %d is out of place", r.current.row)
	}
	if r.current.column, r.current.kind = int32(column), stored; stored == number && isDate {
		r.current.kind = serialDate
	}
	return nil
}

// columnOf returns the column of a cell's name, such as 28 for AB7.
func columnOf(name []byte) (column int) {
	for _, letter := range name {
		if letter |= 'a' - 'A'; letter < 'a' || letter > 'z' || column > excelize.MaxColumns {
			break
		}
		column = 26*column + int(letter-'a') + 1
	}
	return column
}

func kindOf(code []byte) kind {
	switch string(code) {
	case "", "n":
		return number
	case "b":
		return truth
	case "s":
		return sharedText
	default:
		return text
	}
}

// keep records the value of the current cell.
func (r *cellReader) keep(value string) error {
	c := r.current
	if c.kind == sharedText && value != "" {
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(r.shared) {
			return fmt.Errorf("a cell of row %d refers to a string that the workbook lacks", c.row)
		}
		value, c.kind = r.shared[i], text
	}
	if c.value = value; value == "" || c.column == 0 {
		return nil
	}
	if r.size += len(value); r.size >= mostText {
		return errors.New("its cells hold more than the limit of 2 GB of text")
	}
	r.put(c)
	return nil
}

// put adds a cell, in place of any that was at its position.
func (r *cellReader) put(c cell) {
	if n := len(r.cells); n > 0 && r.cells[n-1].row == c.row && r.cells[n-1].column == c.column {
		r.cells = r.cells[:n-1]
	}
	r.cells = append(r.cells, c)
}
