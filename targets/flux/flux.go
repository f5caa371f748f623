// Package flux emits a HelmRelease for each release of a cluster, with its source, as a folder for Kustomize.
package flux

import (
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/helm"
)

type emitter struct {
	helm.Controller
	namespace, interval, gitRepository string
}

// Emit returns one file for each release, and a kustomization.yaml that lists them.
func Emit(c *cluster.Cluster) ([]artifact.File, diag.List) {
	e := &emitter{Controller: helm.Controller{Cluster: c, Target: cluster.Flux}}
	e.namespace, e.gitRepository = e.Name("namespace", "flux-system"), e.Name("gitRepository", "flux-system")
	written := e.Setting("interval", "10m")
	if interval, err := time.ParseDuration(written); err != nil || interval < time.Second {
		e.Found.Add(diag.Errorf("invalid-value", "`%s` is not a duration of a second or more", written).
			At(c.Spec.Get("flux", "interval")).Helpf("write one such as `10m` or `1h`"))
	} else if e.interval = interval.String(); strings.Trim(written, "0123456789hms") == "" {
		e.interval = written
	}
	var files []artifact.File
	resources := tree.NewList(nil)
	for _, release := range helm.Releases(c) {
		// Kustomize keeps the name kustomization.yaml for itself, and no release has a dot in its name.
		name := strings.Replace(release.Name+".yaml", "kustomization.yaml", "kustomization.release.yaml", 1)
		files = append(files, artifact.YAML(name, e.objects(release)...))
		resources.Items = append(resources.Items, text(name))
	}
	files = append(files, artifact.YAML("kustomization.yaml", fields(
		tree.F("apiVersion", text("kustomize.config.k8s.io/v1beta1")), tree.F("kind", text("Kustomization")),
		tree.F("resources", resources))))
	return artifact.Under("flux", files), e.Found
}

func (e *emitter) objects(r helm.Release) (objects []*tree.Node) {
	var chart *tree.Node
	if r.Source.Repository != "" {
		objects = append(objects, e.repository(r))
		chart = fields(tree.F("chart", text(r.Source.Chart)), tree.F("version", text(r.Source.Version)),
			tree.F("sourceRef", reference("HelmRepository", r.Name)))
	} else {
		// By default Flux would not see a change to the chart until its version changes.
		chart = fields(tree.F("chart", text("./"+e.PathInGit(r))), tree.F("reconcileStrategy", text("Revision")),
			tree.F("sourceRef", reference("GitRepository", e.gitRepository)))
	}
	dependsOn := tree.NewList(nil)
	for _, name := range r.After {
		dependsOn.Items = append(dependsOn.Items, fields(tree.F("name", text(name))))
	}
	// Helm looks for a release's history in the namespace of the release, so Flux takes over one that it installed.
	spec := fields(
		tree.F("interval", text(e.interval)), tree.F("releaseName", text(r.Name)),
		tree.F("targetNamespace", text(r.TargetNamespace())), tree.F("storageNamespace", text(r.TargetNamespace())),
		tree.F("chart", fields(tree.F("spec", chart))), tree.F("dependsOn", dependsOn.OrNil()),
		tree.F("install", fields(tree.F("createNamespace", tree.NewBool(true, nil)))))
	if values := r.ValuesAsText(); values != nil {
		name := r.Name + "-values"
		objects = append(objects, e.object("v1", "ConfigMap", name).
			WithPath([]string{"metadata", "labels", "reconcile.fluxcd.io/watch"}, text("Enabled")).
			WithPath([]string{"data", "values.yaml"}, values))
		spec = spec.With("valuesFrom", tree.NewList(nil, reference("ConfigMap", name)))
	} else {
		spec = spec.With("values", r.Values.OrNil())
	}
	return append(objects, e.object("helm.toolkit.fluxcd.io/v2", "HelmRelease", r.Name).With("spec", spec))
}

func (e *emitter) repository(r helm.Release) *tree.Node {
	spec := fields(tree.F("interval", text(e.interval)), tree.F("url", text(r.Source.Repository)))
	if r.Source.IsOCI() {
		spec = spec.With("type", text("oci"))
	}
	for repository, secret := range e.Cluster.Spec.Get("flux", "secrets").All() {
		if strings.TrimRight(repository, "/") == r.Source.Repository {
			spec = spec.With("secretRef", fields(tree.F("name", secret)))
		}
	}
	return e.object("source.toolkit.fluxcd.io/v1", "HelmRepository", r.Name).With("spec", spec)
}

func (e *emitter) object(apiVersion, kind, name string) *tree.Node {
	return fields(tree.F("apiVersion", text(apiVersion)), tree.F("kind", text(kind)),
		tree.F("metadata", fields(tree.F("name", text(name)), tree.F("namespace", text(e.namespace)))))
}

func reference(kind, name string) *tree.Node {
	return fields(tree.F("kind", text(kind)), tree.F("name", text(name)))
}

func fields(all ...tree.Field) *tree.Node { return tree.NewMap(nil, all...) }

func text(value string) *tree.Node { return tree.NewString(value, nil) }
