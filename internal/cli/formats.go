package cli

// The command has the formats that package ridge leaves out.
import (
	_ "github.com/ridge/ridge/data/arrow"
	_ "github.com/ridge/ridge/data/parquet"
	_ "github.com/ridge/ridge/data/xlsx"
)
