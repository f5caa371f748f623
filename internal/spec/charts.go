package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/internal/spec/lock"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// charts reads the values files, and checks what the charts' entries say of their sources and of each other.
func (r *resolver) charts(entries *tree.Node) {
	r.c.Charts = cluster.Charts{SpecFile: r.spec.File, Files: map[*tree.Origin]*tree.Node{}}
	if r.c.Has(cluster.Flux) || r.c.Has(cluster.ArgoCD) {
		r.c.Charts.InRepository = folderInRepository(r.spec.File)
	}
	for _, entry := range entries.All() {
		r.chartSource(entry)
		for _, level := range []*tree.Node{entry, entry.Get("os", "linux"), entry.Get("os", "windows")} {
			for _, file := range level.Get("valuesFiles").List() {
				r.c.Charts.Files[file.Origin] = r.valuesFile(file)
			}
		}
	}
	r.chartOrder(entries)
}

// trackCharts records the use of the charts' own sections, and of the settings that charts are compared with.
func (r *resolver) trackCharts(root *tree.Node) {
	for _, key := range []string{"charts", "extraAPIs"} {
		r.track(root.Get(key), r.c.InstallsCharts(), "no cluster has the `helm`, the `flux` or the `argocd` target")
	}
	for _, target := range []cluster.Target{cluster.Flux, cluster.ArgoCD} {
		r.track(root.Get(string(target)), r.c.Has(target), "no cluster has the `"+string(target)+"` target")
	}
	reads := func(entry *tree.Node) bool { return entry.Get("chart") != nil || entry.Get("valuesFromCluster") != nil }
	if !r.c.InstallsCharts() || root.Get("charts").Find(reads) == nil {
		return
	}
	compared := []*tree.Node{root.Get("network"), root.Get("kubeProxy")}
	layers := []*tree.Node{root, root.Get("os", "linux"), root.Get("os", "windows")}
	// Where kind alone sets the cluster up, the charts are compared with the twin, which lacks the other settings.
	keys, twinOnly := []string{"kubelet", "kubeletExtraArgs"}, r.c.Has(cluster.Kind) && !r.c.Has(cluster.Kubeadm)
	if !twinOnly {
		keys = append(keys, "criSocket", "containerd", "machine", "address", "endpoint", "kubeadm")
	}
	for _, pool := range root.Get("pools").With(cluster.ControlPlanePool, root.Get("controlPlane")).All() {
		layers = append(layers, pool)
		for _, node := range pool.Get("nodes").All() {
			layers = append(layers, node)
		}
	}
	for _, layer := range layers {
		for _, key := range keys {
			compared = append(compared, layer.Get(key))
		}
	}
	for _, entry := range compared {
		r.track(entry, true, "")
	}
}

func folderInRepository(spec string) string {
	folder, _ := filepath.Abs(filepath.Dir(spec))
	workTree, _ := source.FindWorkTree(folder)
	inside, _ := source.Within(workTree.Top, folder)
	return inside
}

// valuesFile merges a file's documents, as Helm does. The result is unknown if it has reported a mistake.
func (r *resolver) valuesFile(entry *tree.Node) *tree.Node {
	unknown := &tree.Node{Kind: tree.Unknown, Origin: entry.Origin}
	file, found := r.named.Read(entry, named.Values)
	if r.found.Add(found...); file == nil || found.HasErrors() && len(file.Documents) == 0 {
		return unknown
	}
	var values *tree.Node
	for _, document := range file.Documents {
		if !document.Is(tree.Map) {
			r.found.Add(diag.Errorf("wrong-type", "a file of values holds a map, but `%s` holds %s",
				entry.Text, document.Kind).At(entry).Helpf("write the values as in the chart's own values.yaml"))
			return unknown
		}
		values = tree.Overlay(values, document)
	}
	return values
}

func (r *resolver) chartSource(entry *tree.Node) {
	const rule = "chart-source-invalid"
	repository := entry.Get("repository")
	if !repository.IsScalar() {
		return
	}
	key := lock.SourceOf(entry).Fault()
	switch written := entry.Get(key); {
	case key == "" || written.Is(tree.Unknown):
	case !written.IsSet():
		r.found.Add(diag.Errorf(rule, "`repository` needs `%s` beside it", key).AtKey(repository).
			Helpf("give the chart's name there as `chart`, and its exact `version`"))
	case key == "repository":
		r.found.Add(diag.Errorf(rule, "`repository` is not an http, https or oci URL without credentials").At(written).
			Helpf("write the URL that `helm repo list` shows; " +
				"credentials come from `helm repo add` and `helm registry login`"))
	case key == "chart":
		r.found.Add(diag.Errorf(rule, "`%s` is not the name of a chart in a repository", written.Text).At(written).
			Helpf("write the name alone, or remove `repository` for a chart in a folder"))
	default:
		r.found.Add(diag.Errorf(rule, "`%s` is not an exact version", written.Text).At(written).
			Helpf("write all three numbers, such as `1.2.3`: a range could install a chart that was not checked"))
	}
}

// chartOrder reports each `after` that names no chart, or closes a cycle.
func (r *resolver) chartOrder(entries *tree.Node) {
	done := map[string]bool{}
	var visit func(trail []string)
	visit = func(trail []string) {
		key := trail[len(trail)-1]
		for _, other := range entries.Get(key, "after").List() {
			switch start := slices.Index(trail, other.Str()); {
			case !other.IsScalar() || done[other.Text]:
			case entries.Get(other.Text) == nil:
				// A spec or an environment may delete a chart that an inherited `after` names.
				unknown := diag.Errorf("chart-order-invalid", "`after` names `%s`, which is no key of `charts`",
					other.Text).At(other).Helpf("remove it, or add that chart").Suggest(other.Text, entries.Keys())
				r.uses.track(r.c, other, r.spec.inSomeFile("charts", other.Text), unknown)
				continue
			case start >= 0:
				r.found.Add(diag.Errorf("chart-order-invalid", "the charts wait for each other in a cycle: `%s`",
					strings.Join(slices.Concat(trail[start:], []string{other.Text}), "` after `")).At(other).
					Helpf("remove one of these `after` entries"))
			default:
				visit(append(slices.Clip(trail), other.Text))
			}
			r.uses.track(r.c, other, true, diag.Diagnostic{})
		}
		done[key] = true
	}
	for _, key := range entries.Sorted().Keys() {
		if !done[key] {
			visit([]string{key})
		}
	}
}
