package shape

import (
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// homes are the documents that a stray field may belong to, with the key that holds each in a spec.
var homes = []struct{ definition, document, specKey string }{
	{"#KubeletConfiguration", "KubeletConfiguration", "kubelet"},
	{"#V1beta4ClusterConfiguration", "ClusterConfiguration", "kubeadm.cluster"},
	{"#V1beta4InitConfiguration", "InitConfiguration", "kubeadm.init"},
	{"#V1beta4JoinConfiguration", "JoinConfiguration", "kubeadm.join"},
	{"#KubeProxyConfiguration", "KubeProxyConfiguration", "kubeProxy"},
}

var absentKeys = sync.OnceValue(func() *tree.Node { return cuefile.Data("raw_forms.cue", nil).Get("absentKeys") })

// specKeys maps upstream's name for a setting to the spec's, where they differ.
var specKeys = sync.OnceValue(func() map[string]string {
	data, keys := cuefile.Data("raw_forms.cue", nil), map[string]string{}
	last := func(path string) string { return path[strings.LastIndex(path, ".")+1:] }
	tables := []*tree.Node{data.Get("rawForms", "node"), data.Get("rawForms", "cluster"), data.Get("otherNames")}
	for _, table := range tables {
		for path, key := range table.All() {
			if name := last(path); key.Text != "" && name != last(key.Text) && name != "name" {
				keys[name] = key.Text
			}
		}
	}
	return keys
})

// inSpec returns the help for a key that people bring along from other files, or "".
func (c *checker) inSpec(key string) string {
	switch {
	case c.Dialect != load.Spec:
	case specKeys()[key] != "":
		return "the spec's key for that is `" + specKeys()[key] + "`"
	case (key == "apiVersion" || key == "kind") && len(c.parents) > 1:
		return "remove it: nodecfg writes each document's `apiVersion` and `kind`"
	case len(c.parents) == 1 && (strings.HasPrefix(key, "x-") || strings.HasPrefix(key, ".")):
		return "a spec has no key for anchors alone: put the anchor on the value where it is first used"
	}
	return ""
}

// unknown reports a field that t lacks, with the best guess at what was meant.
func (c *checker) unknown(t *Type, holder *tree.Node, key string, entry *tree.Node) diag.Diagnostic {
	finding := diag.Errorf("unknown-field", "unknown field `%s`%s", key, within(key, entry))
	mayBeNew := c.Version.Newer() && c.insideUpstream()
	if mayBeNew {
		newest := kube.Version{Minor: kube.NewestMinor, Patch: kube.AnyPatch}
		finding = diag.Warningf("unknown-field",
			"unknown field `%s`%s; it may be newer than Kubernetes %s", key, within(key, entry), newest)
	}
	finding = finding.AtKey(entry)
	if help := c.ownHelp(finding); help != "" {
		return finding.Helpf("%s", help)
	}
	if help := absentKeys().Get(t.Name, key); help != nil {
		return finding.Helpf("%s", help.Text)
	}
	if help := c.inSpec(key); help != "" {
		return finding.Helpf("%s", help)
	}
	names := t.FieldNames()
	nearest := diag.Nearest(key, names)
	if !strings.EqualFold(nearest, key) {
		if moved, ok := c.misplaced(finding, t, holder, key); ok {
			return moved
		}
		if help := c.otherDocument(t, key); help != "" {
			return finding.Helpf("%s", help)
		}
	}
	if nearest != "" {
		return finding.Suggest(key, names).Surely(!mayBeNew && entry.Origin.InFile() && diag.Meant(key, names) != "")
	}
	inKubelet := t.Name == "#KubeletConfiguration"
	if flag := upstream.Flags("kubelet")[strings.TrimLeft(key, "-")]; inKubelet && flag.Field != "" {
		path, from := strings.Split(flag.Field, "."), diag.Place{From: entry.Origin, Name: key}
		field := t.At(path[:len(path)-1]...).Field(path[len(path)-1])
		return finding.Helpf("that is the flag's name; the field is `%s`", flag.Field).
			Mend("Change to "+flag.Field, diag.Move{From: from, To: from.Beside(path...)}).
			Surely(field != nil && c.fits(field, entry))
	}
	for name, flag := range upstream.Flags("kubelet") {
		if inKubelet && flag.Field == "" && strings.EqualFold(undashed(name), undashed(key)) {
			return finding.Helpf("the kubelet has that only as a flag: put `%s` under `kubeletExtraArgs`", name)
		}
	}
	switch {
	case strings.Contains(key, "-") && t.Field("extraArgs") != nil:
		return finding.Helpf("a flag goes under `extraArgs`: indent it")
	case strings.Contains(key, "-") && t.Field("kubeletExtraArgs") != nil:
		return finding.Helpf("a flag goes under `kubeletExtraArgs`: indent it")
	case strings.Contains(key, ":"):
		return finding.Helpf("put a space after the colon")
	case mayBeNew:
		return finding.Helpf("check its name in that release's documentation, or update nodecfg")
	case len(names) > 0 && len(names) <= 8:
		return finding.Helpf("the fields here are `%s`", strings.Join(names, "`, `"))
	}
	return removal(finding, key, entry).Helpf("remove it: nothing reads it")
}

// removal offers to remove a field.
func removal(finding diag.Diagnostic, key string, entry *tree.Node) diag.Diagnostic {
	return finding.Mend("Remove `"+key+"`", diag.Remove{At: diag.Place{From: entry.Origin, Name: key}})
}

func undashed(name string) string { return strings.ReplaceAll(name, "-", "") }

// insideUpstream reports whether the value is inside one of Kubernetes' own types. Only those can gain fields
// in a newer release; the spec's types and kind's cannot.
func (c *checker) insideUpstream() bool {
	return slices.ContainsFunc(c.parents, func(t *Type) bool {
		return strings.HasPrefix(t.Name, "#Kube") && strings.HasSuffix(t.Name, "Configuration") ||
			strings.HasPrefix(t.Name, "#V1beta")
	})
}

func within(key string, entry *tree.Node) string {
	if origin := entry.Origin.Written(); origin != nil {
		if parent, ok := strings.CutSuffix(origin.Path, "."+key); ok {
			return " in `" + parent + "`"
		}
	}
	return ""
}

// otherDocument says which other document has a field of this name.
func (c *checker) otherDocument(t *Type, key string) string {
	for _, home := range homes {
		root := Lookup(home.definition)
		switch {
		case root.Field(key) == nil || root == t:
		case c.Dialect == load.Spec:
			return "it is a field of " + home.document + ", which the spec has under `" + home.specKey + "`"
		case strings.HasPrefix(t.Name, "#V1beta2") && strings.HasSuffix(t.Name, home.document) &&
			Lookup("#V1beta3"+home.document).Field(key) != nil:
			return "it needs `apiVersion: kubeadm.k8s.io/v1beta3` or later"
		case t.Name != "" && strings.HasSuffix(t.Name, home.document):
			return "it needs `apiVersion: kubeadm.k8s.io/v1beta4`, from Kubernetes 1.31"
		default:
			return "it is a field of " + home.document + ": move it to that document"
		}
	}
	return ""
}
