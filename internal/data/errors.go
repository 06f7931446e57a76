package data

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// An Error is a fault in the data: where it is, what it is, and how to mend it.
type Error struct {
	File   string
	Line   int64  // from 1; 0 where the format has no lines
	Row    int64  // from 1; used where there is no line
	Column string // may be empty
	Cause  string
	Remedy string // may be empty
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.File)
	switch {
	case e.Line > 0:
		fmt.Fprintf(&b, ":%d", e.Line)
	case e.Row > 0:
		fmt.Fprintf(&b, ": row %d", e.Row)
	}
	if e.Column != "" {
		fmt.Fprintf(&b, ": column %q", e.Column)
	}
	b.WriteString(": " + e.Cause)
	if e.Remedy != "" {
		b.WriteString("; " + e.Remedy)
	}
	return b.String()
}

// InFile states err as a fault of the named file, unless it is nil, names a file
// already or is a cancellation.
func InFile(name string, err error) error {
	if named, ok := errors.AsType[*Error](err); ok {
		return named
	}
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &Error{File: name, Cause: err.Error()}
}
