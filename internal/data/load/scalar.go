package load

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	decimalPattern   = regexp.MustCompile(`^([-+]?)(?:([0-9]+)(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
	nonFinitePattern = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
)

// resolve gives the kind and the text of a scalar that has no quotes.
func (d Dialect) resolve(plain string) (tree.Kind, string) {
	switch plain {
	case "", "~", "null", "Null", "NULL":
		return tree.Null, ""
	case "true", "True", "TRUE":
		return tree.Bool, "true"
	case "false", "False", "FALSE":
		return tree.Bool, "false"
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		if d == Kubernetes {
			return tree.Bool, "true"
		}
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		if d == Kubernetes {
			return tree.Bool, "false"
		}
	}
	switch {
	case !couldBeNumber(plain):
		return tree.String, plain
	case d == Spec:
		return coreNumber(plain)
	}
	return d.goNumber(plain)
}

// couldBeNumber is a quick test that avoids parsing names, addresses and versions as numbers.
func couldBeNumber(plain string) bool {
	return strings.IndexByte("+-.0123456789", plain[0]) >= 0 && strings.Count(plain, ".") < 2
}

// coreNumber follows YAML 1.2's core schema, but leaves a leading zero as text.
func coreNumber(plain string) (tree.Kind, string) {
	if (strings.HasPrefix(plain, "0x") || strings.HasPrefix(plain, "0o")) && !strings.Contains(plain, "_") {
		if value, err := strconv.ParseUint(plain, 0, 64); err == nil {
			return tree.Int, strconv.FormatUint(value, 10)
		}
	}
	digits := plain
	if plain[0] == '+' || plain[0] == '-' {
		digits = plain[1:]
	}
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		if text, _, ok := parseFloat(plain); ok {
			return tree.Float, text
		}
		return tree.String, plain
	}
	switch {
	case digits == "0":
		return tree.Int, digits
	case digits[0] == '0':
		return tree.String, plain
	}
	return tree.Int, strings.TrimPrefix(plain, "+")
}

// goNumber reads numbers as both major versions of the Go YAML library do: in Go's own syntax, less underscores.
func (d Dialect) goNumber(plain string) (tree.Kind, string) {
	bare := strings.ReplaceAll(plain, "_", "")
	if plain[0] == '.' {
		if _, err := strconv.ParseFloat(plain, 64); err != nil {
			return tree.String, plain
		}
	}
	if value, err := strconv.ParseInt(bare, 0, 64); err == nil {
		return tree.Int, strconv.FormatInt(value, 10)
	}
	if value, err := strconv.ParseUint(bare, 0, 64); err == nil {
		return tree.Int, strconv.FormatUint(value, 10)
	}
	text, value, ok := parseFloat(bare)
	switch {
	case !ok:
		return tree.String, plain
	case d == Kubernetes && value == 0:
		return tree.Int, "0"
	case d == Kubernetes && value == math.Trunc(value) && math.Abs(value) < 1e21:
		// encoding/json writes these without a point, so they fit a field for whole numbers.
		return tree.Int, strconv.FormatFloat(value, 'f', -1, 64)
	}
	return tree.Float, text
}

// parseFloat returns a finite decimal as a JSON number, changed no more than JSON needs.
func parseFloat(plain string) (text string, value float64, ok bool) {
	match := decimalPattern.FindStringSubmatch(plain)
	if match == nil {
		return "", 0, false
	}
	value, err := strconv.ParseFloat(plain, 64)
	if err != nil || json.Valid([]byte(plain)) {
		return plain, value, err == nil
	}
	whole, fraction := strings.TrimLeft(match[2], "0"), match[3]+match[4]
	if whole == "" {
		whole = "0"
	}
	if len(fraction) < 2 {
		fraction = ".0"
	}
	return strings.TrimPrefix(match[1], "+") + whole + fraction + match[5], value, true
}
