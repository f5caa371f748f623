//go:build conformance

package conformance

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/internal/dev/lsptest"
)

// yamlEditor is the real yaml-language-server, in a folder that `nodecfg init` wrote.
type yamlEditor struct {
	*lsptest.Editor
	dir, starter string
	opened       int
}

func startYAMLEditor(t *testing.T, initFlags ...string) *yamlEditor {
	e := &yamlEditor{dir: t.TempDir()}
	stdout(t, nodecfg(t, append([]string{"init", e.dir}, initFlags...)...))
	e.starter = readFile(t, e.dir, "nodecfg.yaml")
	e.Editor = lsptest.Start(t, exec.Command(tool(t, "npm", "yaml-language-server"), "--stdio"))
	e.Initialize("{}")
	return e
}

// open opens a text under a new file name each time, and returns the place of its ‸. This server does not say which
// version of a file its diagnostics are for, so reusing a name could return those of an earlier text.
func (e *yamlEditor) open(text string) protocol.TextDocumentPositionParams {
	e.opened++
	_, at := e.TypeAt(lsptest.URI(e.dir, strings.Repeat("x", e.opened)+".yaml"), text)
	return at
}

func (e *yamlEditor) check(text string) []lsptest.Diagnostic {
	return e.Next(e.open(text).TextDocument.URI).Diagnostics
}

func (e *yamlEditor) completions(text string) (labels []string) {
	for _, item := range e.Complete(e.open(text)) {
		labels = append(labels, item.Label)
	}
	return labels
}

func (e *yamlEditor) hover(text string) string {
	hover, _ := e.Hover(e.open(text))
	return strings.ReplaceAll(hover, `\`, "")
}

func TestYAMLLanguageServer(t *testing.T) {
	e := startYAMLEditor(t, "--kubernetes", "1.31.4", "--windows")
	pool := e.starter + "    kubelet:\n      " // the starter ends in its Windows pool

	for _, c := range []struct{ text, offered, withheld string }{
		{e.starter + "‸", "environments", "maxPods"},
		{pool + "‸", "maxPods", "singleProcessOOMKill"},
		{pool + "‸", "evictionHard", "registerWithTaints"},
		{pool + "topologyManagerPolicy: ‸", "single-numa-node", ""},
		{pool + "failSwapOn: ‸", "false", ""},
		{e.starter + "featureGates:\n  ‸", "NodeSwap", "WindowsGracefulNodeShutdown"},
		{e.starter + "environments:\n  next:\n    kubernetes: 1.34.3\n    kubelet:\n      ‸",
			"singleProcessOOMKill", ""},
	} {
		labels := e.completions(c.text)
		if !slices.Contains(labels, c.offered) || c.withheld != "" && slices.Contains(labels, c.withheld) {
			t.Errorf("want %s and not %s, got %q", c.offered, c.withheld, labels)
		}
	}

	for text, want := range map[string]string{
		pool + "max‸Pods: 60\n":                 "The most pods that the node runs.",
		pool + "podPids‸Limit: -1\n":            "Linux only.",
		e.starter + "kube‸Proxy: {}\n":          "Fields of KubeProxyConfiguration.",
		e.starter + "end‸point: a.example:6443": "The API server's shared address",
	} {
		if got := e.hover(text); !strings.Contains(got, want) {
			t.Errorf("want the hover %q, got %q", want, got)
		}
	}

	for _, c := range []struct{ text, want string }{
		{pool + "maxPod: 60", "maxPod is not allowed"},
		{pool + "maxPods: many", "Write a whole number"},
		{pool + "syncFrequency: 30", "Write a duration"},
		{pool + "cgroupsPerQOS: true", "cgroupsPerQOS is Linux only"},
		{pool + "enforceNodeAllocatable: [pods]", "enforceNodeAllocatable is Linux only"},
		{pool + "resolvConf: /etc/resolv.conf", "resolvConf is Linux only"},
		{pool + "evictionHard: {pid.available: 5%}", "pid.available is Linux only"},
		{pool + "shutdownGracePeriod: 30s", "WindowsGracefulNodeShutdown"},
		{e.starter + "    nodes: {win1: {kubelet: {podPidsLimit: 4096}}}", "podPidsLimit is Linux only"},
		{e.starter + "os: {linux: {kubelet: {singleProcessOOMKill: true}}}",
			"Kubernetes 1.31 lacks singleProcessOOMKill"},
		{e.starter + "featureGates: {NodeSwop: true}", "no such feature gate"},
		{e.starter + "endpont: a", "endpont is not allowed"},
	} {
		found := e.check(c.text + "\n")
		if len(found) != 1 || !strings.Contains(found[0].Message, c.want) ||
			int(found[0].Range.Start.Line) != strings.Count(c.text, "\n") {
			t.Errorf("want one %q on the last line, got %+v", c.want, found)
		}
	}

	for _, text := range []string{
		e.starter,
		pool + "cgroupsPerQOS: false\n      enforceNodeAllocatable: []\n" +
			"      maxPods: '60'\n      podPidsLimit:\n      imageMaximumGCAge: 0\n",
		e.starter + "  a: &a {kubelet: {podPidsLimit: 4096}}\n  b: {<<: *a, labels: {b: 1}}\n  c:\n",
		e.starter + "  a: &a {os: windows}\n  b: {<<: *a, windows: {skipHypervisorSupportCheck: true}}\n",
	} {
		if found := e.check(text); len(found) > 0 {
			t.Errorf("%+v in\n%s", found, text)
		}
	}
}

// TestYAMLLanguageServerAcceptsTheExamples uses the committed schema, which is for every minor.
func TestYAMLLanguageServerAcceptsTheExamples(t *testing.T) {
	e := startYAMLEditor(t)
	modeline := "# yaml-language-server: $schema=" + repoPath(t, "schema", "nodecfg.schema.json") + "\n"
	specs, _ := filepath.Glob(repoPath(t, "examples", "*", "nodecfg.yaml"))
	for _, spec := range specs {
		text := modeline + readFile(t, spec) + "endpont: a\n"
		found := e.check(text)
		if len(found) != 1 || !strings.Contains(found[0].Message, "endpont") {
			t.Errorf("%s: want the added typo alone, got %+v", spec, found)
		}
	}
}
