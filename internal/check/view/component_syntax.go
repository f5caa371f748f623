package view

import (
	"encoding/csv"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// flagSyntax is how a flag's value is parsed.
type flagSyntax struct {
	// name is the key of the words for it in schema/rules/flags.cue.
	name string
	// valid checks the value, or each comma-separated part if commas is set. If it is nil, any text passes.
	valid  func(string) bool
	commas bool
}

// syntaxByType gives the syntax of each upstream.Flag type that does not accept arbitrary text.
var syntaxByType = map[string]flagSyntax{
	"bool":      {name: "bool", valid: parses(strconv.ParseBool)},
	"int":       {name: "int", valid: isInt(0, 64)},
	"int64":     {name: "int", valid: isInt(0, 64)},
	"int32":     {name: "int32", valid: isInt(0, 32)},
	"Level":     {name: "level", valid: func(s string) bool { return isInt(10, 32)(s) && !strings.HasPrefix(s, "-") }},
	"uint":      {name: "level", valid: parses(func(s string) (uint64, error) { return strconv.ParseUint(s, 0, 64) })},
	"float32":   {name: "float", valid: parses(func(s string) (float64, error) { return strconv.ParseFloat(s, 32) })},
	"float64":   {name: "float", valid: parses(func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })},
	"duration":  {name: "duration", valid: parses(time.ParseDuration)},
	"quantity":  {name: "quantity", valid: parses(shape.ParseQuantity)},
	"portRange": {name: "portRange", valid: parses(utilnet.ParsePortRange)},
	"ip": {name: "ip", valid: func(s string) bool {
		return s == "" || net.ParseIP(strings.TrimSpace(s)) != nil
	}},

	"stringSlice":   {name: "csv", valid: parses(splitCSV)},
	"int32Slice":    {name: "numbers", valid: isInt(0, 32), commas: true},
	"mapStringBool": {name: "gates", valid: isGateSetting, commas: true},
	"pattern=N,...": {name: "vmodule", valid: regexp.MustCompile(`^[^=]+=\+?\d{1,9}$`).MatchString, commas: true},
	"namedCertKey":  {name: "certKey", valid: regexp.MustCompile(`^[^,:]*,[^,:]*(:.*\S.*)?$`).MatchString},

	"stringToString":                     {name: "pairs", valid: containing("=")},
	"colonSeparatedMultimapStringString": {name: "gates", valid: isPrefixedGateSetting, commas: true},
}

// syntaxByFlag is for the flags that upstream parses in another way than their type's name says.
var syntaxByFlag = map[string]flagSyntax{
	"runtime-config":      {},
	"oidc-required-claim": {name: "pairs", valid: containing("=")},
}

// plainTypes are the flag types that this file checks for the kubelet. The kubelet's replay checks the other types.
var plainTypes = regexp.MustCompile(`^(bool|int\d*|Level|duration|stringSlice|mapStringBool)$`)

func syntaxOf(component string, flag upstream.Flag, minor int) flagSyntax {
	if syntax, ok := syntaxByFlag[flag.Name]; ok || component == "kubelet" && !plainTypes.MatchString(flag.Type) {
		return syntax
	}
	return syntaxByType[flag.TypeAt(minor)]
}

// fault returns the first part of a value that does not parse.
func (s flagSyntax) fault(value string) (part string, bad bool) {
	switch {
	case s.valid == nil:
		return "", false
	case !s.commas:
		return value, !s.valid(value)
	}
	for part := range strings.SplitSeq(value, ",") {
		if part != "" && !s.valid(part) {
			return part, true
		}
	}
	return "", false
}

func parses[T any](parse func(string) (T, error)) func(string) bool {
	return func(value string) bool {
		_, err := parse(value)
		return err == nil
	}
}

func isInt(base, bits int) func(string) bool {
	return parses(func(value string) (int64, error) { return strconv.ParseInt(value, base, bits) })
}

func containing(separator string) func(string) bool {
	return func(value string) bool { return strings.Contains(value, separator) }
}

func isGateSetting(part string) bool {
	_, value, _ := strings.Cut(part, "=")
	return parses(strconv.ParseBool)(strings.TrimSpace(value))
}

// isPrefixedGateSetting also accepts a blank entry, because upstream's parser for prefixed gates trims it away.
func isPrefixedGateSetting(part string) bool {
	return strings.TrimSpace(part) == "" || isGateSetting(part)
}

// splitCSV splits a list as pflag does: spaces stay part of the items.
func splitCSV(value string) ([]string, error) {
	if value == "" {
		return nil, nil
	}
	return csv.NewReader(strings.NewReader(value)).Read()
}
