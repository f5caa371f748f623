package view

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// kubeletFacts works out the facts that schema/view_kubelet.cue describes.
func kubeletFacts(c *replay.Cluster, group *Group, settings []replay.FlagSetting) []tree.Field {
	minor, gates := c.Version.Table(), group.Effective.Get("featureGates")
	defaults := replay.KubeletDefaults(minor, group.OS, gates)
	facts := []tree.Field{
		tree.F("defaults", defaults),
		tree.F("gates", kubeletGates(gates, minor, group.File != nil)),
		tree.F("changed", changedSettings(group, defaults)),
	}
	if group.File != nil {
		facts = append(facts, tree.F("fileKnown", tree.NewBool(true, nil)))
	}
	if group.Effective.Get("tlsCipherSuites").Len() > 0 {
		facts = append(facts, tree.F("cipherSuites", cipherSuites(minor)))
	}
	var flagged, malformed *tree.Node
	for _, setting := range settings {
		flagged = flagged.With(setting.Field, text(setting.Flag))
		malformed = malformed.With(setting.Flag, setting.Malformed)
	}
	return append(facts, tree.F("flagged", flagged), tree.F("malformedFlags", malformed),
		tree.F("lost", lostSettings(c, group, flagged)))
}

func cipherSuites(minor int) *tree.Node {
	var names []string
	for name, span := range upstream.CipherSuites() {
		if span.Has(minor) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return tree.NewStrings(nil, names...)
}

var defaultGates sync.Map // minor to *tree.Node

// kubeletGates returns every gate of the minor that is known. Without the file, only a flag or a lock decides one.
func kubeletGates(written *tree.Node, minor int, fileKnown bool) *tree.Node {
	plain := fileKnown && written.Is(tree.Map) && written.Len() == 0
	if known, ok := defaultGates.Load(minor); ok && plain {
		return known.(*tree.Node)
	}
	gates := tree.NewMap(nil)
	for name := range upstream.Gates() {
		given := written
		if !fileKnown && written.Get(name) == nil {
			given = &tree.Node{Kind: tree.Unknown}
		}
		if on := replay.KubeletGate(name, given, minor); on.IsSet() {
			gates.Fields = append(gates.Fields, tree.F(name, on))
		}
	}
	if plain {
		defaultGates.Store(minor, gates)
	}
	return gates
}

func inFile(node *tree.Node) bool { return node.Origin.Written() != nil }

// eachSetting visits the fields of a kubelet configuration by dotted path. It enters structs, but no map or list.
func eachSetting(config *tree.Node, visit func(name string, field *shape.Field, value *tree.Node)) {
	var walk func(prefix string, t *shape.Type, node *tree.Node)
	walk = func(prefix string, t *shape.Type, node *tree.Node) {
		for key, value := range node.All() {
			if field := t.Field(key); field != nil && value.IsSet() && value.Find(inFile) != nil {
				if field.Type.Kind != shape.Struct || field.Has("pointer") {
					visit(prefix+key, field, value)
				}
				if field.Type.Kind == shape.Struct {
					walk(prefix+key+".", field.Type, value)
				}
			}
		}
	}
	walk("", shape.Lookup("#KubeletConfiguration"), config)
}

func at(config *tree.Node, name string) *tree.Node { return config.Get(strings.Split(name, ".")...) }

func sameSetting(t *shape.Type, a, b *tree.Node) bool {
	if t.Name == "#Quantity" {
		x, _ := shape.ParseQuantity(a.Str())
		y, _ := shape.ParseQuantity(b.Str())
		return x.Equal(y)
	}
	x, isDuration := replay.Duration(t, a)
	if y, ok := replay.Duration(t, b); ok && isDuration {
		return x == y
	}
	return tree.Equal(a, b) || a.IsScalar() && b.IsScalar() && a.Text == b.Text
}

// changedSettings sorts by type what somebody set to other than its default, so that one rule with a table
// serves many fields, and does not run at all where none of them is set.
func changedSettings(group *Group, defaults *tree.Node) *tree.Node {
	changed := tree.NewMap(nil)
	add := func(kind, name string, value *tree.Node) { changed = changed.WithPath([]string{kind, name}, value) }
	eachSetting(group.Effective, func(name string, field *shape.Field, value *tree.Node) {
		same := sameSetting(field.Type, value, at(defaults, name))
		socket := group.First.CRISocket // has rules of its own
		if same && field.Type.Kind != shape.Map || socket != nil && value.Origin == socket.Origin {
			return
		}
		blank := same || at(defaults, name) == nil && value.Is(tree.Bool) && !value.True()
		add("names", name, tree.NewBool(!blank, value.Find(inFile).Origin))
		switch duration, isDuration := replay.Duration(field.Type, value); {
		case isDuration && value.Kind == tree.Int:
			add("durations", name, tree.NewString(duration.String(), value.Origin))
		case isDuration:
			add("durations", name, value)
		case value.Kind == tree.Int || value.Kind == tree.Float:
			add("numbers", name, value)
		case value.Kind == tree.String:
			add("texts", name, value)
		}
	})
	return changed
}

// lostSettings finds the values of a hand-written file that never take effect, by what replaces them.
// A flag is the usual way to give one node another value, so what it replaces is not lost.
func lostSettings(c *replay.Cluster, group *Group, flagged *tree.Node) *tree.Node {
	if !c.HandWritten() { // package lost reports those of a spec
		return nil
	}
	show := func(value *tree.Node) string { return cmp.Or(value.Str(), value.String()) }
	var lost *tree.Node
	compare := func(cause, name string, field *shape.Field, written *tree.Node) {
		now := at(group.Effective, name)
		blank := written.Is(tree.String) && written.Text == ""
		if !blank && now.IsSet() && flagged.Get(name) == nil && !sameSetting(field.Type, written, now) {
			lost = lost.WithPath([]string{cause, name}, tree.NewMap(written.Origin,
				tree.F("text", tree.NewString(show(written), written.Origin)), tree.F("now", text(show(now)))))
		}
	}
	eachSetting(group.File, func(name string, field *shape.Field, written *tree.Node) {
		switch {
		case name == "containerRuntimeEndpoint":
			compare("toKubeadm", name, field, written)
		case written.IsScalar():
			compare("toDefault", name, field, written)
		}
	})
	eachSetting(c.KubeletDocument, func(name string, field *shape.Field, written *tree.Node) {
		if !tree.Equal(written, at(c.Kubelet, name)) && at(group.Effective, name).Find(inFile) == nil {
			compare("toKubeadm", name, field, written)
		}
	})
	return lost
}
