package replay

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// ArgumentPaths are where kubeadm's documents hold flags: a map up to v1beta3, a list from v1beta4.
var ArgumentPaths = [][]string{
	{"nodeRegistration", "kubeletExtraArgs"},
	{"apiServer", "extraArgs"},
	{"controllerManager", "extraArgs"},
	{"scheduler", "extraArgs"},
	{"etcd", "local", "extraArgs"},
}

// Normalize gives a kubeadm document's flags the list form of v1beta4. Its apiVersion stays as written.
func Normalize(document *tree.Node) *tree.Node {
	for _, path := range ArgumentPaths {
		if args := document.Get(path...); args.Is(tree.Map) {
			document = document.WithPath(path, FlagList(args))
		}
	}
	return document
}

// FlagList turns a map of flags, each with one value or a list of them, into v1beta4's list.
func FlagList(flags *tree.Node) *tree.Node {
	list := tree.NewList(flags.From())
	for name, values := range flags.Sorted().All() {
		if !values.Is(tree.List) {
			values = tree.NewList(values.Origin, values)
		}
		for _, value := range values.Items {
			list.Items = append(list.Items, tree.NewMap(value.Origin,
				tree.F("name", tree.NewString(name, values.Origin)), tree.F("value", value)))
		}
	}
	return list
}

// FlagMap turns v1beta4's list into a map of lists. Each list's origin has the flag's name as its key.
func FlagMap(list *tree.Node) *tree.Node {
	flags := tree.NewMap(list.From())
	index := map[string]*tree.Node{}
	entries := list.List()
	if load.IsHole(list) {
		entries = []*tree.Node{list}
	}
	for _, entry := range entries {
		name, value := entry.Get("name"), entry.Get("value")
		if load.IsHole(entry) || load.IsHole(name) { // it may be any flag
			name, value = tree.NewString(load.Hole, entry.Origin), load.NewHole(entry.Origin)
		}
		if name.Str() == "" {
			continue
		}
		if value == nil {
			value = tree.NewString("", name.Origin)
		}
		if index[name.Text] == nil {
			index[name.Text] = tree.NewList(nameOrigin(name, value))
			flags.Fields = append(flags.Fields, tree.F(name.Text, index[name.Text]))
		}
		index[name.Text].Items = append(index[name.Text].Items, value)
	}
	return flags
}

func nameOrigin(name, value *tree.Node) *tree.Origin {
	// In `{name: v, value: "2"}` the flag's name is itself a value, under the key `name`.
	if at := name.Origin; at.InFile() && at != value.Origin && strings.HasSuffix(at.Path, "].name") {
		moved := *at
		moved.Key = moved.Value
		return &moved
	}
	return name.Origin
}

// keepsFlagOrder gives, by minor, the first patch release of kubeadm that does not sort a repeated flag's values.
// Every release after the last of these minors keeps their order. 1.34.3 sorts; that 1.34.4 does not is assumed
// from the backports to its neighbours.
var keepsFlagOrder = []kube.Version{
	{Minor: 32, Patch: 12}, {Minor: 33, Patch: 8}, {Minor: 34, Patch: 4}, {Minor: 35, Patch: 1},
}

// AsPassed puts the values of each flag of a FlagMap in the order in which kubeadm passes them.
func AsPassed(flags *tree.Node, version kube.Version) *tree.Node {
	keeps := func(first kube.Version) bool { return version.Minor == first.Minor && version.Patch >= first.Patch }
	if version.Table() > keepsFlagOrder[len(keepsFlagOrder)-1].Minor || slices.ContainsFunc(keepsFlagOrder, keeps) {
		return flags
	}
	byText := func(a, b *tree.Node) int { return strings.Compare(a.Text, b.Text) }
	return flags.Rewrite(func(_ string, values *tree.Node) *tree.Node {
		if slices.IsSortedFunc(values.Items, byText) {
			return values
		}
		return tree.NewList(values.Origin, slices.SortedStableFunc(slices.Values(values.Items), byText)...)
	})
}

// Last returns the value that counts for a flag that takes one, or nil.
func Last(flags *tree.Node, name string) *tree.Node {
	values := flags.Get(name).List()
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}
