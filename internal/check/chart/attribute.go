package chart

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// A template is a program, so the way from a pod's field back to a value is found by trial: change a likely value,
// render, and see whether the finding is gone. A release without findings is never rendered again.
const (
	maxTrials        = 120
	maxTrialsPerStep = 8
)

// try renders other values. It returns nil once the release has used up its trials.
func (r *release) try(values *tree.Node) *render.Result {
	if r.trials++; r.trials > maxTrials {
		return nil
	}
	result := r.render(values)
	if result.Failure != nil && result.Failure.OverLimit {
		r.trials = maxTrials
	}
	return result
}

// attribute makes the finding for a pod's fault. It stands at the value of the spec that causes the fault,
// and its help gives the line of values that mends it, where trials find them.
func (r *release) attribute(f fault, w *workload, all []*workload) diag.Diagnostic {
	if f.rule == ruleUnknownField {
		return f.finding(f.problem, f.advice).Replace(f.rename).AtKey(r.written(f.field))
	}
	cured := func(result *render.Result) bool { return r.cures(result, f, w, all) }
	scalar := f.field.node.IsScalar()

	help := f.advice
	fix, result := r.remedy(w, f.field, f.want, cured)
	if fix.node != nil {
		help = "set `" + valuesLine(fix) + "` under `" + r.valuesPath() + "`"
		// An added selector or toleration does other pods no harm, but a new scalar replaces the one that they use.
		if bystander := r.bystander(w, all, result); bystander != nil && scalar {
			help += "; that changes " + bystander.Title() + " too, " +
				"unless you make one release for each system and set it under `os.windows.values`"
		}
		if r.Values.Get(fix.path...) != nil {
			return r.at(f.finding(f.problem, help), fix.path)
		}
		if scalar && r.defaults().Get(fix.path...) != nil {
			message := f.problem + "; `" + dotted(fix.path) + "` is the chart's default"
			return r.at(f.finding(message, help), fix.path)
		}
	}
	cause := r.blame(cmp.Or(f.field.node.Str(), f.problem), cured)
	switch {
	case fix.node != nil:
	case cause.node != nil:
		help += ", or change your `" + dotted(cause.path) + "`, which brings this about"
	default:
		help += "; no value was found that does so, and the pod is in `" + r.inChart(w.Template) + "`"
	}
	if cause.node != nil {
		return f.finding(f.problem, help).At(cause.node)
	}
	return f.finding(f.problem, help).AtKey(r.Entry)
}

// valuesLine writes a setting as one line of YAML.
func valuesLine(s setting) string {
	line := encode.Flow(tree.NewMap(nil).WithPath(s.path, s.node))
	return line[1 : len(line)-1]
}

// cures reports whether a render has the workload without the fault, and harms no other.
func (r *release) cures(result *render.Result, f fault, w *workload, before []*workload) bool {
	if result.Failure != nil || len(result.Violations) > len(r.result.Violations) {
		return false
	}
	after := r.workloads(result)
	if len(after) < len(before) {
		return false
	}
	kept := slices.ContainsFunc(after, w.is)
	for _, now := range after {
		// If the trial renamed the workload, any workload of its template may be it.
		candidate := w.is(now) || !kept && now.Template == w.Template
		for _, other := range now.faults {
			if candidate && f.is(other) || other.rule == ruleInvalid && f.rule != ruleInvalid {
				return false
			}
			i := slices.IndexFunc(before, now.is)
			if i >= 0 && !w.is(now) && len(now.faults) > len(before[i].faults) {
				return false
			}
		}
	}
	return true
}

func (w *workload) is(other *workload) bool {
	return w.Template == other.Template && w.Kind == other.Kind && w.Name == other.Name
}

// bystander returns a Linux workload that the fix for a Windows one would change too, if one release holds both.
func (r *release) bystander(w *workload, before []*workload, fixed *render.Result) *workload {
	if r.OS != "" || w.placement == nil || slices.Contains(w.meantFor(), kube.Linux) {
		return nil
	}
	for _, other := range before {
		same := func(o render.Object) bool { return bytes.Equal(o.JSON, other.JSON) }
		unchanged := slices.ContainsFunc(fixed.Objects, same)
		if !unchanged && other.placement != nil && !slices.Contains(other.meantFor(), kube.Windows) {
			return other
		}
	}
	return nil
}

// remedy looks for the value that gives a pod's field what it needs.
func (r *release) remedy(
	w *workload, field setting, want *tree.Node, cured func(*render.Result) bool,
) (setting, *render.Result) {
	if want == nil || len(field.path) == 0 {
		return setting{}, nil
	}
	for _, path := range r.candidates(w, field) {
		value := want
		if have := r.result.Values.Get(path...); want.Is(tree.List) && have.Is(tree.List) {
			value = tree.NewList(nil, slices.Concat(have.Items, want.Items)...) // Helm does not merge lists
		}
		patch := tree.NewMap(nil).WithPath(path, value)
		if result := r.try(tree.Overlay(r.Values, patch)); result != nil && cured(result) {
			return setting{path, value}, result
		}
	}
	return setting{}, nil
}

// candidates returns the values that are named like a pod's field, likeliest first.
func (r *release) candidates(w *workload, field setting) [][]string {
	var paths [][]string
	add := func(path []string) {
		if strings.HasSuffix(strings.ToLower(path[len(path)-1]), strings.ToLower(field.key())) &&
			!slices.ContainsFunc(paths, func(p []string) bool { return slices.Equal(p, path) }) {
			paths = append(paths, path)
		}
	}
	for _, s := range leaves(r.result.Values) {
		if sameValue(s.node, field.node) {
			add(s.path)
		}
		for end := len(s.path); end > 0 && !field.node.IsScalar(); end-- {
			add(s.path[:end])
		}
	}
	if !field.node.IsScalar() || len(paths) == 0 {
		for _, path := range r.chart.Reads(r.Values).Paths() {
			add(path)
		}
	}
	hints := words(w.Template + " " + w.Name + " " + dotted(field.path))
	if w.placement != nil {
		hints = append(hints, string(w.meantFor()[0]))
	}
	if len(field.path) > 1 {
		hints = append(hints, words(w.spec.Get(field.path[0], field.path[1], "name").Str())...)
	}
	score := func(path []string) (points int) {
		for _, word := range words(dotted(path)) {
			if slices.Contains(hints, word) {
				points += 2
			} else {
				points--
			}
		}
		return points
	}
	slices.SortStableFunc(paths, func(a, b []string) int { return score(b) - score(a) })
	return paths[:min(len(paths), maxTrialsPerStep)]
}

var word = regexp.MustCompile(`[A-Z]*[a-z]+|[A-Z]+`)

func words(text string) []string {
	found := word.FindAllString(text, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// blame returns the value of the spec without which the fault is gone, if it finds one.
// Values that the clue mentions are tried first.
func (r *release) blame(clue string, cured func(*render.Result) bool) setting {
	suspects := slices.DeleteFunc(leaves(r.Values), r.changesNothing)
	rank := func(s setting) int {
		switch {
		case strings.Contains(s.node.String(), strings.Trim(text(clue).String(), `"`)), strings.Contains(clue, s.key()):
			return 0
		case !s.node.IsScalar():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(suspects, func(a, b setting) int { return rank(a) - rank(b) })
	for _, s := range suspects[:min(len(suspects), maxTrialsPerStep)] {
		if result := r.try(without(r.Values, s.path)); result != nil && cured(result) {
			return s
		}
	}
	return setting{}
}

// written returns the value of the spec that has a pod's field under the same key, or nil.
func (r *release) written(field setting) *tree.Node {
	holds := func(n *tree.Node) bool { return n.Is(tree.Map) && sameValue(n.Get(field.key()), field.node) }
	holder := r.Values.Find(holds)
	return holder.Get(field.key())
}
