package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// roundTrip imports files and builds the spec. The replay of the build must equal that of the files, but for
// the settings that a note names.
func roundTrip(t *testing.T, files []*manifest.File, version kube.Version) *Result {
	t.Helper()
	result, err := Import(files, version)
	if err != nil {
		t.Fatal(err)
	}
	built := compile(t, result.Spec)
	if built.Findings.HasErrors() {
		t.Fatalf("the spec does not build: %v\n%s", built.Findings, result.Spec)
	}
	before, _ := check.Replay(files[0].Input(result.Version, ""))
	if files[0].Kind() == nil {
		before = replay.Run(new(importer{start: files[0].Documents[0].Origin}).gather(files, result.Version))
	}
	after := built.Clusters[0].Replays[0]
	report := func(what string, differences []string) {
		for _, difference := range differences {
			t.Errorf("%s: %s\n%s", what, difference, result.Spec)
		}
	}
	report("the cluster", unexplained(clusterSettings(before), clusterSettings(after), result.Notes))
	if before.Tool == replay.Kind && len(before.Nodes) != len(after.Nodes) {
		t.Errorf("%d nodes became %d", len(before.Nodes), len(after.Nodes))
	}
	for _, node := range before.Nodes {
		fewest := []string{"no machine has its role"}
		otherRole := func(other *replay.Node) bool { return other.Inits() != node.Inits() }
		for i, other := range slices.DeleteFunc(slices.Clone(after.Nodes), otherRole) {
			found := unexplained(nodeSettings(before, node), nodeSettings(after, other), result.Notes)
			if i == 0 || len(found) < len(fewest) {
				fewest = found
			}
		}
		report("the node at "+node.Anchor.String(), fewest)
	}
	return result
}

// settings maps dotted paths to values.
type settings map[string]*tree.Node

func (s settings) add(prefix string, value *tree.Node) {
	for path, leaf := range tree.NewMap(nil, tree.F(prefix, value)).Leaves() {
		if leaf.IsSet() && leaf.OrNil() != nil && (!leaf.Is(tree.String) || leaf.Text != "") {
			s[strings.Join(path, ".")] = leaf
		}
	}
}

func unexplained(before, after settings, notes []Note) (found []string) {
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		named := func(note Note) bool {
			if note.Setting == "kubelet" { // what Windows needs, and no more
				return before["os"].Str() == string(kube.Windows) && slices.ContainsFunc(cluster.LinuxOnlySettings(),
					func(s cluster.LinuxOnly) bool {
						return strings.HasPrefix(path, "kubelet."+strings.Join(s.Path, "."))
					})
			}
			return strings.Contains("."+path+".", "."+note.Setting+".") ||
				strings.Contains(note.Text, "`taints`") && (path == "taints" || path == "kubelet.registerWithTaints")
		}
		// Any setting may be a duration, which the import is free to spell anew.
		same := shape.Same(shape.Lookup("#Duration"), before[path], after[path])
		if !same && !slices.ContainsFunc(notes, named) {
			found = append(found, path+" was "+before[path].String()+", and is "+after[path].String())
		}
	}
	return found
}

// flagValues gives each flag's values, and each gate a path of its own, since their order means nothing.
func flagValues(flags *tree.Node) *tree.Node {
	return flags.Rewrite(func(name string, values *tree.Node) *tree.Node {
		if name == "feature-gates" {
			return gatesOf(values.Items[values.Len()-1])
		}
		return cmp.Or(oneOrList(text(strings.Join(values.Strings(), ","))), text(""))
	})
}

// document fills in kubeadm's defaults, and puts v1beta3's timeouts aside, which the fixtures' expected specs cover.
func document(c *replay.Cluster, kind string, body *tree.Node) *tree.Node {
	body = tree.Merge(upstream.KubeadmDefaults(kind, c.Version.Table()), body.Without("apiVersion", "kind", "timeouts"))
	return without(without(body, "apiServer.timeoutForControlPlane"), "discovery.timeout")
}

func clusterSettings(c *replay.Cluster) settings {
	s := settings{}
	config := document(c, "ClusterConfiguration", c.Config).Without("kubernetesVersion")
	for _, path := range replay.ArgumentPaths {
		if flags := config.Get(path...); flags != nil {
			config = config.WithPath(path, flagValues(replay.FlagMap(flags)))
		}
	}
	for _, variable := range at(config, "apiServer.extraEnvs").List() {
		s.add("env."+variable.Get("name").Str(), variable)
	}
	s.add("cluster", without(config, "apiServer.extraEnvs"))
	s.add("proxy", c.Proxy)
	s.add("version", text(c.Version.String()))
	return s
}

func nodeSettings(c *replay.Cluster, node *replay.Node) settings {
	s := settings{}
	config := document(c, node.Config.Get("kind").Str(), node.Config)
	for _, path := range []string{
		"nodeRegistration.kubeletExtraArgs", "nodeRegistration.taints", "nodeRegistration.criSocket", "patches",
	} {
		config = without(config, path)
	}
	flags := node.Flags.Without("node-labels")
	if c.Tool == replay.Kind {
		flags = flags.Without("provider-id") // it holds the node's number
	} else {
		// PrepareNode.ps1 sets these flags itself.
		flags = flags.Without(
			"cgroups-per-qos", "enforce-node-allocatable", "resolv-conf", "enable-debugging-handlers", "cert-dir")
	}
	var taints []string
	for _, taint := range node.Taints.List() {
		taints = append(taints, taintText(taint))
	}
	if c.Tool == replay.Kind && len(c.Nodes) == 1 {
		taints = slices.DeleteFunc(taints, func(taint string) bool {
			return taint == taintText(replay.ControlPlaneTaints.Items[0])
		})
	}
	s.add("config", config)
	s.add("flags", flagValues(flags))
	s.add("labels", node.Labels)
	s.add("taints", tree.NewStrings(nil, slices.Sorted(slices.Values(taints))...))
	s.add("node.criSocket", text(strings.TrimPrefix(node.CRISocket.Str(), "unix://")))
	s.add("role", text(node.Role))
	s.add("os", text(string(cmp.Or(node.OS, kube.Linux))))
	kubelet := node.Kubelet.Effective.Without("containerRuntimeEndpoint")
	if c.Tool == replay.Kind {
		kubelet = kubelet.Without("providerID")
	}
	s.add("kubelet", kubelet)
	return s
}
