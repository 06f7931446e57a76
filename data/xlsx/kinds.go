package xlsx

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// A kind is what a cell's stored value stands for.
type kind uint8

const (
	number kind = iota
	serialDate
	truth
	text // or an error, such as #N/A
	// formula is added to the kind of a number or date that is calculated.
	formula kind = 4
)

// kindReader finds the kind of each cell of a sheet. The row iterator of
// excelize gives only the values, and ends quietly where a sheet is damaged.
type kindReader struct {
	dates       []bool // by style
	kinds       [][]kind
	row, column int  // of the last cell, from 1
	current     kind // of that cell
	cells       int
}

func readKinds(ctx context.Context, sheet []byte, dates []bool) ([][]kind, error) {
	r := kindReader{dates: dates}
	for decoder := xml.NewDecoder(bytes.NewReader(sheet)); ctx.Err() == nil; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			err = errors.New("it ends early")
		}
		switch element := token.(type) {
		case xml.StartElement:
			err = r.start(element)
		case xml.EndElement:
			if element.Name.Local == "sheetData" {
				return r.kinds, nil
			}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the sheet: %w", err)
		}
	}
	return nil, ctx.Err()
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *kindReader) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		row := r.row + 1
		if given := attribute(element, "r"); given != "" {
			row, err = strconv.Atoi(given)
		}
		if err != nil || row <= r.row || row > excelize.TotalRows {
			return fmt.Errorf("the row after row %d has a wrong number", r.row)
		}
		r.row, r.column, r.kinds = row, 0, append(r.kinds, make([][]kind, row-r.row)...)
	case "c":
		return r.cell(element)
	case "f":
		if r.current == number || r.current == serialDate {
			return r.set(r.current | formula)
		}
	}
	return nil
}

func (r *kindReader) cell(element xml.StartElement) (err error) {
	column := r.column + 1
	if name := attribute(element, "r"); name != "" {
		column, _, err = excelize.CellNameToCoordinates(name)
	}
	if err != nil || r.row == 0 || column <= r.column || column > excelize.MaxColumns {
		return fmt.Errorf("a cell of row %d is out of place", r.row)
	}
	r.column = column
	switch attribute(element, "t") {
	case "", "n":
		if style, _ := strconv.Atoi(attribute(element, "s")); style >= 0 && style < len(r.dates) && r.dates[style] {
			return r.set(serialDate)
		}
		return r.set(number)
	case "b":
		return r.set(truth)
	}
	return r.set(text)
}

// set records the last cell's kind. A row's list stops after the last that is no plain number.
func (r *kindReader) set(k kind) error {
	if r.current = k; k == number || r.column == 0 {
		return nil
	}
	row := &r.kinds[r.row-1]
	if more := r.column - len(*row); more > 0 {
		if r.cells += more; r.cells > mostCells {
			return errTooManyCells
		}
		*row = append(*row, make([]kind, more)...)
	}
	(*row)[r.column-1] = k
	return nil
}
