package powershell

import (
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Check reports the values that upstream's scripts would fail on.
func Check(c *cluster.Cluster) diag.List {
	var found diag.List
	var order []*tree.Node
	affected := map[*tree.Node][]diag.Subject{}
	for machine := range c.Machines() {
		if machine.Pool.OS != kube.Windows {
			continue
		}
		if affected[machine.Windows] == nil {
			order = append(order, machine.Windows)
		}
		affected[machine.Windows] = append(affected[machine.Windows], machine.In(c.Name))
	}
	for _, settings := range order {
		for _, d := range checkSettings(c, settings) {
			found.Add(d.Affecting(affected[settings]...))
		}
	}
	return found
}

func checkSettings(c *cluster.Cluster, settings *tree.Node) diag.List {
	var found diag.List
	if c.Version.Suffix != "" {
		found.Add(diag.Errorf("windows-prerelease-version", "PrepareNode.ps1 fails on the suffix of `%s`", c.Version).
			At(c.Spec.Get("kubernetes")).
			Helpf("use a release, or leave `powershell` out of `targets` and install the kubelet on Windows yourself"))
	}
	for _, key := range []string{"containerdVersion", "crictlVersion"} {
		if value := settings.Get(key); value.IsSet() {
			found.Add(checkRelease(c.Version, key, value)...)
		}
	}
	for _, folder := range cniFolders {
		if value := settings.Get(folder.key); value.IsSet() {
			found.Add(checkFolder(value)...)
		}
	}
	return found
}

func checkRelease(kubernetes kube.Version, key string, value *tree.Node) diag.List {
	program := strings.TrimSuffix(key, "Version")
	table := runtimeTable(kubernetes).Get(key)
	release, err := version.ParseSemantic(value.Text)
	below := func(limit *tree.Node) bool {
		return limit != nil && release.LessThan(version.MustParseSemantic(limit.Text))
	}
	var d diag.Diagnostic
	switch {
	case err != nil || strings.ContainsFunc(value.Text, unicode.IsSpace):
		d = diag.Errorf("windows-runtime-version-malformed",
			"%q is not a %s release, so Install-Containerd.ps1 cannot download it", value.Text, program)
	case program == "containerd" && below(tables().Get("firstUsableContainerd")):
		d = diag.Errorf("windows-runtime-too-old",
			"containerd `%s` has no CRI v1; the kubelet would exit at start", value.Text)
	case kubernetes.Known() && below(table.Get("oldest")):
		d = diag.Warningf("windows-runtime-too-old",
			"%s `%s` does not support Kubernetes 1.%d, which takes %s or later",
			program, value.Text, kubernetes.Minor, table.Get("oldest").Text)
	default:
		return nil
	}
	suitable := table.Get("default").Text
	const help = "write `%s`, or remove `%s` to get the release that suits the cluster"
	return diag.List{d.At(value).Helpf(help, suitable, key).Replace(suitable)}
}

// checkFolder follows Install-Containerd.ps1, which creates the folder and pastes its path
// between single quotes in config.toml.
func checkFolder(value *tree.Node) diag.List {
	const rule = "windows-cni-path-unusable"
	var d diag.Diagnostic
	switch path := value.Text; {
	case strings.TrimSpace(path) == "" || strings.ContainsAny(strings.TrimPrefix(path, `\\?\`), `<>"|?*`) ||
		strings.ContainsFunc(path, unicode.IsControl):
		d = diag.Errorf(rule, "%q cannot be a folder on Windows; Install-Containerd.ps1 would fail", path)
	case strings.Contains(path, "'"):
		d = diag.Errorf(rule,
			"Install-Containerd.ps1 does not escape the `'` in %q; containerd could not read its config", path)
	case !isASCII(path):
		d = diag.Warningf(rule, "Windows PowerShell writes %q into containerd's config in the machine's code page; "+
			"unless that is UTF-8, containerd cannot read it", path)
	default:
		return nil
	}
	return diag.List{d.At(value).Helpf("choose a plain path such as `c:/opt/cni/bin`")}
}
