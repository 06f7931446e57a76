package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/ridge/ridge/internal/data"
)

// A workbook may unpack to alwaysUnpacked bytes, or mostInflation times its size. Real ones grow about tenfold.
const (
	alwaysUnpacked = 64 << 20
	mostInflation  = 200
)

const (
	workbookPart      = "xl/workbook.xml"
	relationshipsPart = "xl/_rels/workbook.xml.rels"
	stringsPart       = "xl/sharedStrings.xml"
	saveAgain         = "save it as .xlsx or CSV, without a password"
)

// openWorkbook unpacks a workbook into memory, once its declared sizes have been checked.
func openWorkbook(input *data.Input) (*excelize.File, error) {
	file, err := input.Section()
	if err != nil {
		return nil, err
	}
	if head, _ := input.Head(len(compoundMagic)); string(head) == compoundMagic {
		return nil, &data.Error{File: input.Name, Cause: "it is an old .xls workbook, or needs a password", Remedy: saveAgain}
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("it is not a workbook, or is truncated (%w)", err)
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.ReplaceAll(f.Name, `\`, "/") == workbookPart }) {
		return nil, &data.Error{File: input.Name, Cause: "it is a zip archive but not an .xlsx workbook", Remedy: "unpack it, or " + saveAgain}
	}
	// The zip reader holds each part to the size that it declares.
	var unpacked float64
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64)
	}
	if unpacked > max(alwaysUnpacked, mostInflation*float64(file.Size())) {
		return nil, fmt.Errorf("it would unpack to %.3g GB, over the limit of %d times its size", unpacked/1e9, mostInflation)
	}
	const copies = 3 // the parts, their values and the table's text
	if err := data.CheckMemory(copies * unpacked); err != nil {
		return nil, err
	}
	// With the limits equal, no part goes to a temporary file.
	limit := int64(unpacked) + 1
	return excelize.OpenReader(io.NewSectionReader(file, 0, file.Size()), excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
}

// A worksheet is a sheet of cells, as opposed to a chart.
type worksheet struct {
	name   string
	hidden bool
	xml    []byte
}

func part(book *excelize.File, name string) []byte {
	stored, _ := book.Pkg.Load(name)
	contents, _ := stored.([]byte)
	return contents
}

func worksheets(book *excelize.File) ([]worksheet, error) {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.Unmarshal(part(book, relationshipsPart), &links); err != nil {
		return nil, fmt.Errorf("its list of sheets is damaged (%w)", err)
	}
	parts := map[string]string{}
	for _, link := range links.Relationship {
		if path.Base(link.Type) != "worksheet" {
			continue
		}
		if parts[link.ID] = path.Join("xl", link.Target); path.IsAbs(link.Target) {
			parts[link.ID] = link.Target[1:]
		}
	}
	var sheets []worksheet
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		if name, ok := parts[sheet.ID]; ok {
			sheets = append(sheets, worksheet{sheet.Name, sheet.State != "" && sheet.State != "visible", part(book, name)})
		}
	}
	return sheets, nil
}

// chooseSheet finds a sheet by its name or else its number, or the first that is not hidden.
func chooseSheet(sheets []worksheet, wanted string) (worksheet, error) {
	for _, sheet := range sheets {
		if wanted == "" && !sheet.hidden || strings.EqualFold(strings.TrimSpace(sheet.name), strings.TrimSpace(wanted)) {
			return sheet, nil
		}
	}
	if number, err := strconv.Atoi(wanted); err == nil && number >= 1 && number <= len(sheets) {
		return sheets[number-1], nil
	}
	if wanted == "" {
		return worksheet{}, errors.New("it has no visible sheet of cells")
	}
	return worksheet{}, fmt.Errorf("it has no sheet %q; %s", wanted, choices(sheets))
}

func choices(sheets []worksheet) string {
	var names []string
	for _, sheet := range sheets {
		names = append(names, strconv.Quote(sheet.name))
	}
	return "--sheet can be " + strings.Join(names, ", ")
}

// dateStyles tells which of a workbook's cell styles show a number as a date or a time of day.
func dateStyles(book *excelize.File) []bool {
	if book.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]bool{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = showsDate(format.FormatCode)
		}
	}
	dates := make([]bool, len(book.Styles.CellXfs.Xf))
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		id := *style.NumFmtID
		if isDate, ok := custom[id]; ok {
			dates[i] = isDate
		} else {
			// The built-in formats of ECMA-376 part 1, 18.8.30, less the durations 46 and 79.
			dates[i] = id >= 14 && id <= 22 || id >= 27 && id <= 36 || id == 45 || id == 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81 && id != 79
		}
	}
	return dates
}

// showsDate reports whether a number format has a part of a date and is no duration.
func showsDate(code string) bool {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	has := func(kind string) bool {
		return slices.ContainsFunc(sections[0].Items, func(token nfp.Token) bool { return token.TType == kind })
	}
	return len(sections) > 0 && has(nfp.TokenTypeDateTimes) && !has(nfp.TokenTypeElapsedDateTimes)
}
