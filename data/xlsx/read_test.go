package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	_ "github.com/ridge/ridge/data/xlsx"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

// workbook writes the parts of ECMA-376 by hand. Its first sheet is hidden, and
// its second holds the rows. Style 1 is a date, 2 a percentage, 3 a date and
// time, 4 a duration and 5 a number followed by a word.
func workbook(t testing.TB, properties, rows string) string {
	const (
		main  = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		list  = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	)
	sheet := func(rows string) string {
		return `<worksheet ` + main + `><sheetData>` + rows + `</sheetData></worksheet>`
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, contents := range map[string]string{
		"_rels/.rels": list + `<Relationship Id="r" Type="` + links + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook ` + main + ` xmlns:r="` + links + `">` + properties +
			`<sheets><sheet name="Old" sheetId="1" state="hidden" r:id="a"/><sheet name="New" sheetId="2" r:id="b"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": list + `<Relationship Id="a" Type="` + links + `/worksheet" Target="/xl/worksheets/sheet1.xml"/>` +
			`<Relationship Id="b" Type="` + links + `/worksheet" Target="worksheets/sheet2.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet ` + main + `><numFmts><numFmt numFmtId="164" formatCode="d/m/yy h:mm"/><numFmt numFmtId="165" formatCode="0 &quot;days&quot;"/></numFmts>` +
			`<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="164"/><xf numFmtId="46"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml":     `<sst ` + main + `><si><r><t>ea</t></r><r><t>st</t></r></si></sst>`,
		"xl/worksheets/sheet1.xml": sheet(row(word("old")) + row(value(0, "7"))),
		"xl/worksheets/sheet2.xml": sheet(rows),
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(contents))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func row(cells ...string) string       { return "<row>" + strings.Join(cells, "") + "</row>" }
func word(text string) string          { return `<c t="inlineStr"><is><t>` + text + `</t></is></c>` }
func value(style int, v string) string { return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, v) }
func typed(kind, v string) string      { return fmt.Sprintf(`<c t="%s"><v>%s</v></c>`, kind, v) }

func TestSheets(t *testing.T) {
	header := row(word("a"), word("b"))
	for _, c := range []struct{ name, properties, rows, sheet, want string }{
		{name: "stored values", rows: header + row(value(2, "0.12345678901234566"), value(5, "1E-30")), want: "a:number|b:number\n0.12345678901234566|1e-30\n"},
		// Serial 25569 is 1970-01-01, and 24107 in the 1904 system.
		{name: "dates", rows: header + row(value(1, "25570"), value(3, "25571.25")) + row(value(1, "1"), value(3, "0.5")), want: "a:date|b:date\n1|2.25\n-25567|0.5\n"},
		{name: "1904", properties: `<workbookPr date1904="1"/>`, rows: header + row(value(1, "24108"), value(4, "1.5")), want: "a:date|b:number\n1|1.5\n"},
		{name: "truth and text", rows: header + row(typed("b", "1"), typed("s", "0")) + row(typed("e", "#N/A"), word("x,\n&quot;y")), want: "a:number|b:text\n1|east\nNA|x,\n\"y\n"},
		{name: "numbers among decimal commas", rows: header + row(value(0, "1.234"), word("1,5")) + row(word("2,5"), value(0, "2.5")), want: "a:number|b:number\n1.234|1.5\n2.5|2.5\n"},
		{
			name: "title, margin and totals", want: "a:number|b:number\n1|NA\n3|4\n",
			rows: row(`<c r="B1" t="s"><v>0</v></c>`) + `<row r="4"><c r="B4" t="str"><v>a</v></c>` + word("b") + `</row>` +
				row("<c/>", value(0, "1")) + row("<c/>", value(0, "3"), `<c><f>2+2</f><v>4</v></c>`) + row("<c/>", word("Total"), value(0, "4")),
		},
		{
			name: "markup", want: "a:text|b_x0041_:text\n<&é|東京\n",
			rows: row(word("_x0061_"), word("b_x005F_x0041_")) + `<x:row><x:c t='str'><x:f>A1</x:f><x:v><![CDATA[<&]]><!-- c -->&#233;</x:v></x:c>` +
				`<c t="inlineStr"><is><t/><r><t xml:space="preserve">東京</t></r><rPh><t>トウキョウ</t></rPh></is></c></x:row>`,
		},
		{name: "lost string", rows: header + row(typed("s", "1")), want: "row 2 refers to a string that the workbook lacks"},
		{name: "by name", sheet: "OLD", want: "old:number\n7\n"},
		{name: "by number", sheet: "1", want: "old:number\n7\n"},
		{name: "no such sheet", sheet: "Autumn", want: `it has no sheet "Autumn"; --sheet can be "Old", "New"`},
		{name: "cover", rows: row(word("Notes")) + row(word("See over")), want: `its first sheet, "New", holds no table; --sheet can be`},
		{name: "empty", sheet: "New", want: "the sheet is empty"},
		{name: "error cell", rows: header + row(value(0, "1"), word("x\ny")) + `<row r="9">` + typed("e", "#DIV/0!") + `</row>`, want: `t.xlsx:9: column "a": cannot read "#DIV/0!" as a number`},
		{name: "no result", rows: header + row(value(0, "1"), `<c><f>A2</f></c>`), want: `t.xlsx:2: column "b": cannot read "(a formula with no saved result)"`},
		{name: "damaged", rows: header + row(value(0, "1"), value(0, "2")) + "<row><c <", want: "cannot read the sheet"},
		{name: "distant cell", rows: header + `<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>`, want: "limit of 134217728 cells"},
		{name: "zip bomb", rows: strings.Repeat(" ", 65<<20), want: "over the limit of 200 times its size"},
	} {
		path := datatest.Write(t, "t.xlsx", workbook(t, c.properties, c.rows))
		got, err := datatest.Print(t, data.FileWith(path, data.Options{Sheet: c.sheet}))
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestOtherFiles(t *testing.T) {
	for contents, want := range map[string]string{
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "old .xls workbook",
		workbook(t, "", "")[:300]:          "truncated",
	} {
		if _, err := datatest.Print(t, data.File(datatest.Write(t, "t.xls", contents))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(row(word("a"), word("b")) + row(value(1, "25570"), typed("s", "0")) + `<row r="5"><c r="B5"><f>1</f></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		path := datatest.Write(t, "t.xlsx", workbook(t, "", rows))
		if _, err := datatest.Print(t, data.File(path)); err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
