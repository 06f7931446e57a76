package data

import "context"

func openStack(_ context.Context, name string, _ []string, _ Options) (Table, error) {
	return nil, &Error{File: name, Cause: "several files match"}
}
