package data

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A join matches the rows of a table of targets to genotyped individuals.
type join struct {
	keys    []int // the columns of the targets that were matched
	matches []int // for each individual, its row of the targets or -1
}

// joinOnKeys joins on IID, and on FID if the targets have it. It returns nil if they have no IID.
func joinOnKeys(ctx context.Context, genotypes, targets Table) (*join, error) {
	var own, keys []int
	for _, name := range []string{"IID", "FID"} {
		ours, theirs := keyColumn(genotypes.Schema(), name), keyColumn(targets.Schema(), name)
		if ours < 0 || theirs < 0 {
			break
		}
		own, keys = append(own, ours), append(keys, theirs)
	}
	if keys == nil {
		return nil, nil
	}
	individuals, err := indexKeys(ctx, genotypes, own)
	if err != nil {
		return nil, err
	}
	records, err := indexKeys(ctx, targets, keys)
	if err != nil {
		return nil, err
	}
	j := &join{keys: keys, matches: slices.Repeat([]int{-1}, int(genotypes.Schema().Rows))}
	matched := false
	for key, row := range individuals {
		if record, ok := records[key]; ok {
			j.matches[row], matched = record, true
		}
	}
	if !matched {
		return nil, &Error{
			File:   targets.Schema().Name,
			Cause:  fmt.Sprintf("no row has the %s of an individual in %s", []string{"IID", "FID and IID"}[len(keys)-1], genotypes.Schema().Name),
			Remedy: "write them as the .fam file does",
		}
	}
	return j, nil
}

// keyColumn finds a key by name, in any letter case and with the # that PLINK 2 writes, or returns -1.
func keyColumn(schema *Schema, name string) int {
	for _, j := range schema.Keys {
		if schema.Columns[j].Name == name {
			return j
		}
	}
	return slices.IndexFunc(schema.Columns, func(c Column) bool {
		return strings.EqualFold(strings.TrimPrefix(c.Name, "#"), name)
	})
}

// indexKeys returns the row of each key: an IID and, if there are two columns, an FID.
func indexKeys(ctx context.Context, table Table, columns []int) (map[[2]string]int, error) {
	vectors, rows, err := collect(ctx, table, Request{Texts: columns})
	for errors.Is(err, ErrRevised) {
		vectors, rows, err = collect(ctx, table, Request{Texts: columns})
	}
	if err != nil {
		return nil, err
	}
	index := make(map[[2]string]int, rows)
	for row := range int(rows) {
		var key [2]string
		for k, vector := range vectors {
			key[k] = vector.texts[row]
		}
		if key[0] == "" {
			continue
		}
		if first, ok := index[key]; ok {
			remedy := "give each individual one row"
			if len(columns) == 1 {
				remedy += ", or add an FID column to the targets to tell families apart"
			}
			return nil, &Error{
				File: table.Schema().Name, Row: int64(row) + 1, Column: vectors[0].column.Name,
				Cause: fmt.Sprintf("%q is repeated from row %d", key[0], first+1), Remedy: remedy,
			}
		}
		index[key] = row
	}
	return index, nil
}

// arrange returns columns of the targets in the order of the individuals.
func (j *join) arrange(vectors []Vector) []Vector {
	for k, v := range vectors {
		if v.texts != nil {
			vectors[k].texts = pick(v.texts, j.matches, "")
		} else {
			vectors[k].numbers = pick(v.numbers, j.matches, math.NaN())
		}
	}
	return vectors
}

func pick[T any](cells []T, rows []int, missing T) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		if picked[i] = missing; row >= 0 {
			picked[i] = cells[row]
		}
	}
	return picked
}

// collect reads the requested numbers, and then the texts, into memory.
func collect(ctx context.Context, table Table, request Request) (vectors []Vector, rows int64, err error) {
	columns, count := table.Schema().Columns, len(request.Numbers)
	for _, j := range slices.Concat(request.Numbers, request.Texts) {
		vectors = append(vectors, Vector{column: columns[j]})
	}
	add := func(b *Block) error {
		rows += int64(b.Rows)
		for k := range count {
			numbers, stride := b.Column(k, count)
			for i := range b.Rows {
				vectors[k].numbers = append(vectors[k].numbers, numbers[i*stride])
			}
		}
		for k, labels := range b.Texts {
			for i := range b.Rows {
				vectors[count+k].texts = append(vectors[count+k].texts, strings.Clone(labels.At(i)))
			}
		}
		return nil
	}
	for part, err := range table.Parts(ctx, request) {
		if err == nil {
			err = part(add)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return vectors, rows, nil
}
