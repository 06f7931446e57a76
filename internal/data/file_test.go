package data_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/ridge/ridge/internal/data"
	_ "github.com/ridge/ridge/internal/data/csv"
	"github.com/ridge/ridge/internal/data/datatest"
	_ "github.com/ridge/ridge/internal/data/svmlight"
)

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := io.WriteString(writer, text); errors.Join(err, writer.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return packed.String()
}

// inFolder makes the files in a new working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, contents := range files {
		if err := os.WriteFile(name, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFiles(t *testing.T) {
	const text, table = "a,b\n1,x\n", "a:number|b:text\n1|x\n"
	packed := gzipped(t, text)
	inFolder(t, map[string]string{
		"t.CSV.GZ": packed, "misnamed": packed, "t.csv.zst": string(zstd.EncodeTo(nil, []byte(text))), "cut.csv.gz": packed[:len(packed)-3],
		"t[1].csv": text, "t1.csv": "other\n1\n", "t.xlsx": "",
		"part1.csv": "a,b,c\n1,2,\n3,4,\n", "part2.csv": "C\tB\tA\nx\t6\t5\n", "part3.csv": "a,b,c\n", ".part4.csv": "\xff",
		"day1.csv": "d,n\n02/01/1970,1\n", "day2.csv": "d,n\n13/01/1970,2\n",
		"few1.csv": "a,b\n1,2\n", "few2.csv": "a\n3\n",
		"mix1.csv": "a,b\n1,2\n3,4\n", "mix2.csv": "a,b\n1970-01-02,2\n",
		"s1.svm": "1 0:5\n", "s2.svm": "2 1:6\n",
	})
	for path, want := range map[string]string{
		"t.CSV.GZ": table, "misnamed": table, "t.csv.zst": table, "t[1].csv": table,
		"cut.csv.gz": "cut.csv.gz: the gzip data is truncated or damaged",
		"absent.csv": "absent.csv: ",
		"absent*":    "no file matches",
		".":          "it is a directory",
		"t.xlsx":     `add import _ "github.com/ridge/ridge/data/xlsx"`,
		"*part*.csv": "a:number|b:number|c:text\n1|2|NA\n3|4|NA\n5|6|x\n",
		"day?.csv":   "d:date|n:number\n1|1\n12|2\n",
		"few?.csv":   `few2.csv: column "b": other files of the glob have this column`,
		"mix?.csv":   `mix2.csv: column "a": it holds dates here, but numbers in other files`,
		"s?.svm":     "x1:number|x2:number|y:number\n5|0|1\n0|6|2\n",
	} {
		got, err := datatest.Print(t, data.File(path))
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestAGlobIsNotRevisedForEveryFile(t *testing.T) {
	files := map[string]string{}
	for _, name := range "abcdef" {
		files[string(name)+".csv"] = "a,b\n" + strings.Repeat("0.123456789012345678,\n", 7000) + "1,2\n"
	}
	inFolder(t, files)
	table, err := data.File("*.csv").Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	readings := 0
	for err = data.ErrRevised; errors.Is(err, data.ErrRevised); readings++ {
		_, err = datatest.PrintTable(t, table)
	}
	if err := errors.Join(err, table.Close()); err != nil || readings != 3 {
		t.Errorf("%d readings ended with %v", readings, err)
	}
}

func TestGlobOfSparseFilesStaysSparse(t *testing.T) {
	inFolder(t, map[string]string{"s1.svm": "1 1:5\n", "s2.svm": "2 2:6\n3 1:7\n"})
	table, err := data.File("s?.svm").Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	matrix, err := table.(data.SparseTable).Sparse(t.Context())
	if err := errors.Join(err, table.Close()); err != nil {
		t.Fatal(err)
	}
	if matrix.Rows != 3 || matrix.Columns != 2 || matrix.At(0, 0) != 5 || matrix.At(1, 1) != 6 || matrix.At(2, 0) != 7 {
		t.Errorf("got %+v", matrix)
	}
}

// pipeIn makes standard input a pipe, and returns its other end.
func pipeIn(t *testing.T) *os.File {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	stdin := os.Stdin
	os.Stdin = reader
	t.Cleanup(func() { os.Stdin, _, _ = stdin, writer.Close(), reader.Close() })
	return writer
}

func TestPipes(t *testing.T) {
	row := "1," + strings.Repeat("x", 1000) + "\n"
	text := "a,b\n" + strings.Repeat(row, 6000)
	want := "a:number|b:text\n" + strings.Repeat(strings.Replace(row, ",", "|", 1), 6000)
	for _, once := range []bool{false, true} {
		for _, sent := range []string{text, gzipped(t, text)} {
			writer, folder := pipeIn(t), t.TempDir()
			go func() { _, _ = writer.WriteString(sent); _ = writer.Close() }()
			// A pipe that is read once must need no temporary folder.
			if t.Setenv("TMPDIR", folder); once {
				t.Setenv("TMPDIR", filepath.Join(folder, "absent"))
			}
			table, err := data.FileWith("-", data.Options{Once: once}).Open(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if got, err := datatest.PrintTable(t, table); got != want || err != nil {
				t.Errorf("once = %v: the first reading gave %d bytes, %v", once, len(got), err)
			}
			if got, err := datatest.PrintTable(t, table); (err != nil) != once || !once && got != want {
				t.Errorf("once = %v: the second reading gave %d bytes, %v", once, len(got), err)
			}
			err = table.Close()
			if left, _ := os.ReadDir(folder); err != nil || len(left) > 0 {
				t.Errorf("closing gave %v and left %v", err, left)
			}
		}
	}
}

func TestASilentPipeCanBeCancelled(t *testing.T) {
	writer := pipeIn(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = writer.WriteString("a,b\n1,"); cancel() }()
	if _, err := data.File("-").Open(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestShareGivesEachFileItsOptions(t *testing.T) {
	shares := data.Options{Decimal: "comma", Sheet: "s"}.Share("x.svm", "y.csv")
	if shares[0].Decimal != "" || shares[1].Decimal != "comma" || shares[0].Sheet != "s" {
		t.Errorf("got %+v", shares)
	}
}
