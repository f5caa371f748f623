// Package argocd emits an Argo CD Application for each release of a cluster.
package argocd

import (
	"path"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/helm"
)

// A wave waits for the one before, so each Application syncs by itself. Many charts have CRDs that are too large for
// the annotation of a client-side apply.
var syncPolicy = tree.MustJSON(
	`{"automated": {}, "syncOptions": ["CreateNamespace=true", "ServerSideApply=true"]}`, nil)

// Emit returns one file for each release. Its sync wave is the first after those of the releases that it needs.
func Emit(c *cluster.Cluster) ([]artifact.File, diag.List) {
	t := &helm.Controller{Cluster: c, Target: cluster.ArgoCD}
	namespace, project := t.Name("namespace", "argocd"), t.Name("project", "default")
	var files []artifact.File
	waves := map[string]int{}
	for _, r := range helm.Releases(c) {
		for _, earlier := range r.After {
			waves[r.Name] = max(waves[r.Name], waves[earlier]+1)
		}
		settings := texts("releaseName", r.Name).With("valuesObject", r.Values.OrNil())
		if values := r.ValuesAsText(); values != nil {
			settings = settings.Without("valuesObject").With("values", values)
		}
		metadata := texts("name", r.Name, "namespace", namespace).
			With("annotations", texts("argocd.argoproj.io/sync-wave", strconv.Itoa(waves[r.Name])))
		server := t.Setting("server", "https://kubernetes.default.svc")
		spec := texts("project", project).With("source", sourceOf(t, r).With("helm", settings)).
			With("destination", texts("server", server, "namespace", r.TargetNamespace())).
			With("syncPolicy", syncPolicy)
		application := texts("apiVersion", "argoproj.io/v1alpha1", "kind", "Application").
			With("metadata", metadata).With("spec", spec)
		files = append(files, artifact.YAML("argocd/"+r.Name+".yaml", application))
	}
	return files, t.Found
}

func sourceOf(t *helm.Controller, r helm.Release) *tree.Node {
	if source := r.Source; source.Repository != "" {
		// Argo CD takes a chart's repository for a registry if its URL has no scheme.
		repository := strings.TrimPrefix(source.Repository, "oci://")
		return texts("repoURL", repository, "chart", source.Chart, "targetRevision", source.Version)
	}
	folder, repository := t.PathInGit(r), t.Setting("repoURL", "")
	switch {
	case folder == "":
	case path.Ext(folder) == ".tgz":
		t.Refuse(r, "Argo CD reads no chart archive from git", "unpack the chart, or name it by `repository`")
	case repository == "":
		t.Refuse(r, "its chart is in git, and the spec does not say at which URL",
			"set `argocd.repoURL`, or name the chart by `repository`, `chart` and `version`")
	}
	return texts("repoURL", repository, "path", folder, "targetRevision", t.Setting("revision", "HEAD"))
}

// texts makes a map of pairs of key and text.
func texts(pairs ...string) *tree.Node {
	node := tree.NewMap(nil)
	for i := 0; i < len(pairs); i += 2 {
		node.Fields = append(node.Fields, tree.F(pairs[i], tree.NewString(pairs[i+1], nil)))
	}
	return node
}
