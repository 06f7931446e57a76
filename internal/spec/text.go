package spec

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// String returns GLOB=VALUE.
func (v TermValue) String() string { return v.Glob + "=" + strconv.FormatFloat(v.Value, 'g', -1, 64) }

// MarshalText returns GLOB=VALUE, which unlike a JSON number can hold an infinite bound.
func (v TermValue) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads GLOB=VALUE. The glob may itself hold "=".
func (v *TermValue) UnmarshalText(text []byte) error {
	cut := strings.LastIndexByte(string(text), '=')
	value, err := strconv.ParseFloat(strings.TrimSpace(string(text[cut+1:])), 64)
	if cut < 1 || err != nil || math.IsNaN(value) {
		return errors.New("expected GLOB=NUMBER, such as 'age=0' or '*=1'")
	}
	*v = TermValue{Glob: string(text[:cut]), Value: value}
	return nil
}
