package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// filler works a release's `valuesFromCluster` into its values.
type filler struct {
	*release
	faults diag.List
	// ofHosts are the leaves that name a fact of the machines, and chosen their values so far.
	ofHosts []hostLeaf
	chosen  map[*tree.Node]*tree.Node
}

type hostLeaf struct {
	node *tree.Node
	fact facts.Fact
}

// fillValues sets the release's Values, and returns what is wrong with its `valuesFromCluster`.
func (r *release) fillValues() diag.List {
	f := &filler{release: r, chosen: map[*tree.Node]*tree.Node{}}
	for _, file := range slices.Concat(r.Entry.Get("valuesFiles").List(), r.Variant.Get("valuesFiles").List()) {
		r.incomplete = r.incomplete || r.cluster.Charts.Files[file.Origin].Is(tree.Unknown)
	}
	if r.Values = f.layered(); f.ofHosts != nil && !r.incomplete {
		found := f.chooseByHosts()
		r.Values, r.incomplete = f.layered(), found != nil
		f.faults.Add(found...)
	}
	return f.faults
}

func (f *filler) layered() *tree.Node {
	f.faults, f.ofHosts = nil, nil
	return f.Layer(f.cluster, func(values, level *tree.Node) *tree.Node {
		return f.fill(values, level.Get("values"), level.Get("valuesFromCluster"))
	})
}

// fill lays the facts that wanted names over a value. written is what `values` has there, beside wanted.
// Lists are joined item by item, so that a fact can complete an item whose other keys are written.
func (f *filler) fill(value, written, wanted *tree.Node) *tree.Node {
	switch {
	case !wanted.IsSet():
		return value
	case written.IsSet() && (wanted.IsScalar() || written.Kind != wanted.Kind):
		f.faults.Add(diag.Errorf("chart-value-given-twice", "`values` and `valuesFromCluster` both give this value").
			At(written).Relate(wanted.Origin, "where it is taken from the cluster").
			Helpf("remove one of them; in an environment, `null` removes an inherited key of `valuesFromCluster`"))
		return value
	case wanted.IsScalar():
		return f.fact(wanted).Over(value)
	case wanted.Is(tree.List):
		// A list of facts replaces an inherited one, as any list does.
		items := slices.Clone(value.List())
		if written == nil && slices.ContainsFunc(wanted.Items, (*tree.Node).IsScalar) {
			items = nil
		}
		items = append(items, make([]*tree.Node, max(wanted.Len()-len(items), 0))...)
		for i, item := range wanted.Items {
			items[i] = f.fill(items[i], written.Get(fmt.Sprint(i)), item)
		}
		return tree.NewList(wanted.Origin, items...)
	}
	for key, entry := range wanted.All() {
		if filled := f.fill(value.Get(key), written.Get(key), entry); filled != value.Get(key) {
			if !value.Is(tree.Map) {
				value = tree.NewMap(wanted.Origin)
			}
			value = value.With(key, filled)
		}
	}
	return value
}

// fact returns the value that a leaf names, or nil if there is none.
func (f *filler) fact(leaf *tree.Node) *tree.Node {
	var names []string
	for _, fact := range facts.All {
		if names = append(names, fact.Name); fact.Name != leaf.Text {
			continue
		}
		var value *tree.Node
		if fact.OfHost != nil {
			value = cmp.Or(f.chosen[leaf], text(f.marker(len(f.ofHosts))))
			f.ofHosts = append(f.ofHosts, hostLeaf{leaf, fact})
		} else if value = fact.OfCluster(f.facts); value == nil {
			f.faults.Add(diag.Errorf("chart-fact-missing", "the cluster has no `%s`", leaf.Text).At(leaf).
				Helpf("give it one under `%s`, or remove this value; in an environment, `null` removes it",
					fact.Setting))
		}
		if !value.IsScalar() {
			f.incomplete = true
			return nil
		}
		return value.At(tree.Derived("the cluster's "+fact.Name, leaf.Origin))
	}
	f.incomplete = true
	f.faults.Add(diag.Errorf("chart-fact-unknown", "`%s` is no fact of the cluster", leaf.Text).At(leaf).
		Helpf("name one of `%s`; any other value goes under `values`", strings.Join(names, "`, `")).
		Suggest(leaf.Text, names))
	return nil
}

// marker stands for a fact of the machines until it is known which machines those are.
func (f *filler) marker(index int) string { return fmt.Sprintf("/nodecfg-fact-%d-here", index) }

// chooseByHosts gives each fact of the machines its value. Where the machines differ, it renders the chart with
// markers, and asks only those machines that a pod with the marker reaches.
func (f *filler) chooseByHosts() (found diag.List) {
	var pods []*workload
	for i, leaf := range f.ofHosts {
		var machines []*cluster.Machine
		for machine := range f.cluster.Machines() {
			if f.OS == "" || f.OS == machine.Pool.OS {
				machines = append(machines, machine)
			}
		}
		first, other := f.differing(leaf.fact, machines)
		if other != nil {
			if pods == nil && f.renderable() {
				f.apis = f.initialAPIs()
				pods = f.workloads(f.render(f.Values))
			}
			first, other = f.differing(leaf.fact, f.served(pods, f.marker(i), machines))
		}
		f.chosen[leaf.node] = leaf.fact.OfHost(f.facts.Host(first))
		if other != nil {
			found.Add(diag.Errorf("chart-fact-missing",
				"`%s` has no one value on the nodes that the release serves: `%s` has `%s`, and `%s` has `%s`",
				leaf.fact.Name, first.Folder(), f.chosen[leaf.node].Str(),
				other.Folder(), leaf.fact.OfHost(f.facts.Host(other)).Str()).At(leaf.node).
				Helpf("give those nodes the same setting, or make one release for each with a node selector"))
		}
	}
	return found
}

// differing returns the first machine, and one whose fact is not the same, or nil.
func (f *filler) differing(fact facts.Fact, machines []*cluster.Machine) (first, other *cluster.Machine) {
	first = machines[0]
	for _, machine := range machines {
		if a, b := fact.OfHost(f.facts.Host(first)), fact.OfHost(f.facts.Host(machine)); a.IsSet() && b.IsSet() &&
			facts.SamePath(a.Text, first.Pool.OS) != facts.SamePath(b.Text, first.Pool.OS) {
			return first, machine
		}
	}
	return first, nil
}

// served narrows machines to those of the pods that hold a marker, or else of all pods. With no pods to go by, a
// release is taken for one of Linux.
func (f *filler) served(pods []*workload, marker string, machines []*cluster.Machine) []*cluster.Machine {
	var ofMarked, ofAll []*cluster.Machine
	for _, w := range pods {
		marked := strings.Contains(string(w.JSON), marker)
		for _, reached := range f.reach(w, nil) {
			if ofAll = append(ofAll, reached.Machine); marked {
				ofMarked = append(ofMarked, reached.Machine)
			}
		}
	}
	switch {
	case ofMarked != nil:
		return ofMarked
	case ofAll != nil:
		return ofAll
	}
	return slices.DeleteFunc(machines, func(m *cluster.Machine) bool { return m.Pool.OS != cmp.Or(f.OS, kube.Linux) })
}
