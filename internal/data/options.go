package data

import "fmt"

// Options say how to read a file where its contents do not.
type Options struct {
	NA        []string // more cells that mean "missing"
	Decimal   string   // "point" or "comma"
	DateOrder string   // "dmy" or "mdy"
	Encoding  string   // such as "windows-1252"; the default is UTF-8, or UTF-16 with a byte order mark
	Sheet     string   // a workbook's sheet; the default is the first
	// FallbackDecimal and FallbackDateOrder settle what would otherwise stop as
	// ambiguous. Unlike Decimal and DateOrder they yield to what the file shows,
	// and any format accepts them. Predictions pass those of the training data.
	FallbackDecimal, FallbackDateOrder string
	// FallbackNA adds to NA in the formats that take it, and any format accepts it.
	FallbackNA []string
	// Indexing is the training data's, for predictions. Any format accepts it.
	Indexing Indexing
	// Once promises that the table is read only once, so that a pipe need not be kept on disk.
	Once bool
}

// An Option is a set of the Options that only some formats take.
type Option uint8

// The options that a format may take.
const (
	OptionNA Option = 1 << iota
	OptionDecimal
	OptionDateOrder
	OptionEncoding
	OptionSheet
)

// An OptionError is an option that has no such value or cannot apply to a
// file. The request is at fault, not the data.
type OptionError struct {
	Flag  string // as on the command line, such as "--sheet"
	Cause string
}

func (e *OptionError) Error() string { return e.Flag + " " + e.Cause }

// A setting is one of the Options that only some formats take.
type setting struct {
	option Option
	flag   string
	given  bool
	clear  func()
}

func (o *Options) settings() []setting {
	return []setting{
		{OptionNA, "--na", len(o.NA) > 0, func() { o.NA = nil }},
		{OptionDecimal, "--decimal", o.Decimal != "", func() { o.Decimal = "" }},
		{OptionDateOrder, "--date-order", o.DateOrder != "", func() { o.DateOrder = "" }},
		{OptionEncoding, "--encoding", o.Encoding != "", func() { o.Encoding = "" }},
		{OptionSheet, "--sheet", o.Sheet != "", func() { o.Sheet = "" }},
	}
}

// checkValues refuses a value that no file could take.
func (o Options) checkValues() error {
	if o.Decimal != "" && o.Decimal != "point" && o.Decimal != "comma" {
		return &OptionError{"--decimal", fmt.Sprintf("must be point or comma, not %q", o.Decimal)}
	}
	if o.DateOrder != "" && o.DateOrder != "dmy" && o.DateOrder != "mdy" {
		return &OptionError{"--date-order", fmt.Sprintf("must be dmy or mdy, not %q", o.DateOrder)}
	}
	return nil
}

// checkFormat refuses an option that the named file's format does not take.
func (o Options) checkFormat(name string, format Format) error {
	for _, s := range o.settings() {
		if s.given && format.Takes&s.option == 0 {
			return &OptionError{s.flag, fmt.Sprintf("does not apply to %s, whose format is %s", name, format.Name)}
		}
	}
	return nil
}

// Share divides options that were given once among several files, such as
// genotypes and a table of targets. Each gets those that the format of its
// extension takes. An option that none takes stays, to be refused on opening.
func (o Options) Share(paths ...string) []Options {
	takes := make([]Option, len(paths))
	var taken Option
	for i, path := range paths {
		format, ok := formatWithExtension(extensionOf(path))
		if !ok {
			format, _ = formatWithExtension(textExtension)
		}
		takes[i] = format.Takes
		taken |= format.Takes
	}
	shares := make([]Options, len(paths))
	for i := range shares {
		shares[i] = o
		for _, s := range shares[i].settings() {
			if (taken&^takes[i])&s.option != 0 {
				s.clear()
			}
		}
	}
	return shares
}
