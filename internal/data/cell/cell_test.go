package cell

import (
	"math"
	"testing"
	"time"

	"github.com/ridge/ridge/internal/data"
)

// readAlone reads a cell that is the whole of its table.
func readAlone(text string) (data.Kind, float64, *data.Error) {
	tallies, missing := make([]Tally, 1), NewTokens(nil)
	tallies[0].Add([]byte(text), missing)
	rules, _ := Decide(tallies, data.Options{}, true)
	x, err := rules[0].Read([]byte(text), missing)
	return rules[0].Kind, x, err
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]float64{
		"1,234,567": 1234567, "1.234.567": 1234567, "12,34,567.5": 1234567.5, "1 234 567,5": 1234567.5, "1’234.5": 1234.5,
		"0,123": 0.123, "1234,567": 1234.567, "12,34": 12.34, ",5": 0.5, "1,5e3": 1500, "1.5D+03": 1500, "1e−2": 0.01, "007": 7,
		"-$5": -5, "$-5": -5, "$ (5)": -5, "5-": -5, "12 %": 12, "£5": 5, "－５": -5, "True": 1,
		"0.1000000000000000055511151231257827": 0.1, "9007199254740993": 9007199254740992, "5e-324": 5e-324,
	} {
		if kind, got, err := readAlone(text); kind != data.Number || got != want || err != nil {
			t.Errorf("%q is of kind %d and reads as %v, %v; want %v", text, kind, got, err, want)
		}
	}
}

func TestText(t *testing.T) {
	for _, text := range []string{
		"1,2,3", "1,23,4", "1,234,56", "1.2.3", "1,234.567,8", "12 34", "--5", "(5", "5+", "$5%", "1e", "e5", "1d5", "0x1F", "1_000", "10²", "1-2",
		"1Story", "2nd", "m2", "Plot 7", "12 Main St", "T", "yes", "1.2.10", "2024-13-01", "2023-02-29", "2024-01", "May", "Mar 2024", "25:00", "1:5",
		"2024-01-31 10:00 EST", "31/31/2024",
	} {
		if kind, got, err := readAlone(text); kind != data.Text || err == nil {
			t.Errorf("%q is of kind %d and reads as %v", text, kind, got)
		}
	}
}

func TestDates(t *testing.T) {
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		"2024-01-31": day, "2024/1/31": day, "31/01/2024": day, "1/31/24": day, "31.01.24": day, "31-01-2024": day,
		"31 Jan 2024": day, "31-JAN-24": day, "31jan2024": day, "January 31, 2024": day, "Jan. 31 2024": day,
		"Wednesday, January 31st, 2024": day, "Wed Jan 31 2024": day, "Wed. 31st Jan 2024": day, "2024-Jan-31": day, "31. 1. 2024": day,
		"2024年1月31日": day, "2024년 1월 31일": day, "2024. 01. 31": day, "31\u00a0Jan\u00a02024": day, "2024-01-31 00:00:00 +0000 UTC": day,
		"1/31/24, 6:00\u202fAM":             day.Add(6 * time.Hour),
		"2024-01-31T06:00":                  day.Add(6 * time.Hour),
		"2024-01-31 06:00:30.25Z":           day.Add(6*time.Hour + 30250*time.Millisecond),
		"2024-01-31T01:00:00+02:30":         day.Add(-90 * time.Minute),
		"2024-01-31 01:00:00.000000001 UTC": day.Add(time.Hour),
		"2024-01-31 01:00:00 -0500":         day.Add(6 * time.Hour),
		"1/31/2024 12:30 AM":                day.Add(30 * time.Minute),
		"1/31/2024, 1:30:00 pm":             day.Add(810 * time.Minute),
		"31/12/69":                          time.Unix(-86400, 0),
		"6:00":                              time.Unix(6*3600, 0),
	} {
		kind, got, err := readAlone(text)
		if kind != data.Date || err != nil || math.Abs(got-float64(want.UnixMilli())/864e5) > 1e-10 {
			t.Errorf("%q is of kind %d and reads as %v, %v; want %v", text, kind, got, err, want)
		}
	}
}
