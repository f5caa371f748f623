package chart

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

// This file builds #ReleaseView of schema/view_release.cue, but for the parts that compare pods with machines.

// chartOrigin is the origin of whatever a chart renders. A finding there is moved to the spec.
var chartOrigin = &tree.Origin{File: "the chart"}

func inChart(value string) *tree.Node { return tree.NewString(value, chartOrigin) }

// chartPatterns are those of schema/charts.cue.
var chartPatterns = sync.OnceValue(func() (p struct{ addOns, nodePaths *regexp.Regexp }) {
	table := cuefile.Data("charts.cue", nil)
	p.addOns = regexp.MustCompile(table.Get("networkAddOns").Text)
	p.nodePaths = regexp.MustCompile(table.Get("nodePaths").Text)
	return p
})

func (r *release) releaseView(result *render.Result, pods []*workload) *tree.Node {
	data, resources, programs := configData(result), customResources(result), programsOf(pods)
	cluster := r.facts.View()
	if slices.ContainsFunc(r.releases, func(o *release) bool { return programsOf(o.pods).Get("kube-proxy") != nil }) {
		cluster = cluster.Without("noProxy", "proxy")
	}
	if programs.Get("metrics-server") != nil {
		cluster = cluster.With("selfSigned", r.selfSigned())
	}
	envs := programs.Rewrite(func(_ string, program *tree.Node) *tree.Node { return program.Get("env") })
	return r.hostView(result, pods).
		With("key", inChart(r.Key)).With("cluster", cluster).
		With("data", data).With("resources", resources).With("programs", programs).
		With("ranges", r.rangesIn(data, resources, envs)).
		With("apiServers", apiServers(data, programs)).
		With("unserved", r.unservedView(result)).With("setUp", flag(r.facts.SetUp())).
		With("plugin", r.pluginView(result, pods))
}

// longestSetting keeps dashboards and scripts out of the view.
const longestSetting = 4096

// configData merges the data of the release's ConfigMaps.
func configData(result *render.Result) *tree.Node {
	data := tree.NewMap(nil)
	seen := map[string]bool{}
	for _, object := range result.Objects {
		if object.Kind != "ConfigMap" || isTest(object) {
			continue
		}
		whole, _ := tree.FromJSON(object.JSON, chartOrigin)
		for key, value := range whole.Get("data").All() {
			key = strings.ReplaceAll(key, ".", "_")
			if seen[key] || !value.IsScalar() || len(value.Text) > longestSetting {
				continue
			}
			if value = inChart(value.Text); strings.HasSuffix(key, "_json") {
				value, _ = tree.FromJSON([]byte(value.Text), chartOrigin)
			}
			if seen[key] = true; value != nil {
				data.Fields = append(data.Fields, tree.F(key, value))
			}
		}
	}
	return data
}

func customResources(result *render.Result) (resources *tree.Node) {
	for _, object := range result.Objects {
		if !facts.IsBuiltIn(object.Group) && !isTest(object) {
			whole, _ := tree.FromJSON(object.JSON, chartOrigin)
			resources = appendTo(resources, object.Kind, tree.NewMap(nil,
				tree.F("title", inChart(object.Title())), tree.F("group", text(object.Group)),
				tree.F("spec", cmp.Or(tree.Merge(nil, whole.Get("spec")), tree.NewMap(nil)))))
		}
	}
	return resources
}

// namesOf returns the names that a container goes by: its image's, its own, and its workload's if it is the first.
func namesOf(w *workload, index int) []string {
	container := w.pod.Containers[index]
	image, _, _ := strings.Cut(container.Image, "@")
	image, _, _ = strings.Cut(path.Base(image), ":")
	if index > 0 {
		return []string{image, container.Name}
	}
	return []string{image, container.Name, w.Name}
}

func programsOf(pods []*workload) *tree.Node {
	programs := tree.NewMap(nil)
	for _, w := range running(pods) {
		for i, container := range w.pod.Containers {
			env := tree.NewMap(nil)
			for _, variable := range container.Env {
				if variable.ValueFrom != nil {
					env = env.With(variable.Name, flag(true))
				} else if len(variable.Value) <= longestSetting {
					env = env.With(variable.Name, inChart(variable.Value))
				}
			}
			program := tree.NewMap(nil, tree.F("title", inChart(w.Title())), tree.F("env", env),
				tree.F("envFrom", flag(container.EnvFrom != nil)),
				tree.F("args", tree.NewStrings(chartOrigin, slices.Concat(container.Command, container.Args)...)))
			for _, name := range namesOf(w, i) {
				if programs.Get(name) == nil {
					programs.Fields = append(programs.Fields, tree.F(name, program))
				}
			}
		}
	}
	return programs
}

// running leaves out the workloads that are invalid, scaled to nothing, or tests.
func running(pods []*workload) []*workload {
	return slices.DeleteFunc(slices.Clone(pods), func(w *workload) bool {
		return w.pod == nil || w.idle || isTest(w.Object)
	})
}

var addressLike = regexp.MustCompile(`[0-9a-fA-F]*[.:][0-9a-fA-F.:]+(/\d+| *- *[0-9a-fA-F.:]+)?`)

// rangesIn relates each range of addresses that the objects mention to the cluster's, which CUE cannot.
func (r *release) rangesIn(parts ...*tree.Node) *tree.Node {
	ranges := tree.NewMap(nil)
	tree.NewList(nil, parts...).Find(func(n *tree.Node) bool {
		value := n.Str()
		if start := n.Get("start"); start.IsScalar() { // a range as Cilium writes it
			value = start.Text + "-" + cmp.Or(n.Get("stop").Str(), start.Text)
		}
		for _, written := range addressLike.FindAllString(value, -1) {
			if written = strings.ReplaceAll(written, " ", ""); ranges.Get(written) == nil {
				ranges = ranges.With(written, r.facts.Range(written))
			}
		}
		return false
	})
	return ranges
}

// apiServers lists the addresses that the release gives its pods for the API server, each once.
func apiServers(data, programs *tree.Node) *tree.Node {
	list := tree.NewList(nil)
	add := func(env *tree.Node) {
		host, port := env.Get("KUBERNETES_SERVICE_HOST"), env.Get("KUBERNETES_SERVICE_PORT")
		entry := tree.NewMap(nil, tree.F("host", host), tree.F("port", inChart("")))
		if port.Is(tree.String) {
			entry = entry.With("port", port)
		}
		if host.Is(tree.String) && host.Text != "" && !strings.Contains(host.Text+port.Str(), "$(") &&
			!slices.ContainsFunc(list.Items, func(other *tree.Node) bool { return tree.Equal(other, entry) }) {
			list.Items = append(list.Items, entry)
		}
	}
	add(data)
	for _, program := range programs.All() {
		add(program.Get("env"))
	}
	return list.OrNil()
}

func (r *release) selfSigned() *tree.Node {
	var names []string
	for machine := range r.cluster.Machines() {
		if !slices.Contains(names, machine.Pool.Name) && r.facts.Host(machine).SignsItsOwnCertificate() {
			names = append(names, machine.Pool.Name)
		}
	}
	if names == nil {
		return nil
	}
	return pools(names)
}
