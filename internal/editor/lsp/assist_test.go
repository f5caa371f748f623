package lsp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/dev/lsptest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// savings are ways in which an editor holds the same text.
var savings = map[string]func(string) string{
	"lf":   func(text string) string { return text },
	"crlf": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"bom":  func(text string) string { return byteOrderMark + text },
}

func covered(text string, place protocol.Range) string {
	return marked(text, lsptest.Diagnostic{Range: place})
}

func definitions(editor *lsptest.Editor, at protocol.TextDocumentPositionParams) (places []protocol.Location) {
	editor.Call(protocol.MethodTextDocumentDefinition, at, &places)
	return places
}

func labelled(items []lsptest.Completion, label string) int {
	return slices.IndexFunc(items, func(item lsptest.Completion) bool { return item.Label == label })
}

func TestAnswersCountInUTF16(t *testing.T) {
	editor, dir := start(t, Options{}), filepath.Join(t.TempDir(), "mes clés #1")
	const above = `os: {linux: {labels: {é: "😀𝒳"}, kubelet: {maxPods: 7}}}` + "\n" + head +
		`pools: {a: {labels: {é: "😀"}, kubelet: {`
	for name, save := range savings {
		uri := lsptest.URI(dir, name+".yaml")
		text, at := editor.TypeAt(uri, save(above+"max‸P\n"))
		items := editor.Complete(at)
		i := labelled(items, "maxPods")
		if i < 0 || lsptest.Apply(text, items[i].TextEdit) != save(above+"maxPods: \n") {
			t.Errorf("%s: got %.300s", name, asJSON(items))
		}

		text, at = editor.TypeAt(uri, save(above+"max‸Pods: 8\n"))
		hover, place := editor.Hover(at)
		if covered(text, place) != "maxPods" || !strings.Contains(hover, "`8` on `a`") {
			t.Errorf("%s: got %s at %v", name, hover, place)
		}
		places := definitions(editor, at)
		if len(places) != 1 || places[0].URI != uri || places[0].Range.Start.Line != 0 ||
			covered(text, places[0].Range) != "maxPods" {
			t.Errorf("%s: got %s", name, asJSON(places))
		}
	}
}

func TestQuestionsAboutNothing(t *testing.T) {
	editor, dir := start(t, Options{}), t.TempDir()
	_, foreign := editor.TypeAt(lsptest.URI(dir, "a.yaml"), "kind: Deployment\nspec:\n  repl‸icas: 1\n")
	closed, beyond := foreign, foreign
	closed.TextDocument.URI, beyond.Position = lsptest.URI(dir, "never-opened.yaml"), protocol.Position{Line: 99}
	for _, at := range []protocol.TextDocumentPositionParams{foreign, closed, beyond} {
		if hover, _ := editor.Hover(at); hover != "" || len(editor.Complete(at))+len(definitions(editor, at)) > 0 {
			t.Errorf("%v has an answer", at)
		}
	}
}

func TestAnswersDoNotWaitForTheCheck(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	editor := start(t, Options{inspect: func(request build.Request) ([]*build.Result, error) {
		<-release
		return compiler.InspectIfKnown(request)
	}})
	_, at := editor.TypeAt(lsptest.URI(t.TempDir(), "nodecfg.yaml"), head+"kubelet: {max‸Pods: 9}")
	if hover, _ := editor.Hover(at); !strings.Contains(hover, "`9` on") || len(editor.Complete(at)) == 0 {
		t.Errorf("got %q", hover)
	}
}

func TestCompletionFollowsThePlatform(t *testing.T) {
	editor := start(t, Options{Platform: Platform{Kubernetes: "1.30", OS: "windows"}})
	_, at := editor.TypeAt(lsptest.URI(t.TempDir(), "kubelet.yaml"), kubeletHead+"‸")
	items := editor.Complete(at)
	if labelled(items, "podLogsDir") < 0 || labelled(items, "failCgroupV1") >= 0 ||
		labelled(items, "podPidsLimit") >= 0 {
		t.Errorf("got %d items", len(items))
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// fixAll returns a text after the action of that kind, which it asks for on the first line.
func fixAll(editor *lsptest.Editor, uri, text string, only ...string) string {
	var actions []struct {
		Kind string
		Edit protocol.WorkspaceEdit
	}
	params := protocol.CodeActionParams{TextDocument: lsptest.Document(uri)}
	params.Context.Only = only
	editor.Call(protocol.MethodTextDocumentCodeAction, params, &actions)
	for _, action := range actions {
		if action.Kind == kindFixAll {
			for _, edit := range slices.Backward(action.Edit.Changes[uri]) {
				text = lsptest.Apply(text, edit)
			}
		}
	}
	return text
}

func TestFixAll(t *testing.T) {
	editor, dir := start(t, Options{}), t.TempDir()
	// The last mistake shows only once the key above it is mended.
	const bad = "endpont: a.example # 😀\n" + head + "# stays\nkubelett:\n  maxPod: 60\n"
	const good = "endpoint: a.example # 😀\n" + head + "# stays\nkubelet:\n  maxPods: 60\n"
	for name, save := range savings {
		uri := lsptest.URI(dir, name+".yaml")
		editor.Type(uri, save(bad))
		for _, only := range [][]string{nil, {"source"}, {"source.fixAll"}, {kindFixAll}} {
			if got := fixAll(editor, uri, save(bad), only...); got != save(good) {
				t.Errorf("%s, %q: got %q", name, only, got)
			}
		}
		if got := fixAll(editor, uri, save(bad), "quickfix"); got != save(bad) {
			t.Errorf("%s: it came as a quick fix", name)
		}
		wantRules(t, editor.Check(uri, save(good)))
		if got := fixAll(editor, uri, save(good), kindFixAll); got != save(good) {
			t.Errorf("%s: a second time gave %q", name, got)
		}
	}
}

func TestMovingToANewerAPI(t *testing.T) {
	editor, dir := start(t, Options{Platform: Platform{Kubernetes: "1.34"}}), t.TempDir()
	const above = "kind: ClusterConfiguration\nscheduler:\n  extraArgs:\n    # why\n"
	const bad = "apiVersion: kubeadm.k8s.io/v1beta3\n" + above + "    v: \"2\"\n"
	const good = "apiVersion: kubeadm.k8s.io/v1beta4\n" + above + "    - name: v\n      value: \"2\"\n"
	for _, name := range []string{"lf", "crlf"} {
		uri, save := lsptest.URI(dir, name+".yaml"), savings[name]
		found, quick := editor.Check(uri, save(bad)), save(bad)
		wantRules(t, found, "api-version-superseded")
		for _, edit := range slices.Backward(editor.Fixes(uri, found[0].Range)) {
			quick = lsptest.Apply(quick, edit)
		}
		if all := fixAll(editor, uri, save(bad), kindFixAll); quick != save(good) || all != save(good) {
			t.Errorf("%s: the quick fix gives %q, and fix all %q", name, quick, all)
		}
	}
}

func TestACancelledRequestStopsItsWork(t *testing.T) {
	var checks atomic.Int32
	fixing := make(chan struct{})
	editor := start(t, Options{inspect: func(request build.Request) ([]*build.Result, error) {
		if checks.Add(1) > 1 {
			close(fixing)
			<-request.Ctx().Done()
		}
		return compiler.InspectIfKnown(request)
	}})
	params := protocol.CodeActionParams{TextDocument: lsptest.Document(lsptest.URI(t.TempDir(), "nodecfg.yaml"))}
	params.Context.Only = []string{kindFixAll}
	editor.Check(params.TextDocument.URI, head+"endpont: a.example\n")
	ended := make(chan error)
	go func() { ended <- editor.Try(protocol.MethodTextDocumentCodeAction, params, nil) }()
	<-fixing
	editor.Notify(protocol.MethodCancelRequest, json.RawMessage(`{"id": 1}`)) // initialize was 0
	if failure, ok := errors.AsType[*jsonrpc2.Error](<-ended); !ok || failure.Code != codeCancelled {
		t.Errorf("got %v", failure)
	}
}

func TestABaseWhoseSpecsAreNotOpen(t *testing.T) {
	editor, dir := start(t, Options{}), t.TempDir()
	const body = "kubelet:\n  cpuManagerPolicy: static\n  max‸Pods: 70\n"
	const marked = "apiVersion: nodecfg/v1\n" + body
	base, partial := lsptest.URI(dir, "base.yaml"), strings.Replace(marked, "‸", "", 1)
	write(t, filepath.Join(dir, "base.yaml"), partial)

	// Until a spec extends it, only what no spec could put right is an error.
	severities := map[string]protocol.DiagnosticSeverity{}
	for _, d := range editor.Check(base, partial+"  maxPod: 1\nkubernetes: 1.34.3\n") {
		severities[d.Rule()] = d.Severity
	}
	if !maps.Equal(severities, map[string]protocol.DiagnosticSeverity{
		"missing-field":                         protocol.DiagnosticSeverityInformation,
		"static-cpu-policy-without-reservation": protocol.DiagnosticSeverityWarning,
		"unknown-field":                         protocol.DiagnosticSeverityError,
	}) {
		t.Errorf("got %v", severities)
	}
	_, at := editor.TypeAt(base, marked)
	if hover, _ := editor.Hover(at); !strings.Contains(hover, "In force:\n- `70`") {
		t.Errorf("got %s", hover)
	}

	for i := range 10 {
		write(t, filepath.Join(dir, fmt.Sprint(i), "nodecfg.yaml"), fmt.Sprintf("apiVersion: nodecfg/v1\nname: c%d\n"+
			"kubernetes: 1.30.3\ntargets: [kubeadm]\nextends: [../base.yaml]\n"+
			"kubelet: {maxPods: 8%[1]d, systemReserved: {cpu: 1}}\n", i))
	}
	for _, marked := range []string{marked, body} { // a base needs no apiVersion
		editor.Notify(protocol.MethodWorkspaceDidChangeWatchedFiles, protocol.DidChangeWatchedFilesParams{})
		wantRules(t, editor.Check(base, strings.Replace(marked, "‸", "", 1)))
		_, at = editor.TypeAt(base, marked+"  ev\n")
		hover, _ := editor.Hover(at)
		if !strings.Contains(hover, "`c7`:\n- `87` on") || !strings.HasSuffix(hover, "more clusters than these.") {
			t.Errorf("got %s", hover)
		}
		if places := definitions(editor, at); len(places) != 10 {
			t.Errorf("got %s", asJSON(places))
		}
		if items := editor.Complete(at); labelled(items, "podLogsDir") < 0 || labelled(items, "failCgroupV1") >= 0 {
			t.Errorf("the %d items are not those of the specs' release", len(items))
		}
	}
}

func TestABaseOfAnOpenSpec(t *testing.T) {
	editor, dir := start(t, Options{}), t.TempDir()
	base, spec := lsptest.URI(dir, "base.yaml"), lsptest.URI(dir, "prod", "nodecfg.yaml")
	const partial = "kubelet:\n  maxPods: 70\n"
	const text = "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.30.3\nextends: [../base.yaml]\n" +
		"pools: {a: {kubelet: {maxPods: 80}}}\n"
	write(t, filepath.Join(dir, "base.yaml"), partial)
	wantRules(t, editor.Check(spec, text))
	wantRules(t, editor.Check(base, partial))

	_, at := editor.TypeAt(base, "kubelet:\n  max‸Pods: 71\n  ev\n")
	hover, _ := editor.Hover(at)
	if !strings.Contains(hover, "`71` on `control-plane`, from `base.yaml:2`") ||
		!strings.Contains(hover, "`80` on `a`, from `prod/nodecfg.yaml:5`") {
		t.Errorf("got %s", hover)
	}
	if items := editor.Complete(at); labelled(items, "podLogsDir") < 0 || labelled(items, "failCgroupV1") >= 0 {
		t.Errorf("the %d items are not those of the spec's release", len(items))
	}

	const misspelt = "kubelet:\n  maxPod: 70\n"
	editor.Type(base, misspelt)
	if got := fixAll(editor, base, misspelt, kindFixAll); got != partial {
		t.Errorf("got %q", got)
	}
	editor.Type(base, partial)
	for _, marked := range []string{"../ba‸se", "max‸Pods"} {
		_, at := editor.TypeAt(spec, strings.Replace(text, strings.Replace(marked, "‸", "", 1), marked, 1))
		if places := definitions(editor, at); len(places) != 1 || places[0].URI != base {
			t.Errorf("%s leads to %s", marked, asJSON(places))
		}
	}
}
