package main

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n.*?^```$")
	// A command begins with "$ ", goes on past a backslash, and is followed by what it prints.
	consoleCommand = regexp.MustCompile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?:[^$`\n].*)?\n)*)")
	decimal        = regexp.MustCompile(`-?\d+(?:\.(\d+))?(?:e([-+]?\d+))?`)
)

// TestDocs runs the commands in each page's console blocks, in order and in a
// folder of the page's own, and compares what they print with what the page shows.
// To rewrite the pages: go test ./cmd/ridge -run Docs -update.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the pages' commands need a POSIX shell")
	}
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*.md"} {
		pages, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, page := range pages {
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				checkPage(t, page)
			})
		}
	}
}

func checkPage(t *testing.T, page string) {
	folder := t.TempDir()
	text, err := os.ReadFile(page)
	err = errors.Join(err, copySamples(folder))
	for _, samples := range []string{"examples", "testdata"} {
		err = errors.Join(err, os.CopyFS(filepath.Join(folder, samples), os.DirFS(filepath.Join(root, samples))))
	}
	if err != nil {
		t.Fatal(err)
	}
	updated := consoleBlock.ReplaceAllStringFunc(string(text), func(block string) string {
		return consoleCommand.ReplaceAllStringFunc(block, func(shown string) string {
			parts := consoleCommand.FindStringSubmatch(shown)
			command, want := parts[1], parts[2]
			got := printed(t, folder, command)
			if sameOutput(got, want) {
				return shown
			}
			if !*update {
				t.Errorf("$ %s\nprints\n%sbut the page shows\n%s", command, got, want)
			}
			return "$ " + command + "\n" + got
		})
	})
	if *update && updated != string(text) {
		if err := os.WriteFile(page, []byte(updated), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// printed returns what a command shows on a terminal. A page may show a failure.
func printed(t *testing.T, folder, command string) string {
	shell := exec.Command("sh", "-c", command)
	shell.Dir = folder
	text, err := shell.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Fatal(err)
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n')
	}
	return string(text)
}

// sameOutput reports whether two texts differ only as they may between processors: in the
// last digits of numbers, and in the padding that goes with those.
func sameOutput(got, want string) bool {
	got, want = strings.TrimRight(got, "\n"), strings.TrimRight(want, "\n")
	gotNumbers, wantNumbers := decimal.FindAllStringSubmatch(got, -1), decimal.FindAllStringSubmatch(want, -1)
	if slices.EqualFunc(gotNumbers, wantNumbers, slices.Equal) {
		return got == want
	}
	words := func(text string) []string { return strings.Fields(decimal.ReplaceAllString(text, "0")) }
	return slices.Equal(words(got), words(want)) && slices.EqualFunc(gotNumbers, wantNumbers, sameNumber)
}

// sameNumber allows one unit in the last decimal shown, or a millionth: about
// how far rounding errors move the minimum of a criterion.
func sameNumber(got, want []string) bool {
	a, _ := strconv.ParseFloat(got[0], 64) // both matched decimal
	b, _ := strconv.ParseFloat(want[0], 64)
	exponent, _ := strconv.Atoi(want[2]) // 0 if there is none
	unit := 0.0
	if decimals := max(len(got[1]), len(want[1])); decimals > 0 {
		unit = 1.01 * math.Pow10(exponent-decimals)
	}
	return math.Abs(a-b) <= max(unit, 1e-6*math.Abs(b))
}

func TestOutputMayDifferOnlyInLastDigits(t *testing.T) {
	for _, tc := range []struct {
		got, want string
		same      bool
	}{
		{"λ = 14.89\n", "λ = 14.90\n", true},
		{"a  9.999", "a 10.00", true},
		{"201.61838471928371", "201.6183847192", true},
		{"λ = 14.88", "λ = 14.90", false},
		{"442 rows", "443 rows", false},
		{"a 1.5", "b 1.5", false},
		{"a  1.5", "a 1.5", false},
		{"1.5e-07", "1.5e-08", false},
	} {
		if sameOutput(tc.got, tc.want) != tc.same {
			t.Errorf("%q and %q: want %v", tc.got, tc.want, tc.same)
		}
	}
}
