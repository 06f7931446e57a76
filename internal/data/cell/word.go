package cell

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// A Class is what a cell looks like, whatever its column.
type Class uint8

// The classes of cell.
const (
	Missing     Class = iota // in any column
	Gap                      // missing among numbers and dates, but a level among words
	Placeholder              // a usual stand-in for a value, which is not taken as missing unasked
	Number                   // also a truth value, an infinity or a number with a well-known unit
	Date
	Text
	classes
)

// word looks up the words with a meaning of their own, in any letter case. The
// value is that of a truth value, and -1 for an infinity.
func word(text []byte) (class Class, value float64) {
	var buffer [12]byte
	if len(text) > len(buffer) {
		return Text, 0
	}
	lower := append(buffer[:0], text...)
	for i, c := range lower {
		if c-'A' < 26 {
			lower[i] += 'a' - 'A'
		}
	}
	switch string(lower) {
	case "na", "n/a", "nan", "-nan", "null", "#n/a", "?", ".":
		return Gap, 0
	case "-", "--", "–", "—", "none", "missing", "unknown", "<na>", "nat", `\n`,
		"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!":
		return Placeholder, 0
	case "true":
		return Number, 1
	case "false":
		return Number, 0
	case "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞", "−∞":
		return Number, -1
	}
	return Text, 0
}

// IsGap reports whether a trimmed cell is missing among numbers and dates.
func IsGap(text []byte) bool {
	class, _ := word(text)
	return class == Gap
}

// These are known well enough to be told from the letters of a code such as 1Fam or m2.
const (
	currencies = " USD EUR GBP CHF JPY R$ US$ kr zł "
	units      = currencies + "kg g mg µg μg lb lbs oz t km m cm mm µm μm nm mi ft in m2 m² m3 m³ cm2 cm² ha sqft " +
		"l L ml mL dl s ms sec min h hr hrs yr yrs ° °C °F ℃ k K M bn W kW kWh MW kJ kcal Hz kHz MHz GHz " +
		"Pa kPa bar psi mmHg km/h mph m/s mg/dL mg/L ppm KB kB MB GB TB ‰ "
)

// unitOf returns the word beside a number, as in "12 kg" or "USD 5", or nil, and
// whether it is a well-known unit. Any other word must follow a space, or be unlike
// the end of a code: in lower case, after more than one digit, and not as in 21st.
func unitOf(text []byte) (unit []byte, known bool) {
	const longest = 40
	if len(text) > longest {
		return nil, false
	}
	at := bytes.IndexFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '°' || r == '℃' || r == '‰' })
	if at < 0 {
		return nil, false
	}
	number, unit, list := text[:at], text[at:], units
	spaced := len(Trim(number)) < len(number)
	if at == 0 {
		const longestCurrency = 3
		for at < min(len(text), longestCurrency) && text[at] != ' ' && text[at] != '-' && !isDigit(text[at]) {
			at++
		}
		number, unit, list = text[at:], text[:at], currencies
		if !bytes.Contains([]byte(currencies), unit) {
			return nil, false
		}
	}
	n, ok := numeralOf(number)
	if !ok || bytes.IndexByte(unit, ' ') >= 0 || !n.reads(Point) && !n.reads(Comma) {
		return nil, false
	}
	if known = strings.Contains(list, " "+string(unit)+" "); known || spaced || len(number) > 1 && isAbbreviation(unit) {
		return unit, known
	}
	return nil, false
}

func isAbbreviation(word []byte) bool {
	return len(word) > 1 && !slices.Contains(ordinals, string(word)) && !bytes.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
}
