package cli

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/spec"
)

// A value connects a flag to a field, in both directions: it parses the command
// line, and it can say what command line would give the field as it stands.
type value struct {
	placeholder string
	set         func(text string) error
	texts       func() []string // one for each use of the flag; none for the default
	choices     []string        // for completion
	isSwitch    bool
}

func (v *value) Set(text string) error { return v.set(text) }
func (v *value) String() string        { return "" }
func (v *value) Type() string          { return v.placeholder }

// single returns a flag for a field whose zero value is the default.
func single[T comparable](field *T, placeholder string, parse func(string) (T, error)) *value {
	return &value{
		placeholder: placeholder,
		set:         func(text string) (err error) { *field, err = parse(text); return err },
		texts: func() []string {
			var zero T
			if *field == zero {
				return nil
			}
			return []string{fmt.Sprint(*field)}
		},
	}
}

// repeated returns a flag that adds to a list each time that it is given.
func repeated[T any](field *[]T, placeholder string, parse func(string) (T, error), format func(T) string) *value {
	return &value{
		placeholder: placeholder,
		set: func(text string) error {
			item, err := parse(text)
			*field = append(*field, item)
			return err
		},
		texts: func() (texts []string) {
			for _, item := range *field {
				texts = append(texts, format(item))
			}
			return texts
		},
	}
}

func toggle(field *bool) *value {
	v := single(field, "", strconv.ParseBool)
	v.isSwitch = true
	return v
}

func word(field *string, placeholder string) *value {
	return single(field, placeholder, func(text string) (string, error) {
		if text == "" {
			return "", errors.New("it cannot be empty")
		}
		return text, nil
	})
}

// whole returns a flag for a whole number of at least least.
func whole(field *int, placeholder string, least int) *value {
	return single(field, placeholder, func(text string) (int, error) {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || n < int64(least) {
			return 0, fmt.Errorf("expected a whole number of at least %d", least)
		}
		return int(n), nil
	})
}

func positive(field *float64, placeholder string) *value {
	return single(field, placeholder, func(text string) (float64, error) {
		number, err := parseNumber(text)
		if err != nil || number <= 0 {
			return 0, errors.New("expected a number above 0")
		}
		return number, nil
	})
}

// choice returns a flag that takes one of some words, which are the field's own values.
func choice[T ~string](field *T, placeholder string, options ...T) *value {
	meanings := map[string]T{}
	for _, option := range options {
		meanings[string(option)] = option
	}
	return named(field, placeholder, meanings)
}

// named returns a flag that takes one of some words, each standing for a value.
func named[T comparable](field *T, placeholder string, meanings map[string]T) *value {
	words := slices.Sorted(maps.Keys(meanings))
	v := single(field, placeholder, func(text string) (T, error) {
		meaning, ok := meanings[strings.ToLower(text)]
		if !ok {
			return meaning, errors.New("expected one of " + strings.Join(words, ", "))
		}
		return meaning, nil
	})
	changed := v.texts
	v.choices, v.texts = words, func() []string {
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return changed() == nil || meanings[word] != *field })
	}
	return v
}

func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return number, nil
}

// grid returns a flag that takes a number, a list, lin:FROM:TO:COUNT or log:FROM:TO:COUNT.
func grid(field *[]float64) *value {
	return &value{
		placeholder: "VALUES",
		set:         func(text string) (err error) { *field, err = parseGrid(text); return err },
		texts: func() []string {
			if len(*field) == 0 {
				return nil
			}
			return []string{formatGrid(*field)}
		},
	}
}

func parseGrid(text string) ([]float64, error) {
	kind, rest, spaced := strings.Cut(text, ":")
	if !spaced {
		return parseNumbers(strings.Split(text, ","))
	}
	numbers, err := parseNumbers(strings.Split(rest, ":"))
	if err != nil || len(numbers) != 3 || kind != "lin" && kind != "log" {
		return nil, errors.New("expected a number, a list such as 1,10,100, lin:FROM:TO:COUNT or log:FROM:TO:COUNT")
	}
	from, to, count := numbers[0], numbers[1], numbers[2]
	switch {
	case count != math.Trunc(count) || count < 1 || count > spec.MaxLambdas:
		return nil, fmt.Errorf("COUNT must be a whole number from 1 to %d", spec.MaxLambdas)
	case count == 1 && from != to:
		return nil, errors.New("a COUNT of 1 cannot hold both FROM and TO")
	case kind == "lin":
		return ridge.LinearGrid(from, to, int(count)), nil
	case from <= 0 || to <= 0:
		return nil, errors.New("the ends of a log grid must be above 0")
	}
	return ridge.LogGrid(from, to, int(count)), nil
}

func parseNumbers(texts []string) (numbers []float64, err error) {
	numbers = make([]float64, len(texts))
	for i, text := range texts {
		if numbers[i], err = parseNumber(text); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// formatGrid is the inverse of parseGrid.
func formatGrid(values []float64) string {
	from, to, count := values[0], values[len(values)-1], len(values)
	if ends := fmt.Sprintf(":%v:%v:%d", from, to, count); count > 4 {
		if slices.Equal(values, ridge.LinearGrid(from, to, count)) {
			return "lin" + ends
		}
		if slices.Equal(values, ridge.LogGrid(from, to, count)) {
			return "log" + ends
		}
	}
	texts := make([]string, count)
	for i, number := range values {
		texts[i] = fmt.Sprint(number)
	}
	return strings.Join(texts, ",")
}

func termValues(field *[]ridge.TermValue) *value {
	return repeated(field, "GLOB=V",
		func(text string) (v ridge.TermValue, err error) { err = v.UnmarshalText([]byte(text)); return v, err },
		ridge.TermValue.String)
}

func parseBand(text string) (ridge.Band, error) {
	name, glob, _ := strings.Cut(text, "=")
	if name == "" || glob == "" {
		return ridge.Band{}, errors.New("expected NAME=GLOB, such as 'serum=s*'")
	}
	return ridge.Band{Name: name, Glob: glob}, nil
}

// parseBytes reads a size such as 512MB or 1.5GiB. A bare K, M, G or T is a power of 1024.
func parseBytes(text string) (int64, error) {
	invalid := errors.New("expected a size such as 800MB or 4GiB")
	parts := regexp.MustCompile(`^([0-9.]+) *(?:([KMGT])(I?B)?|B?)$`).FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return 0, invalid
	}
	size, err := strconv.ParseFloat(parts[1], 64)
	if base := 1024.0; parts[2] != "" {
		if parts[3] == "B" {
			base = 1000
		}
		size *= math.Pow(base, float64(1+strings.Index("KMGT", parts[2])))
	}
	if err != nil || size < 1 || size >= math.MaxInt64 {
		return 0, invalid
	}
	return int64(size), nil
}
