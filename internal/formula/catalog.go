package formula

import (
	"fmt"
	"hash/maphash"
	"math/bits"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/ridge/ridge/internal/data"
)

// A Catalog finds a table's columns by name.
type Catalog struct {
	schema *data.Schema
	seed   maphash.Seed
	// slots is a hash table of positions, counted from 1. A map takes several
	// times as long to build for half a million columns.
	slots    []int32
	repeated map[string][]int
	folded   map[string][]int // made on first use
}

// NewCatalog indexes a schema's columns.
func NewCatalog(schema *data.Schema) *Catalog {
	c := &Catalog{schema: schema, seed: maphash.MakeSeed(), repeated: map[string][]int{}}
	c.slots = make([]int32, 2<<bits.Len(uint(len(schema.Columns))))
	for column := range schema.Columns {
		name := c.Name(column)
		switch slot := c.slot(name); {
		case name == "":
		case *slot == 0:
			*slot = int32(column + 1)
		case c.repeated[name] == nil:
			c.repeated[name] = []int{int(*slot) - 1, column}
		default:
			c.repeated[name] = append(c.repeated[name], column)
		}
	}
	return c
}

// Name returns a column's name. One that has values but no name is called by its position, as x1.
func (c *Catalog) Name(column int) string {
	if col := c.schema.Columns[column]; col.Name != "" || col.Kind == data.Empty {
		return col.Name
	}
	return "x" + strconv.Itoa(column+1)
}

// slot returns the slot that holds a name, or else the empty one where it belongs.
func (c *Catalog) slot(name string) *int32 {
	for i := maphash.String(c.seed, name); ; i++ {
		slot := &c.slots[i&uint64(len(c.slots)-1)]
		if *slot == 0 || c.Name(int(*slot)-1) == name {
			return slot
		}
	}
}

// Find returns the column of that name, or else the only one whose name differs
// from it just in letter case or Unicode form.
func (c *Catalog) Find(name string) (int, error) {
	column := int(*c.slot(name)) - 1
	if column < 0 {
		columns, err := c.findAll(name)
		if err != nil {
			return 0, err
		}
		column = columns[0]
	}
	return column, c.checkUnique(column)
}

// has reports whether any column might answer to a name.
func (c *Catalog) has(name string) bool { return *c.slot(name) != 0 || len(c.similar(name)) > 0 }

// findAll is Find for a name that may be repeated.
func (c *Catalog) findAll(name string) ([]int, error) {
	if columns := c.repeated[name]; columns != nil {
		return columns, nil
	}
	if slot := *c.slot(name); slot != 0 {
		return []int{int(slot) - 1}, nil
	}
	columns := c.similar(name)
	if len(columns) == 0 {
		return nil, &data.Error{File: c.schema.Name, Cause: fmt.Sprintf("there is no column %q", name), Remedy: c.suggest(name)}
	}
	for _, column := range columns {
		if norm.NFC.String(c.Name(column)) == norm.NFC.String(name) {
			return c.findAll(c.Name(column))
		}
	}
	for _, column := range columns {
		if first, other := c.Name(columns[0]), c.Name(column); first != other {
			return nil, &data.Error{
				File:   c.schema.Name,
				Cause:  fmt.Sprintf("%q could mean the column %q or %q", name, first, other),
				Remedy: "write the name as the header does",
			}
		}
	}
	return columns, nil
}

func (c *Catalog) similar(name string) []int {
	if c.folded == nil {
		c.folded = make(map[string][]int, len(c.schema.Columns))
		for column := range c.schema.Columns {
			key := fold(c.Name(column))
			c.folded[key] = append(c.folded[key], column)
		}
	}
	return c.folded[fold(name)]
}

// fold takes away differences of letter case, width, Unicode form and typography.
func fold(text string) string {
	lower := strings.ToLower(strings.ToUpper(norm.NFC.String(width.Fold.String(text))))
	return strings.Join(strings.Fields(typewriter.Replace(lower)), " ")
}

// typewriter undoes what word processors do to quotes and dashes. ß is SS in capitals.
var typewriter = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "‑", "-", "–", "-", "—", "-", "−", "-", "ß", "ss")

// checkUnique refuses the use of a column whose name another has too.
func (c *Catalog) checkUnique(column int) error {
	if columns := c.repeated[c.Name(column)]; columns != nil {
		cause := fmt.Sprintf("columns %d and %d of the header both have this name", columns[0]+1, columns[1]+1)
		return c.fault(column, cause, "rename one of them")
	}
	return nil
}

func (c *Catalog) fault(column int, cause, remedy string) error {
	return &data.Error{File: c.schema.Name, Column: c.Name(column), Cause: cause, Remedy: remedy}
}

// suggest names the column nearest to an unknown name, or else the first few.
func (c *Catalog) suggest(name string) string {
	const longest, listed = 200, 8
	nearest, least := "", 2+len(name)/3
	var names []string
	for column := range c.schema.Columns {
		other := c.Name(column)
		if other == "" {
			continue
		}
		if len(names) < listed {
			names = append(names, strconv.Quote(other))
		}
		if len(name) > longest || max(len(other)-len(name), len(name)-len(other)) >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(fold(name), fold(other)); distance < min(least, len(name)) {
			nearest, least = other, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(c.schema.Columns) > listed:
		return "the columns begin " + strings.Join(names, ", ")
	default:
		return "the columns are " + strings.Join(names, ", ")
	}
}
