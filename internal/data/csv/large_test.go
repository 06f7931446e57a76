package csv_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// many is enough rows to reach well past the head.
const many = 20000

func opened(t *testing.T, path string) data.Table {
	t.Helper()
	table, err := data.File(path).Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := table.Close(); err != nil {
			t.Error(err)
		}
	})
	return table
}

func TestLateCellsAreTreatedAsEarlyOnes(t *testing.T) {
	for _, c := range []struct {
		name, early, late string
		lateRows          int
		want              string // the kinds, first row and last row; or the error
	}{
		{"empty, then numbers", "", "2.5", 1, "a:number|b:number 1234|NA 1234|2.5"},
		{"empty, then text", "NA", "x", 1, "a:number|b:text 1234|NA 1234|x"},
		{"numbers, then mostly text", "7", "x", 2 * many, "a:number|b:text 1234|7 1234|x"},
		{"whole, then decimal commas", "7", "2,5", 1, "a:number|b:number 1234|7 1234|2.5"},
		{"two ways, then commas", "1,234", "2,5", 1, "a:number|b:number 1234|1.234 1234|2.5"},
		{"two ways, then thousands", "1,234", "2,345.5", 1, "a:number|b:number 1234|1234 1234|2345.5"},
		{"1.234, then commas", "1.234", "2,5", 1, "a:number|b:number 1234|1234 1234|2.5"},
		{"the order comes late", "01/02/1970", "01/13/1970", 1, "a:number|b:date 1234|1 1234|12"},
		{"totals", "7", "Total", 1, "a:number|b:number 1234|7 1234|7"},
		{"stray text", "7", "x", 1, `t.csv:20002: column "b": cannot read "x" as a number`},
		{"totals that are not last", "7", "Total", 2, `t.csv:20002: column "b": cannot read "Total" as a number`},
		{"text, then mostly numbers", "x", "7", 2 * many, `t.csv:2: column "b": cannot read "x" as a number`},
		{"whole, then two ways", "7", "1,234", 1, `t.csv:20002: column "b": "1,234" could have a decimal mark`},
		{"ragged", "7", "7;8", 1, `t.csv:20002: the table has 2 columns`},
		{"not UTF-8", "x", "\xe9", 1, `t.csv:20002: the text is not UTF-8`},
	} {
		text := "a;b\n" + strings.Repeat("1234;"+c.early+"\n", many) + strings.Repeat("1234;"+c.late+"\n", c.lateRows)
		got, err := read(t, text, data.Options{})
		if err != nil {
			got = err.Error()
		} else if lines := strings.Fields(got); len(lines) > many {
			got = lines[0] + " " + lines[1] + " " + lines[len(lines)-1]
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.200s; want %s", c.name, got, c.want)
		}
	}
}

func TestUnrequestedColumns(t *testing.T) {
	path := datatest.Write(t, "t.csv", "a,b,c\n"+strings.Repeat("1234,2,\n", many)+"1,Inf,3\n")
	table := opened(t, path)
	readA := func(bound bool) error {
		request := data.Request{Numbers: []int{0}, Bound: bound}
		return pass.Each(team.Team{}, table.Parts(t.Context(), request), func(*data.Block) error { return nil })
	}
	if err := readA(true); err != nil {
		t.Errorf("a bound reading ended with %v", err)
	}
	if err := readA(false); !errors.Is(err, data.ErrRevised) || table.Schema().Columns[2].Kind != data.Number {
		t.Errorf("a late value in an empty column gave %v", err)
	}
	if err := readA(false); err != nil || !table.Schema().Counted || table.Schema().Rows != many+1 {
		t.Errorf("the second reading gave %v and %d rows", err, table.Schema().Rows)
	}
}

func TestNumbersRoundAsStrconv(t *testing.T) {
	const rows, columns = 1500, 21
	random := rand.New(rand.NewPCG(1, 2))
	for _, formats := range [][]string{{"%.6f"}, {"%v"}, {"%.18e"}, {"%.3E", `"%v"`, " %.25g ", "%+.0f", "%.40f", "%g"}} {
		lines, want := []string{"x" + strings.Repeat(",x", columns-1)}, make([][columns]float64, rows)
		for i := range want {
			cells := make([]string, columns)
			for j := range cells {
				x := random.NormFloat64()
				if j%5 == 0 {
					x = math.Ldexp(x, random.IntN(2080)-1070)
				}
				cells[j] = fmt.Sprintf(formats[random.IntN(len(formats))], x)
				want[i][j], _ = strconv.ParseFloat(strings.Trim(cells[j], `" `), 64)
			}
			lines = append(lines, strings.Join(cells, ","))
		}
		table := opened(t, datatest.Write(t, "t.csv", strings.Join(lines, "\r\n")))
		all := datatest.Everything(table.Schema()).Numbers
		for _, numbers := range [][]int{all, slices.Concat(all[:9], all[10:]), {0, 7, 20}} {
			compareNumbers(t, table, numbers, func(i int64, j int) float64 { return want[i][j] })
		}
	}
}

// compareNumbers reads with several workers, and compares each number's bits and each row's line.
func compareNumbers(t *testing.T, table data.Table, numbers []int, want func(row int64, column int) float64) {
	t.Helper()
	check := func(b *data.Block) error {
		for i := range b.Rows {
			row := b.First + int64(i)
			for k, j := range numbers {
				if got := b.Numbers[i*b.Stride+k]; math.Float64bits(got) != math.Float64bits(want(row, j)) || b.Lines[i] != row+2 {
					return fmt.Errorf("row %d, column %d is %v on line %d, want %v", row, j, got, b.Lines[i], want(row, j))
				}
			}
		}
		return nil
	}
	parts := table.Parts(t.Context(), data.Request{Numbers: numbers})
	if err := pass.Run(team.New(t.Context(), 3, nil), parts, func() pass.Reducer[*data.Block] { return pass.Reducer[*data.Block]{Add: check} }); err != nil {
		t.Error(err)
	}
}

func TestRowsLongerThanTheHead(t *testing.T) {
	const columns = 60000
	text := "y" + strings.Repeat(",x", columns-1) + "\n" + strings.Repeat("7"+strings.Repeat(",0.25", columns-1)+"\n", 12)
	table := opened(t, datatest.Write(t, "t.csv", text))
	compareNumbers(t, table, []int{1, columns - 1}, func(int64, int) float64 { return 0.25 })
	if schema := table.Schema(); schema.Rows != 12 || len(schema.Columns) != columns {
		t.Errorf("the table is %d × %d", schema.Rows, len(schema.Columns))
	}
}

func TestLimits(t *testing.T) {
	if _, err := read(t, strings.Repeat("7", 64<<20+1), data.Options{}); err == nil || !strings.Contains(err.Error(), "t.csv:1: the row is longer than the limit of 64 MB") {
		t.Errorf("got %v", err)
	}
	if _, err := read(t, strings.Repeat("1,", 2_000_000)+"1\n", data.Options{}); err == nil || !strings.Contains(err.Error(), "limit of 2000000 columns") {
		t.Errorf("got %v", err)
	}
}

func TestTruncationWhileReading(t *testing.T) {
	path := datatest.Write(t, "t.csv", "a,b\n"+strings.Repeat("1234,56\n", many))
	table := opened(t, path)
	if err := os.Truncate(path, many); err != nil {
		t.Fatal(err)
	}
	if _, err := datatest.PrintTable(t, table); err == nil || !strings.Contains(err.Error(), "t.csv: the file was truncated") {
		t.Errorf("got %v", err)
	}
}

// FuzzCell puts one cell in a column of numbers. It must be read as strconv reads it, if strconv does.
func FuzzCell(f *testing.F) {
	for _, cell := range []string{"1e5", "-.5E-007", "1e", "1e+", "1.7976931348623159e308", "2.4703282292062328e-324", "1e1e1", "1e+-1", "0x1p2"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if strings.Trim(cell, "0123456789+-.eE") != "" || strings.HasSuffix(cell, "-") {
			t.Skip()
		}
		got, err := read(t, "a,b\n"+strings.Repeat("0.5,1\n", 9)+cell+",1\n"+strings.Repeat("0.5,1\n", 3), data.Options{})
		want, wrong := strconv.ParseFloat(cell, 64)
		if wrong == nil && !strings.Contains(got, fmt.Sprintf("1\n%v|1\n", strconv.FormatFloat(want, 'g', -1, 64))) || wrong != nil && err == nil && !strings.Contains(got, "NA") {
			t.Errorf("%q gave %q, %v; strconv gives %v, %v", cell, got, err, want, wrong)
		}
	})
}

// FuzzTable checks that any text gives a table or an error that names the file.
func FuzzTable(f *testing.F) {
	for _, text := range []string{
		"sep=;\nTitle\n\na;b\n1.234,5;01/02/2024 1:00 PM\n($3);13 Jan 24\nTotal;\n",
		"# a b\n\"1\" 1e5 TRUE\r\n\"2\" 5kg N/A\r", "\xff\xfea\x00,\x00", ",0,1\n0,\"x\ny\",.5,\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(t, text, data.Options{}); err != nil && !strings.Contains(err.Error(), "t.csv") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
