package csv_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	_ "github.com/ridge/ridge/internal/data/csv"
	"github.com/ridge/ridge/internal/data/datatest"
)

func read(t *testing.T, text string, options data.Options) (string, error) {
	t.Helper()
	return datatest.Print(t, data.FileWith(datatest.Write(t, "t.csv", text), options))
}

// The values follow from the rules in docs/tables.md.
func TestFormsOfOneTable(t *testing.T) {
	const want = "price:number|area:number|zone:text\n1248.17|-9.2|east\n4.5|172|north side\n"
	for name, text := range map[string]string{
		"clean":            "price,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n",
		"tabs":             "price\tarea\tzone\n1248.17\t-9.2\teast\n4.5\t172\tnorth side\n",
		"bars":             "price | area | zone\n1248.17 | -9.2 | east\n4.5 | 172 | north side\n",
		"spaces":           "  price  area zone\n1248.17  -9.2 east  \n\t4.5   172 \"north side\"\n",
		"CRLF":             "price,area,zone\r\n1248.17,-9.2,east\r\n4.5,172,north side\r\n",
		"CR":               "price,area,zone\r1248.17,-9.2,east\r4.5,172,north side",
		"mixed line ends":  "price,area,zone\r\n1248.17,-9.2,east\n4.5,172,north side\r\r\n",
		"BOM":              "\ufeffprice,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n",
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split("price,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n", ""), "\x00") + "\x00",
		"quoted":           "\"price\",\"area\",\"zone\"\n\"1248.17\",\"-9.2\",\"east\"\n\"4.5\", \"172\" , \"north side\"\n",
		"padded":           " price ,area\u00a0,zone\n 1248.17 ,\t-9.2,east\x00\n4.5,172 , north side \n",
		"blank rows":       "\n\nprice,area,zone\n,,\n1248.17,-9.2,east\n  \n\"\",\"\",\"\"\n4.5,172,north side\n,,\n\n",
		"titles":           "Sales by district\nSecond quarter, provisional\n\nprice,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n",
		"filled titles":    "Sales,,\nExported,2024-01-31,\nMoney,,Place\nprice,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n",
		"title of words":   "Sales by district in the second quarter\nprice area zone\n1248.17 -9.2 east\n4.5 172 \"north side\"\n",
		"NumPy's header":   "# price area zone\n1.24817e+03 -9.2E0 east\n45e-1 1.72e2 \"north side\"\n",
		"sep line":         "sep=^\nprice^area^zone\n1248.17^-9.2^east\n4.5^172^north side\n",
		"decimal commas":   "price;area;zone\n1248,17;-9,2;east\n4,5;172;north side\n",
		"quoted commas":    "price,area,zone\n\"1248,17\",\"-9,2\",east\n\"4,5\",172,north side\n",
		"thousands":        "price,area,zone\n\"1,248.17\",-9.2,east\n4.5,172,north side\n",
		"thousands points": "price;area;zone\n1.248,17;-9,2;east\n4,5;172;north side\n",
		"thousands spaces": "price;area;zone\n1\u00a0248,17 €;-9,2;east\n4,5 €;172;north side\n",
		"symbols":          "price,area,zone\n$1248.17,−9.2%,east\n+4.5,１７２,north side\n",
		"accounts":         "price,area,zone\n1'248.17,($9.2),east\n4.5,172.,north side\n",
		"totals and notes": "price,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n1252.67,162.8,Total (all)\n626,81,Average\n\nSource: survey\n,,Provisional\n",
		"two totals":       "price,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n1252.67,162.8,Total\n1252.67,162.8,Grand total\n",
		"totals":           "price,area,zone\n1248.17,-9.2,east\n4.5,172,north side\n1252.67,162.8,Total\n\n",
	} {
		if got, err := read(t, text, data.Options{}); err != nil || got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestTables(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		options          data.Options
	}{
		{name: "no header", text: "1,2.5\n3,NA\n", want: "x1:number|x2:number\n1|2.5\n3|NA\n"},
		{name: "no header, with labels", text: "5.1,setosa\n4.9,setosa\n", want: "x1:number|x2:text\n5.1|setosa\n4.9|setosa\n"},
		{name: "wavelengths", text: "octane,900,902\n85.3,0.1,0.2\n86,0.3,0.4\n", want: "octane:number|900:number|902:number\n85.3|0.1|0.2\n86|0.3|0.4\n"},
		{
			name: "wavelengths alone", text: "11,12,13,14,15,16,17,18,19,20\n3,1,4,1,5,9,2,6,5,3\n",
			want: "11:number|12:number|13:number|14:number|15:number|16:number|17:number|18:number|19:number|20:number\n3|1|4|1|5|9|2|6|5|3\n",
		},
		{name: "years", text: "land,2019,2020\nPeru,1,2\nChad,3,4\n", want: "land:text|2019:number|2020:number\nPeru|1|2\nChad|3|4\n"},
		{name: "pandas's numbers", text: ",0,1\n0,0.5,2\n1,3,4\n", want: ":number|0:number|1:number\n0|0.5|2\n1|3|4\n"},
		{name: "R's row names", text: "\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", want: ":number|a:number|b:number\n1|5|6\n2|7|8\n"},
		{name: "R's named rows", text: "a,b\nFiat,5,6\nAudi,7,8\n", want: ":text|a:number|b:number\nFiat|5|6\nAudi|7|8\n"},
		{name: "unnamed first column", text: ",a\np,x\nq,y\n", want: ":text|a:text\np|x\nq|y\n"},
		{name: "separator after each row", text: "a,b\n1,2,\n3,4,\n", want: "a:number|b:number|:empty\n1|2|NA\n3|4|NA\n"},
		{name: "separator after the header", text: "a,b,\n1,2\n3,4\n", want: "a:number|b:number|:empty\n1|2|NA\n3|4|NA\n"},
		{name: "one column", text: "y\n1,5\n\"\"\n2,25\n", want: "y:number\n1.5\nNA\n2.25\n"},
		{name: "one column of text", text: "city\nNew York\nSan Juan\n", want: "city:text\nNew York\nSan Juan\n"},
		{name: "header alone", text: "a,b", want: "a:empty|b:empty\n"},
		{name: "truth values", text: "a,b\nTRUE,1\nfalse,2\n", want: "a:number|b:number\n1|1\n0|2\n"},
		{name: "gaps", text: "a,b\n1,N/A\nN/A,x\n?,NA\n.,null\n", want: "a:number|b:text\n1|N/A\nNA|x\nNA|NA\nNA|null\n"},
		{name: "--na", text: "a,b\n-999.0,x\n2,gone\n", want: "a:number|b:text\nNA|x\n2|NA\n", options: data.Options{NA: []string{"-999", "gone"}}},
		{name: "quotes", text: "a,b\n5\" pipe,1\n\"x, \"\"y\"\"\r\nz\",2\n", want: "a:text|b:number\n5\" pipe|1\nx, \"y\"\nz|2\n"},
		{name: "accents", text: "e\u0301,b\nfore\u0302t,1\nforêt,2\n", want: "é:text|b:number\nforêt|1\nforêt|2\n"},
		{name: "codes", text: "a,b\n1Fam,1\n1Fam,2\n", want: "a:text|b:number\n1Fam|1\n1Fam|2\n"},
		{name: "Total as a level", text: "a,b\nTotal,1\nShell,2\nTotal,3\n", want: "a:text|b:number\nTotal|1\nShell|2\nTotal|3\n"},
		{name: "Total as the last level", text: "a,b\nShell,1\nTotal,2\nTotal,3\n", want: "a:text|b:number\nShell|1\nTotal|2\nTotal|3\n"},
		{name: "Average as a level", text: "a,b\nGood,1\nAverage,2\n", want: "a:text|b:number\nGood|1\nAverage|2\n"},
		{name: "ordinals", text: "a,b\n11th,1\n12th,2\n", want: "a:text|b:number\n11th|1\n12th|2\n"},
		{name: "line breaks round a cell", text: "a,b\n1,\"\nx\n\"\n2,y\n", want: "a:number|b:text\n1|x\n2|y\n"},
		{name: "1.234 alone", text: "a;b\n1.234;1\n", want: "a:number|b:number\n1.234|1\n"},
		{name: "1.234 among commas", text: "a;b;c\n1.234;1,5;1,234\n", want: "a:number|b:number|c:number\n1234|1.5|1.234\n"},
		{name: "--decimal", text: "a\tb\n1,234\t1.5\n", want: "a:number|b:number\n1.234|1.5\n", options: data.Options{Decimal: "comma"}},
		{name: "fallback decimal", text: "a;b\n1,234;1\n", want: "a:number|b:number\n1.234|1\n", options: data.Options{FallbackDecimal: "comma"}},
		{name: "fallback yields", text: "a;b\n1.234;1.5\n", want: "a:number|b:number\n1.234|1.5\n", options: data.Options{FallbackDecimal: "comma"}},
		{name: "order from another column", text: "a,b\n02/01/1970,13/01/1970\n", want: "a:date|b:date\n1|12\n"},
		{name: "--date-order", text: "a,b\n02/01/1970,1\n", want: "a:date|b:number\n31|1\n", options: data.Options{DateOrder: "mdy"}},
		{name: "fallback order", text: "a,b\n02/01/1970,1\n", want: "a:date|b:number\n1|1\n", options: data.Options{FallbackDateOrder: "dmy"}},
		{name: "--encoding", text: "a,b\nfor\xeat,1\n", want: "a:text|b:number\nforêt|1\n", options: data.Options{Encoding: "latin-1"}},
	} {
		if got, err := read(t, c.text, c.options); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestFaultsAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                `t.csv: it holds no table`,
		"a,b\n1,2\n\n9O.5,3\n4,5\n":                       `t.csv:4: column "a": cannot read "9O.5" as a number`,
		"a,b\n\"x\ny\",2\nz,-Inf\n":                       `t.csv:4: column "b": "-Inf" is not a finite number`,
		"a,b\n1,1e999\n":                                  `t.csv:2: column "b": "1e999" is not a finite number`,
		"a,b\n1,12 kg\n2,500g\n":                          `t.csv:2: column "b": "12 kg" is a number with a unit`,
		"a,b\n1,12 furlongs\n2,3 furlongs":                `t.csv:2: column "b": "12 furlongs" is a number with a unit`,
		"a,b\n1,12pcs\n2,30pcs\n3,4pcs\n":                 `t.csv:2: column "b": "12pcs" is a number with a unit`,
		"a,b\n1,x\n2,\"\n3,\"\n4,y\n":                     `t.csv:3: column "b": the quote that opens`,
		"a,b\nkg,m\n1,2\n3,4\n":                           `t.csv:2: column "a": cannot read "kg" as a number`,
		"a,b\n1,-\n2,-\n3,4\n":                            `t.csv:2: column "b": cannot read "-" as a number`,
		"a,b\n1,2\n3,4,5\n6,7\n":                          `t.csv:3: the table has 2 columns, but the row "3,4,5" has 3`,
		"a,b,c\n1,2,3\n4,5\n":                             `t.csv:3: the table has 3 columns, but the row "4,5" has 2`,
		"a,b,c\n250,5,88,3\n":                             `t.csv:2: the table has 3 columns`,
		"a,b\n1,5,2,5\n3,5,4,5\n":                         `t.csv:2: the table has 2 columns`,
		"a\tb\n1.5\t2,092\n":                              `t.csv:2: column "b": "2,092" could have a decimal mark or a separator of thousands`,
		"a;b\n1,5;1\n2,5;2\n3.5;3\n":                      `t.csv:4: column "a": cannot read "3.5" among numbers with decimal commas`,
		"a,b\n1,01/01/2024\n2,02/06/2024\n":               `t.csv:3: column "b": in dates such as "02/06/2024" the day and the month could be swapped`,
		"a,b\n1,2024-02-30\n2,2024-01-01\n3,2024-01-02\n": `t.csv:2: column "b": cannot read "2024-02-30" as a date`,
		"a,b\n1,x\n2,for\xeat\n":                          `t.csv:3: the text is not UTF-8`,
		"a\x00,\x00b\x00\n\x00":                           `--encoding utf-16le`,
		"a,b\n1,x\n2,\"y\n3,z\n":                          `t.csv:3: a quote opens a cell and is never closed`,
		"a,b\n1,\"x\n2,y\n3,\"z\n":                        `t.csv:2: column "b": the quote that opens`,
	} {
		if got, err := read(t, text, data.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %s", text, got, err, want)
		}
	}
}

func TestOptionsThatCannotApply(t *testing.T) {
	for flag, options := range map[string]data.Options{
		"--sheet": {Sheet: "Autumn"}, "--encoding": {Encoding: "klingon"}, "--decimal": {Decimal: "dot"}, "--date-order": {DateOrder: "ymd"},
	} {
		_, err := read(t, "a,b\n1,2\n", options)
		if wrong, ok := errors.AsType[*data.OptionError](err); !ok || wrong.Flag != flag {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}
