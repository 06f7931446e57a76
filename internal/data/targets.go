package data

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// WithTargets returns the table of terms' columns followed by those of targets,
// which become the columns to predict and are not part of "." in a formula.
// Targets without names are y, or y1, y2, ….
//
// The two stand side by side and must have equally many rows, except that a
// table with an IID column is joined to genotypes on it, and on FID if it has
// that too. Genotypes with no match have missing cells.
func WithTargets(terms, targets Source) Source {
	return opener(func(ctx context.Context) (Table, error) {
		left, err := terms.Open(ctx)
		if err != nil {
			return nil, err
		}
		right, err := targets.Open(ctx)
		if err != nil {
			return nil, errors.Join(err, left.Close())
		}
		p := &pair{terms: left, targets: right}
		if err := p.align(ctx); err != nil {
			return nil, errors.Join(err, p.Close())
		}
		switch left := left.(type) {
		case SparseTable:
			return sparsePair{p, left}, nil
		case GenotypeTable:
			return genotypePair{p, left}, nil
		}
		return p, nil
	})
}

// A pair is a table of terms with a table of targets beside it.
type pair struct {
	terms, targets Table
	join           *join // nil where they stand side by side

	mutex  sync.Mutex
	schema *Schema // nil when it has to be worked out again
	added  []int   // the columns of targets that follow the terms
}

type sparsePair struct {
	*pair
	sparse SparseTable
}

func (p sparsePair) Sparse(ctx context.Context) (*Sparse, error) { return p.sparse.Sparse(ctx) }

type genotypePair struct {
	*pair
	genotypes GenotypeTable
}

func (p genotypePair) Alleles() [][2]string { return p.genotypes.Alleles() }

func (p genotypePair) Genotypes(ctx context.Context) (*Genotypes, error) {
	return p.genotypes.Genotypes(ctx)
}

// align joins the tables, or compares their lengths if both are known.
func (p *pair) align(ctx context.Context) (err error) {
	if _, ok := p.terms.(GenotypeTable); ok {
		if p.join, err = joinOnKeys(ctx, p.terms, p.targets); p.join != nil || err != nil {
			return err
		}
	}
	if terms, targets := p.terms.Schema(), p.targets.Schema(); terms.Counted && targets.Counted {
		return p.sameLength(terms.Rows, targets.Rows)
	}
	return nil
}

func (p *pair) sameLength(terms, targets int64) error {
	if terms == targets {
		return nil
	}
	return p.lengthError(fmt.Sprint(terms), targets)
}

func (p *pair) lengthError(terms string, targets int64) error {
	err := &Error{
		File:   p.targets.Schema().Name,
		Cause:  fmt.Sprintf("has %d rows, but %s has %s", targets, p.terms.Schema().Name, terms),
		Remedy: "give one row of targets for each row of data, in the same order",
	}
	if _, ok := p.terms.(GenotypeTable); ok {
		err.Remedy += ", or add an IID column to join on"
	}
	return err
}

func (p *pair) Close() error { return errors.Join(p.terms.Close(), p.targets.Close()) }

func (p *pair) Schema() *Schema {
	schema, _ := p.layout()
	return schema
}

// layout returns the schema and the columns of targets that it ends with.
func (p *pair) layout() (*Schema, []int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	terms, targets := p.terms.Schema(), p.targets.Schema()
	if p.schema == nil {
		p.describe(terms, targets)
	}
	schema := *p.schema
	schema.Decimal, schema.DateOrder = terms.Decimal, terms.DateOrder
	schema.Warnings = slices.Concat(terms.Warnings, targets.Warnings)
	return &schema, p.added
}

func (p *pair) describe(terms, targets *Schema) {
	schema := *terms
	schema.Columns, schema.Targets = slices.Clone(terms.Columns), nil
	schema.Aside = slices.Concat(terms.Aside, terms.Targets)
	if targets.Counted && !terms.Counted {
		schema.Rows = targets.Rows
	}
	columns := targets.Columns
	if targets.Unnamed {
		columns = targetNames(columns)
	}
	p.added = nil
	for j, column := range columns {
		if p.join != nil && slices.Contains(p.join.keys, j) {
			continue
		}
		// The targets that a format supplies give way to those of the same name here.
		for _, own := range terms.Targets {
			if terms.Columns[own].Name == column.Name {
				schema.Columns[own].Name = ""
			}
		}
		if column.Name != "" && column.Kind != Empty && !slices.Contains(targets.Aside, j) {
			schema.Targets = append(schema.Targets, len(schema.Columns))
		}
		schema.Aside = append(schema.Aside, len(schema.Columns))
		schema.Columns, p.added = append(schema.Columns, column), append(p.added, j)
	}
	slices.Sort(schema.Aside)
	schema.Aside = slices.Compact(schema.Aside)
	p.schema = &schema
}

// targetNames returns the columns named y, or y1, y2, ….
func targetNames(columns []Column) []Column {
	named := numbered("y", len(columns))
	for j := range named {
		named[j].Kind, named[j].Form = columns[j].Kind, columns[j].Form
	}
	if len(named) == 1 {
		named[0].Name = "y"
	}
	return named
}

// noted passes err on, having noted a change of schema.
func (p *pair) noted(err error) error {
	if errors.Is(err, ErrRevised) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.schema = nil
	}
	return err
}
