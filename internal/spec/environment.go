package spec

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// variant is the spec of one cluster, not yet checked.
type variant struct {
	folder string
	root   *tree.Node
}

// ownedByOneCluster is what an environment does not inherit, besides the nodes of each pool.
var ownedByOneCluster = [][]string{
	{"endpoint"},
	{"controlPlane", "nodes"},
	{"controlPlane", "apiServer", "certSANs"},
	{"kindCluster", "name"},
	{"kubeadm", "cluster", "etcd", "external"},
	{"kubeadm", "cluster", "etcd", "local", "serverCertSANs"},
	{"kubeadm", "cluster", "etcd", "local", "peerCertSANs"},
}

// environments returns the spec's own cluster, then each environment merged over it.
func (s *Spec) environments(root *tree.Node) []variant {
	environments := root.Get("environments")
	if !environments.Is(tree.Map) { // absent, or left for the type check to report
		return []variant{{root.Get("name").Str(), fillEntries(root)}}
	}
	base := fillEntries(root.Without("environments"))
	variants := []variant{{base.Get("name").Str(), base}}
	for name, overlay := range environments.Sorted().All() {
		key := keyNode(name, overlay)
		s.Findings.Add(checkName("an environment", key, labelName)...)
		if name == variants[0].folder {
			s.Findings.Add(diag.Errorf("duplicate-name",
				"the environment `%s` has the name of the spec's own cluster, and so its folder", name).
				At(key).Relate(base.Get("name").From(), "the spec's own name").Helpf("rename one of them"))
		}
		if overlay.IsSet() && !overlay.Is(tree.Map) {
			s.Findings.Add(diag.Errorf("wrong-type",
				"the environment `%s` takes a map, but this is %s", name, overlay.Kind).
				At(overlay).Helpf("write the keys that differ below it, such as `kubernetes`"))
			continue
		}
		variants = append(variants, variant{name, s.merge(base, overlay, key)})
		if overlay.Get("policies") != nil {
			layers := []*tree.Node{base}
			for _, document := range s.documents {
				layers = append(layers, document.Get("environments", name))
			}
			s.droppedPolicies(layers, []diag.Subject{diag.OfCluster(name)})
		}
	}
	return variants
}

func (s *Spec) merge(base, overlay, name *tree.Node) *tree.Node {
	for _, key := range []string{"$schema", "apiVersion", "kind", "extends", "environments"} {
		if value := overlay.Get(key); value != nil {
			s.Findings.Add(diag.Errorf("unknown-field", "an environment cannot have `%s`", key).AtKey(value).
				Helpf("it belongs at the top level"))
			overlay = overlay.Without(key)
		}
	}
	if overlay.Get("name").Is(tree.Null) { // the default, which is the environment's key
		overlay = overlay.Without("name")
	}
	inherited := inheritable(base).With("name", tree.NewString(name.Text, name.Origin))
	return s.lay(inherited, s.checkDeletions(base, overlay, false))
}

// inheritable returns a cluster's spec without what belongs to that cluster alone.
func inheritable(spec *tree.Node) *tree.Node {
	for _, path := range ownedByOneCluster {
		if spec.Get(path...) != nil {
			spec = spec.WithPath(path, nil)
		}
	}
	withoutNodes := func(_ string, pool *tree.Node) *tree.Node { return pool.Without("nodes") }
	return spec.With("pools", spec.Get("pools").Rewrite(withoutNodes))
}

// lay lays an environment over a spec, or a spec over a base.
func (s *Spec) lay(base, overlay *tree.Node) *tree.Node {
	if !overlay.IsSet() {
		return base
	}
	merged := fillEntries(s.overlay(base, overlay, nil))
	for _, pool := range base.Get("pools").Keys() {
		if merged.Get("pools", pool) == nil {
			merged = forgetPool(merged, overlay, pool)
		}
	}
	return merged
}

// checkDeletions reports each null that deletes a pool, chart or node which the base lacks, and returns the overlay
// without those nulls. From an environment it removes every null node too: nodes are not inherited, so there is
// nothing to delete, and the null would otherwise be read as a new node.
// isFile is set for a whole file, in which a name with nothing after its colon adds an entry.
func (s *Spec) checkDeletions(base, overlay *tree.Node, isFile bool) *tree.Node {
	sections := [][]string{{"pools"}, {"charts"}, {"controlPlane", "nodes"}}
	for _, pool := range overlay.Get("pools").Keys() {
		sections = append(sections, []string{"pools", pool, "nodes"})
	}
	lacking := "the spec does not have"
	if isFile {
		lacking = "no base hands down"
	}
	for _, section := range sections {
		entries, nodes := overlay.Get(section...), len(section) > 1
		kept := entries.Rewrite(func(key string, entry *tree.Node) *tree.Node {
			switch {
			case !entry.Is(tree.Null) || nodes && !isFile && load.IsBlank(entry):
				return entry
			case base.Get(section...).Get(key) != nil:
				if isFile || !nodes {
					return entry
				}
			case isFile && load.IsBlank(entry):
				return entry
			case inDoubt(base, section):
			case s.isShared(entry.Origin.File) && s.inSomeFile(append(section, key)...): // it is deleted already
			default:
				s.Findings.Add(diag.Errorf("deletes-nothing",
					"this null deletes `%s.%s`, which %s", strings.Join(section, "."), key, lacking).
					AtKey(entry).Helpf("remove the line, or write `%s: {}` to add one", key).
					Suggest(key, base.Get(section...).Keys()))
			}
			return nil
		})
		if kept != entries {
			overlay = overlay.WithPath(section, kept)
		}
	}
	return overlay
}

// inDoubt reports whether a mistake that the type check will report hides the map at a path.
func inDoubt(spec *tree.Node, path []string) bool {
	for i, key := range path {
		if value := spec.Get(path[:i+1]...); value.IsSet() && !value.Is(tree.Map) || misspelt(spec, path[:i], key) {
			return true
		}
	}
	return false
}

// misspelt reports whether the map at a path of the spec has an unknown key that is most likely meant to be this one.
func misspelt(spec *tree.Node, path []string, key string) bool {
	parent := shape.Lookup("#Spec").At(path...)
	return parent.Field(key) != nil && slices.ContainsFunc(spec.Get(path...).Keys(), func(written string) bool {
		return parent.Field(written) == nil && diag.Nearest(written, parent.FieldNames()) == key
	})
}

// overlay merges maps and replaces other values. A null deletes an inherited key. The null is kept in three cases:
// where no such key is inherited, so that it acts as in any layer; in chart values, where Helm reads it; and for
// a required key, so that the type check reports it at its own line.
func (s *Spec) overlay(base, overlay *tree.Node, path []string) *tree.Node {
	if !base.Is(tree.Map) || !overlay.Is(tree.Map) || isChartValues(path) {
		return tree.Overlay(base, overlay)
	}
	merged, parent := base, shape.Lookup("#Spec").At(path...)
	for key, value := range overlay.All() {
		field, inherited := parent.Field(key), base.Get(key)
		if !value.Is(tree.Null) || !inherited.IsSet() || field != nil && field.Required {
			merged = merged.With(key, s.overlay(inherited, value, append(path, key)))
			continue
		}
		// A pool, chart or node exists even if it is empty.
		isEntry := field == nil && (len(path) == 1 || len(path) > 1 && path[len(path)-1] == "nodes")
		if load.IsBlank(value) && (inherited.OrNil() != nil || isEntry) {
			s.Findings.Add(blankDiscards(key, value, inherited))
		}
		merged = merged.Without(key)
	}
	// If the nulls deleted every signal, drop the map: the warning about an empty evictionHard is for a written one.
	if len(path) > 0 && path[len(path)-1] == "evictionHard" && base.Len() > 0 {
		return merged.OrNil()
	}
	return merged
}

func isChartValues(path []string) bool {
	return (len(path) == 3 || len(path) == 5) && path[0] == "charts" && path[len(path)-1] == "values"
}

// forgetPool drops the inherited entries that name a deleted pool.
func forgetPool(merged, overlay *tree.Node, pool string) *tree.Node {
	workers := []string{"kindCluster", "workers", pool}
	if overlay.Get(workers...) == nil && merged.Get(workers...) != nil {
		merged = merged.WithPath(workers, nil)
	}
	if ignore := merged.Get("ignore"); overlay.Get("ignore") == nil && ignore.Is(tree.List) {
		kept := slices.DeleteFunc(slices.Clone(ignore.Items), func(entry *tree.Node) bool {
			return hasPathPrefix(entry.Get("path").Str(), "pools."+pool)
		})
		merged = merged.With("ignore", tree.NewList(ignore.Origin, kept...))
	}
	return merged
}

// fillEntries reads a pool, node or chart with nothing after its colon as an empty one.
func fillEntries(root *tree.Node) *tree.Node {
	fill := func(entries *tree.Node) *tree.Node {
		return entries.Rewrite(func(_ string, entry *tree.Node) *tree.Node {
			if entry.Is(tree.Null) {
				return tree.NewMap(entry.Origin)
			}
			return entry
		})
	}
	fillNodes := func(_ string, pool *tree.Node) *tree.Node { return pool.With("nodes", fill(pool.Get("nodes"))) }
	return root.With("pools", fill(root.Get("pools")).Rewrite(fillNodes)).
		With("controlPlane", fillNodes("", root.Get("controlPlane"))).
		With("charts", fill(root.Get("charts")))
}

func hasPathPrefix(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (prefix == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// keyNode returns a map key as a value that stands at the key's place.
func keyNode(key string, value *tree.Node) *tree.Node {
	origin := *value.Origin
	if origin.Key.Line > 0 {
		origin.Value = origin.Key
	}
	return tree.NewString(key, &origin)
}
