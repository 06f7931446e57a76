package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the docs and the scripts")

// root is the top of the repository.
const root = "../.."

// TestMain puts this test binary on PATH as ridge.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ridge": main}) }

// TestScripts runs each file in testdata, in a folder that holds the sample data.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup:               func(env *testscript.Env) error { return copySamples(env.WorkDir) },
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status, "near": near},
	})
}

// copySamples copies the CSV files of examples and testdata to a folder.
func copySamples(folder string) error {
	examples, err := filepath.Glob(root + "/examples/*.csv")
	others, otherErr := filepath.Glob(root + "/testdata/*.csv")
	err = errors.Join(err, otherErr)
	for _, path := range append(examples, others...) {
		contents, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(folder, filepath.Base(path)), contents, 0o644))
	}
	return err
}

// status N PROGRAM ARGS… runs a program and requires its exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// near GOT WANT is cmp, but for the last digits of numbers.
func near(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := ts.ReadFile(args[0]), ts.ReadFile(args[1]); !sameOutput(got, want) {
		ts.Fatalf("got\n%swant\n%s", got, want)
	}
}
