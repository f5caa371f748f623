package shape

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	decimal      = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	octalLooking = regexp.MustCompile(`^[-+]?0o?\d+$`)
	// oldBooleans are what YAML 1.1 reads as booleans.
	oldBooleans = map[string]bool{"yes": true, "y": true, "on": true, "no": false, "n": false, "off": false}
)

func (t *Type) holds(kind tree.Kind) bool {
	switch t.Kind {
	case Bool:
		return kind == tree.Bool
	case Int:
		return kind == tree.Int
	case Number:
		return kind == tree.Int || kind == tree.Float
	case String:
		return kind == tree.String
	case List:
		return kind == tree.List
	case Map, Struct:
		return kind == tree.Map
	case Union:
		return slices.ContainsFunc(t.Options, func(option *Type) bool { return option.holds(kind) })
	}
	return true
}

func (t *Type) describe() string {
	switch {
	case t.Name == "#Duration":
		return "a duration such as `30s`"
	case t.Kind == Union:
		var words []string
		for _, option := range t.Options {
			words = append(words, option.describe())
		}
		return strings.Join(slices.Compact(words), " or ")
	}
	words := [...]string{
		Any: "anything", Bool: "`true` or `false`", Int: "a whole number", Number: "a number",
		String: "text", List: "a list", Map: "a map", Struct: "a map",
	}
	return words[t.Kind]
}

// Zero returns the value that Go gives an omitted field of this type.
func (t *Type) Zero(origin *tree.Origin) *tree.Node {
	switch {
	case t.Name == "#Duration":
		return tree.NewString("0s", origin)
	case t.Name == "#Quantity":
		return tree.NewString("0", origin)
	case t.Kind == Union:
		return t.Options[0].Zero(origin)
	case t.Kind == Bool:
		return tree.NewBool(false, origin)
	case t.Kind == Int || t.Kind == Number:
		return tree.NewInt(0, origin)
	case t.Kind == String:
		return tree.NewString("", origin)
	case t.Kind == List:
		return tree.NewList(origin)
	}
	return tree.NewMap(origin)
}

func (c *checker) scalar(t *Type, value *tree.Node) *tree.Node {
	if c.Dialect == load.Spec && value.Kind == tree.String && load.Placeholder(value.Text) {
		finding := diag.Errorf("unexpanded-variable",
			"`%s` holds a variable that nothing expands: `%s`", name(value), value.Text).
			At(value).Helpf("write the value itself; what differs between clusters goes under `environments`")
		if !c.report(finding) {
			return &tree.Node{Kind: tree.Unknown, Origin: value.Origin}
		}
	}
	converted := c.convert(t, value)
	if converted == nil {
		return c.mismatch(t, value)
	}
	if t.Enum != nil && !slices.Contains(t.Enum, converted.Text) {
		return c.reject(value, diag.Errorf("invalid-value", "`%s` cannot be `%s`", name(value), converted.Text).
			At(value).Helpf("use `%s`", strings.Join(t.Enum, "`, `")).Suggest(converted.Text, t.Enum))
	}
	if t.Kind == Int || t.Kind == Number {
		if number, err := strconv.ParseFloat(converted.Text, 64); err != nil || number < t.Min || number > t.Max {
			finding := diag.Errorf("invalid-value", "`%s` is out of range: %s", name(value), converted.Text)
			return c.reject(value, finding.At(value).Helpf("use a number from %.0f to %.0f", t.Min, t.Max))
		}
	}
	return c.lineBreak(c.format(t, converted), true)
}

// convert returns the value as a scalar of type t, or nil if this dialect would refuse it.
func (c *checker) convert(t *Type, value *tree.Node) *tree.Node {
	as := func(kind tree.Kind, text string) *tree.Node {
		return &tree.Node{Kind: kind, Text: text, Origin: value.Origin, Overrode: value.Overrode}
	}
	numeric := value.Kind == tree.Float ||
		c.Dialect == load.Spec && value.Kind == tree.String && decimal.MatchString(value.Text)
	old, isOld := oldBooleans[strings.ToLower(value.Text)]
	switch {
	case !value.IsScalar():
	case t.holds(value.Kind):
		return value
	case t.Kind == String && c.Dialect != load.Kubernetes:
		if value.Origin != nil && value.Kind != tree.Bool {
			return as(tree.String, cmp.Or(value.Origin.Plain, value.Text))
		}
		return as(tree.String, value.Text)
	case t.Kind == Number && numeric:
		return as(tree.Float, value.Text)
	case t.Kind == Int && numeric:
		if number, err := strconv.ParseFloat(value.Text, 64); err == nil && number == math.Trunc(number) {
			return as(tree.Int, strconv.FormatFloat(number, 'f', 0, 64))
		}
	case t.Kind == Bool && c.Dialect == load.Spec && (value.Text == "true" || value.Text == "false"):
		return as(tree.Bool, value.Text)
	case t.Kind == Bool && c.Dialect == load.Kind && isOld:
		return as(tree.Bool, strconv.FormatBool(old))
	}
	return nil
}

func (c *checker) mismatch(t *Type, value *tree.Node) *tree.Node {
	written := value.Text
	if value.Origin != nil {
		written = cmp.Or(value.Origin.Plain, value.Text)
	}
	got := value.Kind.String()
	if value.IsScalar() {
		got = "`" + written + "` is " + got
	} else {
		got = "this is " + got
	}
	finding := diag.Errorf("wrong-type", "`%s` takes %s, but %s", name(value), t.describe(), got).At(value)
	fix := func(text string) diag.Diagnostic { return finding.Helpf("write `%s`", text).Replace(text) }
	old, isOld := oldBooleans[strings.ToLower(written)]
	switch {
	case c.ownHelp(finding) != "":
		finding = finding.Helpf("%s", c.ownHelp(finding))
	case value.IsScalar() && load.Placeholder(written):
		finding = finding.Helpf("nothing expands this variable: write the value itself")
	case t.Kind == Bool && isOld:
		finding = fix(strconv.FormatBool(old)).Surely(value.Origin.InFile())
	case t.holds(tree.Int) && octalLooking.MatchString(written):
		finding = diag.Errorf("wrong-type",
			"`%s` is ambiguous: with its leading zero, `%s` may be octal or decimal", name(value), written).
			At(value).Helpf("write the number in decimal, without a leading zero")
	case t.holds(tree.Int) && decimal.MatchString(written) && value.Kind == tree.String,
		t.Kind == Bool && (written == "true" || written == "false"):
		finding = fix(written).Helpf("remove the quotes: `%s`", written).Surely(value.Origin.InFile())
	case t.Name == "#Duration" && value.Kind == tree.Int:
		finding = fix(written + "s")
	case t.Kind == String && value.IsScalar():
		finding = fix(strconv.Quote(written)).Surely(value.Origin.InFile())
	case t.Kind == List && value.IsScalar():
		finding = fix("[" + encode.Flow(value) + "]")
	case t.Kind == List && t.Elem.Field("name") != nil && t.Elem.Field("value") != nil:
		finding = finding.Helpf("in kubeadm's v1beta4, write each entry as `- {name: NAME, value: \"VALUE\"}`")
		if value.Is(tree.Map) && t.Elem.Name == "#V1beta4Arg" &&
			value.Get("name") == nil && value.Get(load.Hole) == nil {
			flags := diag.ListFlags{At: []diag.Place{{From: value.Origin}}}
			finding = finding.Mend("Write the flags as a list", flags).Surely(c.Dialect == load.Kubernetes)
		}
	case t.Kind == List:
		finding = finding.Helpf("start each entry with `- `")
	case value.Kind == tree.Map && t.holds(tree.String) &&
		value.Origin.InFile() && strings.Contains(value.Origin.Path, "xtraArgs."):
		finding = finding.Helpf("write the flag's value as on a command line, such as `\"a=true,b=false\"`")
	case t.Kind == Map && t.Elem.Kind == Struct && value.Kind == tree.List:
		finding = finding.Helpf("make each entry's name its key, with no dash: " +
			"`NAME: {}`, or `NAME:` with its settings below")
	case t.Kind == Map && value.Get("0", "name") != nil:
		finding = finding.Helpf("write each entry as `NAME: \"VALUE\"`; " +
			"the list of names and values is the form of kubeadm's v1beta4")
	case t.Kind == Map || t.Kind == Struct:
		finding = finding.Helpf("write `key: value` lines below it, with a space after each colon and no dash")
	default:
		finding = finding.Helpf("write %s", t.describe())
	}
	return c.reject(value, finding)
}

// format checks the named types whose text upstream parses while it decodes.
func (c *checker) format(t *Type, value *tree.Node) *tree.Node {
	if !value.IsScalar() {
		return value
	}
	var err error
	var example string
	switch t.Name {
	case "#Duration":
		_, err = time.ParseDuration(value.Text)
		example = "a number with a unit of h, m, s or ms, such as `90s` or `24h`"
	case "#Quantity":
		_, err = ParseQuantity(value.Text)
		example = "a quantity such as `512Mi`, `1Gi` or `500m`"
	case "#Time":
		_, err = time.Parse(time.RFC3339, value.Text)
		example = "a time such as `2030-01-01T00:00:00Z`"
	}
	if err == nil {
		return value
	}
	finding := diag.Errorf("invalid-value", "`%s` is not a valid %s for `%s`",
		value.Text, strings.ToLower(t.Name[1:]), name(value)).At(value)
	if t.Name == "#Duration" && decimal.MatchString(value.Text) {
		finding = finding.Helpf("write %s; for seconds, `%ss`", example, value.Text)
		return c.reject(value, finding.Replace(value.Text+"s"))
	}
	return c.reject(value, finding.Helpf("write %s", example))
}

// hugeExponent matches quantities that resource.ParseQuantity takes minutes to round.
var hugeExponent = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}|\d{100}`)

// ParseQuantity parses a Kubernetes quantity in bounded time.
func ParseQuantity(text string) (resource.Quantity, error) {
	if hugeExponent.MatchString(text) {
		return resource.Quantity{}, resource.ErrNumeric
	}
	return resource.ParseQuantity(text)
}
