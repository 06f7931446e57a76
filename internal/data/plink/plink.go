// Package plink reads PLINK 1 binary filesets: calls in a .bed file, variants in
// a .bim file and individuals in a .fam file. Importing it registers the format
// with package data.
package plink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/lines"
)

// magic begins a .bed file. A third byte is 1 where a variant's calls lie together.
const (
	magic       = "\x6c\x1b"
	headerBytes = 3
)

func init() {
	data.Register(data.Format{
		Name: "PLINK", Extensions: []string{".bed"}, Magic: []string{magic + "\x01"},
		Companions: []string{".bim", ".fam"}, Open: open,
	})
}

// A table has a column for each variant, then phenotype, FID and IID.
type table struct {
	*data.GridTable
	*calls
	alleles [][2]string
}

func (t *table) Alleles() [][2]string { return t.alleles }

func open(ctx context.Context, input *data.Input) (data.Table, error) {
	if input.Path == "" {
		return nil, &data.Error{File: input.Name, Cause: "a .bed file needs its .bim and .fam files beside it", Remedy: "name the file"}
	}
	bed, err := input.Section()
	if err != nil {
		return nil, err
	}
	if err := checkHeader(bed); err != nil {
		return nil, data.InFile(input.Name, err)
	}
	var v variants
	var f families
	if err := readList(ctx, data.Companion(input.Path, ".bim"), v.add); err != nil {
		return nil, err
	}
	if err := readList(ctx, data.Companion(input.Path, ".fam"), f.add); err != nil {
		return nil, err
	}
	c := &calls{name: input.Name, file: bed, rows: len(f.iids), variants: len(v.columns)}
	if need := headerBytes + int64(c.variants)*int64(c.stride()); need != bed.Size() || need == headerBytes {
		return nil, &data.Error{
			File: input.Name, Remedy: "check that the three files are whole and belong together",
			Cause: fmt.Sprintf("has %d bytes, but %d variants of %d individuals take %d", bed.Size(), c.variants, c.rows, need),
		}
	}
	v.nameUniquely()
	keys := []int{c.variants + 1, c.variants + 2}
	schema := data.Schema{Name: input.Name, Columns: v.columns, Targets: []int{c.variants}, Keys: keys, Aside: append([]int{c.variants}, keys...)}
	grid := data.NewGridTable(schema, c, f.phenotype(), data.Texts("FID", f.fids), data.Texts("IID", f.iids))
	return &table{GridTable: grid, calls: c, alleles: v.alleles}, nil
}

func checkHeader(bed *io.SectionReader) error {
	var header [headerBytes]byte
	if _, err := bed.ReadAt(header[:], 0); err != nil && err != io.EOF {
		return err
	}
	if string(header[:2]) != magic {
		return errors.New("not a PLINK .bed file")
	}
	if header[2] != 1 {
		return errors.New("the calls are not stored by variant; convert the fileset with plink --make-bed")
	}
	return nil
}

// readList visits the lines of a .bim or .fam file, which have six fields.
func readList(ctx context.Context, path string, add func(fields [6]string)) error {
	file, err := os.Open(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &data.Error{File: path, Cause: cause.Err.Error(), Remedy: "keep a .bed file's .bim and .fam files beside it"}
	}
	return errors.Join(lines.Each(ctx, path, file, func(line string) error {
		var fields [6]string
		for k := range fields {
			if fields[k], line = lines.Word(line); fields[k] == "" {
				return fmt.Errorf("the line has %d fields, not %d", k, len(fields))
			}
		}
		add(fields) // like PLINK, ignore any further fields
		return nil
	}), file.Close())
}

// variants is a .bim file: chromosome, name, genetic position, base position, allele 1, allele 2.
type variants struct {
	columns []data.Column
	alleles [][2]string
	loci    [][2]string
}

func (v *variants) add(fields [6]string) {
	v.columns = append(v.columns, data.Column{Name: fields[1]})
	v.alleles = append(v.alleles, [2]string{fields[4], fields[5]})
	v.loci = append(v.loci, [2]string{fields[0], fields[3]})
}

// nameUniquely calls a variant chromosome:position:allele:allele if its name is
// "." or is shared. The alleles are sorted, so that swapping them keeps the name.
func (v *variants) nameUniquely() {
	counts := make(map[string]int32, len(v.columns))
	for _, column := range v.columns {
		counts[column.Name]++
	}
	if len(counts) == len(v.columns) && counts["."] == 0 {
		return
	}
	made := map[string]int{}
	for j, column := range v.columns {
		if column.Name != "." && counts[column.Name] == 1 {
			continue
		}
		a, b := v.alleles[j][0], v.alleles[j][1]
		name := strings.Join([]string{v.loci[j][0], v.loci[j][1], min(a, b), max(a, b)}, ":")
		if made[name]++; made[name] > 1 {
			name += "#" + strconv.Itoa(made[name])
		}
		v.columns[j].Name = name
	}
}

// families is a .fam file: FID, IID, father, mother, sex, phenotype.
type families struct{ fids, iids, phenotypes []string }

func (f *families) add(fields [6]string) {
	f.fids, f.iids, f.phenotypes = append(f.fids, fields[0]), append(f.iids, fields[1]), append(f.phenotypes, fields[5])
}

// phenotype returns the sixth column, in which −9 and NA are missing.
func (f *families) phenotype() data.Vector {
	numbers, isText := make([]float64, len(f.phenotypes)), false
	for i, text := range f.phenotypes {
		number, err := data.TextAsNumber(text)
		if isText = isText || err != nil; number == -9 || math.IsNaN(number) {
			number, f.phenotypes[i] = math.NaN(), ""
		}
		numbers[i] = number
	}
	if isText {
		return data.Texts("phenotype", f.phenotypes)
	}
	return data.Numbers("phenotype", numbers)
}
