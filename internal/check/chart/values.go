package chart

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
)

// setting is one value, with its path in the release's values.
type setting struct {
	path []string
	node *tree.Node
}

func (s setting) key() string { return s.path[len(s.path)-1] }

func dotted(path []string) string { return strings.Join(path, ".") }

// leaves returns every scalar, null, list and empty map.
func leaves(values *tree.Node) []setting {
	var settings []setting
	for path, node := range values.Leaves() {
		settings = append(settings, setting{slices.Clone(path), node})
	}
	return settings
}

// scalars returns every scalar, those in lists too.
func scalars(value *tree.Node, path []string) []setting {
	if value.IsScalar() {
		return []setting{{path, value}}
	}
	var settings []setting
	for i, item := range value.List() {
		settings = append(settings, scalars(item, append(slices.Clip(path), strconv.Itoa(i)))...)
	}
	for key, entry := range value.All() {
		settings = append(settings, scalars(entry, append(slices.Clip(path), key))...)
	}
	return settings
}

// defaults returns the chart's own values, or nil without a chart.
func (r *release) defaults() *tree.Node {
	if r.chart == nil {
		return nil
	}
	return r.chart.Defaults
}

// sameValue compares as Helm would, to which 1.0 and 1 are one number.
func sameValue(a, b *tree.Node) bool {
	if isNumber(a) && isNumber(b) {
		return asHelmPrints(a) == asHelmPrints(b)
	}
	return tree.Equal(a, b)
}

func isNumber(n *tree.Node) bool { return n.Is(tree.Int) || n.Is(tree.Float) }

// asHelmPrints gives a number as a template prints it: Helm reads every number as a float.
func asHelmPrints(number *tree.Node) string {
	value, _ := strconv.ParseFloat(number.Text, 64)
	return fmt.Sprint(value)
}

// at places a finding at the value that the spec has for a path, or else at the chart's entry.
func (r *release) at(d diag.Diagnostic, path []string) diag.Diagnostic {
	if written := r.Values.Get(path...); written != nil && len(path) > 0 {
		return d.At(written)
	}
	for end := len(path) - 1; end > 0; end-- {
		if above := r.Values.Get(path[:end]...); above != nil && above.Len() == 0 {
			return d.At(above) // an empty map that was meant to remove it
		}
	}
	return d.AtKey(r.Entry)
}

var (
	oldBooleans = map[string]bool{"yes": true, "y": true, "on": true, "no": false, "n": false, "off": false}
	octal       = regexp.MustCompile(`^0[0-7]{3,4}$`)
	versionKey  = regexp.MustCompile(`^(tag|version|digest|sha)$|(Tag|Version)$`)
	switchKey   = regexp.MustCompile(`(?i)^(enable|create$)|enabled$`)
)

// ambiguousValues reports scalars that would reach a template as something other than what they seem to say.
func (r *release) ambiguousValues() diag.List {
	var found diag.List
	for _, s := range scalars(r.Values, nil) {
		if origin := s.node.Origin; origin != nil {
			if d, ok := ambiguity(s, origin.Plain, r.defaults().Get(s.path...)); ok {
				found.Add(d.At(s.node))
			}
		}
	}
	return found
}

func ambiguity(s setting, plain string, standard *tree.Node) (diag.Diagnostic, bool) {
	const rule = "chart-value-ambiguous"
	var d diag.Diagnostic
	meant, oldBoolean := oldBooleans[strings.ToLower(plain)]
	wantsBoolean := standard.Is(tree.Bool) || !standard.IsSet() && switchKey.MatchString(s.key())
	switch {
	case s.node.Is(tree.String) && oldBoolean && (wantsBoolean || !standard.IsSet() && len(plain) > 1):
		d = diag.Warningf(rule,
			"`%s: %s` reaches the chart as text, and a template takes any text for true", s.key(), plain).
			Helpf("write `%t`, or `%q` if you mean the text", meant, plain).Replace(strconv.FormatBool(meant))
		if wantsBoolean {
			d.Severity = diag.Error
		}
	case s.node.Is(tree.String) && s.node.Text == "false" && standard.Is(tree.Bool):
		d = diag.Warningf(rule, "`%s` is the text \"false\", and a template takes any text for true", s.key()).
			Helpf("remove the quotes: `false`").Replace("false")
	case s.node.Is(tree.String) && octal.MatchString(plain) &&
		!standard.Is(tree.String) && strings.HasSuffix(strings.ToLower(s.key()), "mode"):
		decimal, _ := strconv.ParseInt(plain, 8, 64)
		d = diag.Warningf(rule, "`%s: %s` reaches the chart as text, not as an octal number", s.key(), plain).
			Helpf("write `0o%s` or `%d`, or `%q` if you mean the text", plain[1:], decimal, plain).
			Replace("0o" + plain[1:])
	case isNumber(s.node) && plain != "" && asHelmPrints(s.node) != plain && !isNumber(standard):
		d = diag.Warningf(rule,
			"`%s: %s` is a number, which a template prints as `%s`", s.key(), plain, asHelmPrints(s.node)).
			Helpf("quote it to keep the text: `%q`", plain).Replace(strconv.Quote(plain))
		if versionKey.MatchString(s.key()) {
			d.Severity = diag.Error
			return d, true
		}
		// Any other number may well be meant as one.
		resource := slices.Contains(s.path, "limits") || slices.Contains(s.path, "requests")
		return d, s.node.Is(tree.Float) && !resource
	default:
		return d, false
	}
	return d, true
}

// emptyMaps reports each `{}` that looks as if it removed defaults.
func (r *release) emptyMaps() diag.List {
	var found diag.List
	for _, s := range leaves(r.Values) {
		kept := r.result.Values.Get(s.path...)
		if s.node.Is(tree.Map) && kept.Is(tree.Map) && kept.Len() > 0 && r.defaults().Get(s.path...).Len() > 0 {
			nulls := kept.Rewrite(func(string, *tree.Node) *tree.Node { return tree.NewNull(nil) })
			found.Add(diag.Warningf("chart-value-keeps-defaults",
				"`%s: {}` changes nothing: Helm merges it with the chart's defaults", s.key()).
				At(s.node).Helpf("only a null removes a default: `%s: %s`", s.key(), encode.Flow(nulls)))
		}
	}
	return found
}

func (r *release) schemaViolations() diag.List {
	var found diag.List
	for _, file := range r.result.Unchecked {
		found.Add(diag.Notef("chart-schema-not-followed",
			"`%s` refers to other documents, which are not fetched; the rest of it is checked", r.inChart(file)).
			At(r.Entry.Get("chart")).Helpf("nothing to do: Helm checks those parts when it installs"))
	}
	for _, v := range r.result.Violations {
		subject := "the values"
		if len(v.Path) > 0 {
			subject = "`" + dotted(v.Path) + "`"
		}
		d := diag.Errorf("chart-value-refused", "`%s` refuses %s: %s", r.inChart(v.File), subject, v.Reason).
			Helpf("change it under `%s`: Helm would not install the release", r.valuesPath())
		switch written := r.Values.Get(v.Path...); {
		case written != nil && v.Unknown:
			parent, key := v.Path[:len(v.Path)-1], v.Path[len(v.Path)-1]
			d = d.AtKey(written).Helpf("remove it").Suggest(key, r.defaults().Get(parent...).Keys())
		case written.IsScalar():
			d = d.At(written).Suggest(written.Text, v.Allowed)
		default:
			d = r.at(d, v.Path)
		}
		found.Add(d)
	}
	return found
}

// valueRules runs the rules of the values scope; see schema/view_workload.cue.
func (r *release) valueRules() diag.List {
	profile := tree.NewMap(nil, tree.F("values", r.Values), tree.F("under", tree.NewString(r.valuesPath(), nil)))
	view := tree.NewMap(nil)
	name := r.Key
	if r.chart != nil {
		name = r.chart.Name
		profile = profile.With("version", tree.NewString(r.chart.Version, nil)).With("merged", r.result.Values)
	} else if r.Chart == "" {
		view = view.With("settings", r.settingsView())
	}
	view = view.WithPath([]string{"chart", name}, profile)
	return rules.Check(rules.Subject{
		Scope: "values", Version: r.cluster.Version, OS: r.OS, View: view, Anchor: r.Entry.Origin,
	})
}

// settingsView groups the scalars by key, and says which operating system each is meant for.
func (r *release) settingsView() *tree.Node {
	view := tree.NewMap(nil)
	for _, s := range scalars(r.Values, nil) {
		path := dotted(s.path)
		var named kube.OS
		for _, os := range []kube.OS{kube.Linux, kube.Windows} {
			if strings.Contains(strings.ToLower(dotted(s.path[:len(s.path)-1])), string(os)) {
				named = os
			}
		}
		if os := cmp.Or(named, r.OS); os != "" && (r.OS == "" || os == r.OS) {
			key := s.key()[strings.LastIndex(s.key(), "/")+1:]
			entry := tree.NewMap(nil, tree.F("path", tree.NewString(path, nil)), tree.F("value", s.node),
				tree.F("os", tree.NewString(string(os), nil)),
				tree.F("direct", tree.NewBool(named != "" || len(s.path) <= 2, nil)))
			view = appendTo(view, key, entry)
		}
	}
	return view
}
