package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

// maxKeyFacts bounds the keys that one file is told about.
const maxKeyFacts = 100

// lastKey returns the name of the setting at a path, which may end in a list's index.
func lastKey(path []string) string {
	for _, key := range slices.Backward(path) {
		if _, err := strconv.Atoi(key); err != nil {
			return key
		}
	}
	return ""
}

// placeOnly returns a value's place without the value, which may be a credential.
func placeOnly(value *tree.Node) *tree.Node { return tree.NewString("", value.Origin) }

// ignoredFacts groups the settings that have no effect by their reason.
func ignoredFacts(config *containerd.Config) *tree.Node {
	var groups *tree.Node
	for _, ignored := range config.Ignored[:min(len(config.Ignored), maxKeyFacts)] {
		if slices.ContainsFunc(ignored.Path, load.HasHole) {
			continue
		}
		path, reason := ignored.Path, string(ignored.Reason)
		fact := tree.NewMap(nil, tree.F("at", placeOnly(ignored.Value)), tree.F("key", text(lastKey(path))),
			tree.F("plugin", tree.NewBool(len(path) == 2 && path[0] == "plugins", nil)),
			tree.F("table", tree.NewBool(ignored.Value.Is(tree.Map), nil)),
			tree.F("parent", text(lastKey(path[:max(len(path)-2, 0)]))),
			tree.F("nearest", nonEmptyText(ignored.Nearest)))
		if ignored.Instead != nil {
			last := len(ignored.Instead) - 1
			table := strings.ReplaceAll(encode.TOMLKey(ignored.Instead[:last]...), `"*"`, "NAME")
			fact = fact.With("instead",
				tree.NewMap(nil, tree.F("table", text(table)), tree.F("key", text(ignored.Instead[last]))))
		}
		if ignored.Release.Known() {
			fact = fact.With("release", text(ignored.Release.String()))
		}
		if ignored.By != nil {
			fact = fact.With("by", placeOnly(ignored.By))
		}
		groups = groups.With(reason, tree.NewList(nil, append(groups.Get(reason).List(), fact)...))
	}
	return groups
}

func nonEmptyText(value string) *tree.Node {
	if value == "" {
		return nil
	}
	return text(value)
}

var tomlKinds = map[tree.Kind]string{
	tree.Map: "table", tree.List: "list", tree.String: "string", tree.Bool: "boolean", tree.Int: "integer",
	tree.Float: "float", tree.Null: "null",
}

func mistypedFacts(config *containerd.Config) *tree.Node {
	var facts []*tree.Node
	for _, wrong := range config.Mistyped[:min(len(config.Mistyped), maxKeyFacts)] {
		if slices.ContainsFunc(wrong.Path, load.HasHole) {
			continue
		}
		reader := "config"
		if wrong.Path[0] == containerd.HostsFile {
			reader = "hosts"
		} else if slices.Contains(wrong.Path[:len(wrong.Path)-1], "options") {
			reader = "options"
		}
		facts = append(facts, tree.NewMap(nil, tree.F("at", placeOnly(wrong.Value)),
			tree.F("key", text(lastKey(wrong.Path))),
			tree.F("want", text(wrong.Want)), tree.F("type", text(tomlKinds[wrong.Value.Kind])),
			tree.F("reader", text(reader))))
	}
	return listOf(facts)
}
