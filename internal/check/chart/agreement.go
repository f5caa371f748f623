package chart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
)

// checkAgreement runs the rules that compare the rendered objects with the cluster.
func (r *release) checkAgreement() (found diag.List) {
	hits := r.disagreements(r.result, r.pods)
	for _, hit := range hits {
		d := hit.Finding()
		if hit.Origin != chartOrigin { // the rule blames a setting of the cluster
			found.Add(d)
			continue
		}
		cured := func(result *render.Result) bool {
			if result.Failure != nil || len(result.Violations) > len(r.result.Violations) {
				return false
			}
			// Another value often changes the words of a fault that is still there.
			ofRule := func(all []rules.Hit) []rules.Hit {
				return slices.DeleteFunc(slices.Clone(all), func(h rules.Hit) bool { return h.Rule != hit.Rule })
			}
			left := ofRule(r.disagreements(result, r.workloads(result)))
			return len(left) < len(ofRule(hits)) &&
				!slices.ContainsFunc(left, func(h rules.Hit) bool { return h.Message == hit.Message })
		}
		d = d.AtKey(r.Entry)
		if changes := r.mend(hit.Mend, cured); changes != nil {
			d = r.at(d, changes[0].path).Helpf("%s", cmp.Or(r.advice(changes), d.Help))
		} else if d.Severity != diag.Note {
			d = d.At(r.blame(hit.Message, cured).node)
		}
		found.Add(d)
	}
	return found
}

func (r *release) disagreements(result *render.Result, pods []*workload) []rules.Hit {
	return rules.Hits(rules.Subject{
		Scope: "release", Version: r.cluster.Version, OS: r.OS, View: r.releaseView(result, pods), Anchor: chartOrigin,
	})
}

// change is a new value for a path, which may lead through lists. fact is the fact that has this value, or "".
type change struct {
	setting
	fact string
}

// mend finds the values that a rule's `mend` speaks of, and returns the changes if a render confirms them.
// Where several values fit, it tries the likeliest ones alone, and then all together.
func (r *release) mend(wishes []*tree.Node, cured func(*render.Result) bool) []change {
	const alone = 3
	trials := make([][]change, alone+1)
	for _, wish := range wishes {
		candidates := r.fitting(wish)
		if candidates == nil {
			return nil
		}
		for i := range alone {
			trials[i] = append(trials[i], candidates[min(i, len(candidates)-1)])
		}
		trials[alone] = append(trials[alone], candidates...)
	}
	for _, changes := range trials {
		if changes == nil {
			break
		}
		values := r.Values
		for _, c := range changes {
			values = withValue(values, r.result.Values, c.path, c.node)
		}
		if result := r.try(values); result != nil && cured(result) {
			return changes
		}
	}
	return nil
}

// fitting returns the changes that one entry of a rule's `mend` could mean: the spec's own values first, and then
// those nearest the top.
func (r *release) fitting(wish *tree.Node) (changes []change) {
	key, was := wish.Get("key").Str(), wish.Get("was")
	// Windows' spelling rules are the wider ones.
	plain := func(n *tree.Node) string { return facts.SamePath(facts.SamePath(n.Str(), kube.Linux), kube.Windows) }
	settings := slices.DeleteFunc(scalars(r.result.Values, nil), func(s setting) bool {
		return key != "" && s.key() != key || was != nil && plain(s.node) != plain(was)
	})
	if len(settings) == 0 && was == nil { // a chart may read a value that it has no default for
		settings = []setting{{path: []string{key}}}
	}
	rank := func(s setting) int {
		if r.Values.Get(s.path...) != nil {
			return 0
		}
		return len(s.path)
	}
	slices.SortStableFunc(settings, func(a, b setting) int { return rank(a) - rank(b) })
	for _, s := range settings {
		changes = append(changes, change{setting{s.path, wish.Get("value")}, wish.Get("fact").Str()})
	}
	return changes
}

// withValue sets a path in the spec's values. A list on the way is copied from merged, since Helm does not merge lists.
func withValue(values, merged *tree.Node, path []string, value *tree.Node) *tree.Node {
	if len(path) == 0 {
		return value
	}
	if i, err := strconv.Atoi(path[0]); err == nil && merged.Is(tree.List) {
		items := slices.Clone(cmp.Or(values, merged).List())
		items[i] = withValue(items[i], merged.Items[i], path[1:], value)
		return tree.NewList(nil, items...)
	}
	return values.With(path[0], withValue(values.Get(path[0]), merged.Get(path[0]), path[1:], value))
}

// advice words changes as lines for the spec. It is empty if a change is to one of several items of a list.
func (r *release) advice(changes []change) string {
	var literal, fromCluster *tree.Node
	var own []string
	for _, c := range changes {
		// shape has an empty item for each list on the path, so that the line shows only what changes.
		shape := tree.NewMap(nil)
		for end := len(c.path) - 1; end >= 0; end-- {
			switch above := r.result.Values.Get(c.path[:end]...); {
			case !above.Is(tree.List):
				shape = tree.NewMap(nil, tree.F(c.path[end], shape))
			case above.Len() > 1 || c.fact == "" && end < len(c.path)-1:
				return ""
			default:
				shape = tree.NewList(nil, shape)
			}
		}
		if c.fact == "" {
			literal = withValue(literal, shape, c.path, c.node)
			continue
		}
		fromCluster = withValue(fromCluster, shape, c.path, text(c.fact))
		if r.Values.Get(c.path...).From().InFile() {
			own = append(own, dotted(c.path))
		}
	}
	replaces := ""
	if own != nil {
		replaces = ", and remove your own `" + strings.Join(own, "` and `") + "`"
	}
	line := func(values *tree.Node, under string) string {
		var lines []string
		for _, field := range values.Fields {
			lines = append(lines, valuesLine(setting{node: tree.NewMap(nil, field)}))
		}
		return "set `" + strings.Join(lines, "` and `") + "` under `" + under + "`"
	}
	switch under := r.valuesPath(); {
	case fromCluster == nil:
		return line(literal, under)
	case literal == nil:
		return line(fromCluster, under+"FromCluster") + replaces
	default:
		return line(literal, under) + ", and " + line(fromCluster, under+"FromCluster") + replaces
	}
}
