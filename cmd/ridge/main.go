// Command ridge fits ridge regression and its family from a file of data.
// Run "ridge help" for its commands.
package main

import (
	"os"

	"github.com/ridge/ridge/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
