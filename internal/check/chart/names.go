package chart

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/helm"
)

// longestName is Helm's limit, which leaves a chart ten characters to add.
const longestName = 53

var deviceName = regexp.MustCompile(`^(con|prn|aux|nul|com[0-9]|lpt[0-9])$`)

func checkNames(releases []helm.Release) diag.List {
	var found diag.List
	taken := map[string]helm.Release{}
	for _, r := range releases {
		at := func(d diag.Diagnostic) diag.Diagnostic {
			if r.NamedBy == r.Entry {
				return d.AtKey(r.Entry)
			}
			return d.At(r.NamedBy)
		}
		// Quote what the user wrote, so that the releases whose names derive from it share one finding.
		stem := r.Key
		if r.NamedBy.IsScalar() {
			stem = cmp.Or(r.NamedBy.Text, `""`)
		}
		switch first, duplicate := taken[r.Name]; {
		case len(r.Name) > longestName:
			found.Add(at(diag.Errorf("release-name-invalid",
				"the release name `%s` has %d characters, and Helm allows %d",
				r.Name, len(r.Name), longestName).Helpf("give a shorter one with `release`")))
		case len(content.IsDNS1123Label(r.Name)) > 0:
			found.Add(at(diag.Errorf("release-name-invalid", "`%s` cannot name a release", stem).
				Helpf("use lower-case letters, digits and `-`, with a letter or digit at each end")))
		case deviceName.MatchString(r.Name):
			found.Add(at(diag.Errorf("release-name-invalid",
				"`%s` is a device name on Windows, where `%s` could not be checked out",
				r.Name, r.File()).Helpf("give another name with `release`")))
		case duplicate:
			found.Add(at(diag.Errorf("release-name-taken",
				"the release name `%s` is also used by `%s`", r.Name, entryPath(first)).
				Helpf("give one of them another name with `release`: each has a values file of that name").
				Relate(first.NamedBy.From(), "the first release of that name")))
		default:
			taken[r.Name] = r
		}
		if r.Namespace != "" && len(content.IsDNS1123Label(r.Namespace)) > 0 {
			found.Add(diag.Errorf("release-namespace-invalid", "`%s` cannot name a namespace", r.Namespace).
				At(r.Entry.Get("namespace")).
				Helpf("use at most 63 lower-case letters, digits and `-`, with a letter or digit at each end"))
		}
	}
	return found
}

// entryPath returns the place in the spec that belongs to this release alone.
func entryPath(r helm.Release) string {
	if r.OS != "" {
		return "charts." + r.Key + ".os." + string(r.OS)
	}
	return "charts." + r.Key
}

func (r *release) valuesPath() string { return entryPath(r.Release) + ".values" }

func idleVariants(c *cluster.Cluster) diag.List {
	var found diag.List
	for key, entry := range c.Spec.Get("charts").All() {
		for os, variant := range entry.Get("os").All() {
			if !variant.Is(tree.Unknown) && !helm.HasNodes(c, kube.OS(os)) {
				found.Add(diag.Notef("release-without-nodes",
					"`%s` gets no release for `%s`, which no pool runs", key, os).
					AtKey(variant).Helpf("nothing to do, unless a pool with `os: %s` is missing", os).
					Affecting(diag.OfCluster(c.Name)))
			}
		}
	}
	return found
}

// clusterScoped matches the kinds that have no namespace. Custom ones say so in their name, by convention.
var clusterScoped = regexp.MustCompile(`^(Cluster.+|.+Class|.+WebhookConfiguration|.+AdmissionPolicy(Binding)?|` +
	`APIService|CSIDriver|CustomResourceDefinition|FlowSchema|Namespace|Node|PersistentVolume|` +
	`PriorityLevelConfiguration)$`)

type objectID struct{ group, kind, namespace, name string }

func (r *release) identify(object render.Object) objectID {
	id := objectID{group: object.Group, kind: object.Kind, name: object.Name}
	if !clusterScoped.MatchString(object.Kind) {
		id.namespace = cmp.Or(object.Namespace, r.Namespace, "default")
	}
	return id
}

// sharedObjects reports each release that renders objects of an earlier one, once.
func sharedObjects(releases []*release) diag.List {
	var found diag.List
	owners := map[objectID]*release{}
	for _, r := range releases {
		shared := map[*release][]render.Object{}
		for _, object := range r.result.Objects {
			id := r.identify(object)
			if owner := owners[id]; owner == nil {
				owners[id] = r
			} else if owner.Name != r.Name && object.Name != "" {
				shared[owner] = append(shared[owner], object)
			}
		}
		for _, owner := range releases {
			if len(shared[owner]) > 0 {
				found.Add(r.collision(owner, shared[owner]))
			}
		}
	}
	return found
}

func (r *release) collision(owner *release, objects []render.Object) diag.Diagnostic {
	const shown = 3
	// Helm does not record which release owns a hook, so a shared hook does not stop the install.
	owned := slices.DeleteFunc(slices.Clone(objects), func(o render.Object) bool { return o.Hook != "" })
	severity, effect := diag.Warning, "each replaces the other's when it runs"
	if len(owned) > 0 {
		objects, severity, effect = owned, diag.Error, "Helm refuses to install the second"
	}
	var titles []string
	for _, object := range objects[:min(len(objects), shown)] {
		titles = append(titles, object.Title())
	}
	list := strings.Join(titles, ", ")
	if len(objects) > shown {
		list += fmt.Sprintf(" and %d more", len(objects)-shown)
	}
	help := "switch these objects off in one release, or give them other names"
	if owner.Key == r.Key {
		help += "; if the chart serves both systems by itself, remove `os` and keep one release"
	}
	d := diag.Diagnostic{
		Rule: "releases-share-object", Severity: severity, Help: help,
		Message: fmt.Sprintf("the releases `%s` and `%s` both render %s; %s", owner.Name, r.Name, list, effect),
	}
	return d.AtKey(cmp.Or(r.Variant, r.Entry)).Affecting(owner.subject(), r.subject()).
		Relate(cmp.Or(owner.Variant, owner.Entry).From(), "the other release")
}
