package lsp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/dev/lsptest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

const (
	head        = "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.34.3\n"
	kubeletHead = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
)

func connect(t testing.TB, options Options) *lsptest.Editor {
	fromEditor, toServer := io.Pipe()
	fromServer, toEditor := io.Pipe()
	options.Log = io.Discard
	go func() { toEditor.CloseWithError(Serve(fromEditor, toEditor, options)) }()
	return lsptest.Connect(t, fromServer, toServer)
}

func start(t testing.TB, options Options) *lsptest.Editor {
	editor := connect(t, options)
	editor.Initialize("{}")
	return editor
}

func wantRules(t *testing.T, found []lsptest.Diagnostic, want ...string) {
	t.Helper()
	if !slices.EqualFunc(found, want, func(d lsptest.Diagnostic, rule string) bool { return d.Rule() == rule }) {
		t.Fatalf("want %q, got %s", want, asJSON(found))
	}
}

func asJSON[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}

func marked(text string, d lsptest.Diagnostic) string {
	start, end := d.Range.IndexesIn(text)
	return text[start:end]
}

func TestWhichFilesAreChecked(t *testing.T) {
	editor, dir := start(t, Options{}), t.TempDir()
	for _, c := range []struct{ name, text, rule string }{
		{"nodecfg.yaml", "", "missing-field"},
		{"half.yaml", head + "pools: {a: [", "syntax"},
		{"kubeadm.yaml", "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nnetworking: {", "syntax"},
		{"kubelet.yaml", kubeletHead + "maxPod: 1\n", "unknown-field"},
		{"kind.yaml", "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodez: []\n", "unknown-field"},
		{"deployment.yaml", "apiVersion: apps/v1\nkind: Deployment\n", ""},
		{"template.yaml", "{{- if .Values.x }}\na: [\n", ""},
		{"empty.yaml", "", ""},
		{"other.cue", "a: b: ", ""},
	} {
		t.Log(c.name)
		wantRules(t, editor.Check(lsptest.URI(dir, c.name), c.text), strings.Fields(c.rule)...)
	}
}

func TestPositions(t *testing.T) {
	editor, dir := start(t, Options{}), filepath.Join(t.TempDir(), "mes clés #1")
	const line = `charts: {a: {values: {x: "é😀𝒳"}, namespac: b}}`
	for name, text := range map[string]string{
		"astral":     head + line + "\n",
		"crlf":       strings.ReplaceAll(head+line+"\n", "\n", "\r\n"),
		"separators": head + "# a\u2028# b\u0085# c\n" + line + "\n",
		"bom":        "\uFEFF" + line + "\n" + head,
	} {
		found := editor.Check(lsptest.URI(dir, name+".yaml"), text)
		i := slices.IndexFunc(found, func(d lsptest.Diagnostic) bool { return d.Rule() == "unknown-field" })
		if i < 0 || marked(text, found[i]) != "namespac" {
			t.Errorf("%s: %s", name, asJSON(found))
		}
	}
}

func TestURIs(t *testing.T) {
	for _, c := range []struct{ uri, path, again string }{
		{"file:///c%3A/My%20Clusters/a.yaml", "C:/My Clusters/a.yaml", "file:///C:/My%20Clusters/a.yaml"},
		{"file:///C:/a.yaml", "C:/a.yaml", "file:///C:/a.yaml"},
		{"file://server/share/a.yaml", "//server/share/a.yaml", "file://server/share/a.yaml"},
		{"file://localhost/home/cl%C3%A9s/a+b%23.yaml", "/home/clés/a+b#.yaml", "file:///home/cl%C3%A9s/a+b%23.yaml"},
	} {
		if path := slashPathOf(c.uri, true); path != c.path || uriOf(path) != c.again {
			t.Errorf("%s is %s, and that is %s", c.uri, path, uriOf(path))
		}
	}
	// Diagnostics come back under the editor's own spelling, and each of these is a document of its own.
	editor := start(t, Options{})
	for _, uri := range []string{
		"file:///c%3A/a/nodecfg.yaml", "file:///C:/a+b/nodecfg.yaml",
		"untitled:Untitled-1", "git:/c%3A/a/nodecfg.yaml?ref",
	} {
		wantRules(t, editor.Check(uri, head+"endpont: a\n"), "unknown-field")
	}
}

func TestFilesThatASpecNames(t *testing.T) {
	editor, dir := start(t, Options{}), t.TempDir()
	const good = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]\n"
	spec, audit := lsptest.URI(dir, "nodecfg.yaml"), lsptest.URI(dir, "audit.yaml")
	text := head + "# audit.yaml is for compliance\ncontrolPlane:\n  audit: {policy: audit.yaml}\n"
	if found := editor.Check(spec, text); len(found) != 1 {
		t.Fatalf("with no file: %s", asJSON(found))
	}

	// The spec sees a file that was never saved.
	wantRules(t, editor.Check(audit, good))
	wantRules(t, editor.Next(spec).Diagnostics)

	// A finding shows in its own file, and where the spec names that file.
	wantRules(t, editor.Check(audit, good+"a: [\n"), "syntax")
	pointer := editor.Next(spec).Diagnostics
	wantRules(t, pointer, "syntax")
	atName := marked(text, pointer[0]) == "audit.yaml" && pointer[0].Range.Start.Line == 5
	if !atName || !strings.HasPrefix(pointer[0].Message, "audit.yaml:4: ") {
		t.Errorf("got %s", asJSON(pointer))
	}

	// Once closed, the file on disk counts.
	write(t, filepath.Join(dir, "audit.yaml"), good)
	editor.Close(audit)
	wantRules(t, editor.Next(audit).Diagnostics)
	wantRules(t, editor.Next(spec).Diagnostics)
	write(t, filepath.Join(dir, "audit.yaml"), good+"a: [\n")
	editor.Notify("textDocument/didSave", protocol.DidSaveTextDocumentParams{TextDocument: lsptest.Document(spec)})
	wantRules(t, editor.Next(audit).Diagnostics, "syntax")
	wantRules(t, editor.Next(spec).Diagnostics, "syntax")

	editor.Close(spec)
	wantRules(t, editor.Next(audit).Diagnostics)
	wantRules(t, editor.Next(spec).Diagnostics)
}

func TestStaleResultsAreDropped(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	editor := start(t, Options{inspect: func(request build.Request) ([]*build.Result, error) {
		if data, _ := request.Files.ReadFile(request.Path); strings.Contains(string(data), "slow") {
			entered <- struct{}{}
			<-release
		}
		return compiler.InspectIfKnown(request)
	}})
	uri, other := lsptest.URI(t.TempDir(), "nodecfg.yaml"), lsptest.URI(t.TempDir(), "nodecfg.yaml")
	editor.Type(uri, head+"slow: 1\n")
	<-entered
	editor.Type(uri, head+"pools: 1\n")
	latest := editor.Type(uri, head)
	wantRules(t, editor.Check(other, head)) // one slow check holds up no other
	release <- struct{}{}
	if first := editor.Next(uri); first.Version != latest || len(first.Diagnostics) > 0 {
		t.Errorf("got %s", asJSON(first))
	}

	// Nor does a check bring back the findings of a document that was closed meanwhile.
	editor.Type(uri, head+"slow: 1\n")
	<-entered
	editor.Close(uri)
	wantRules(t, editor.Next(uri).Diagnostics)
	release <- struct{}{}
	editor.Type(uri, head)
	wantRules(t, editor.Next(uri).Diagnostics)
}

func TestASupersededCheckIsCancelled(t *testing.T) {
	entered, cancelled := make(chan struct{}), make(chan struct{})
	editor := start(t, Options{inspect: func(request build.Request) ([]*build.Result, error) {
		if data, _ := request.Files.ReadFile(request.Path); strings.Contains(string(data), "endless") {
			entered <- struct{}{}
			<-request.Ctx().Done()
			cancelled <- struct{}{}
		}
		return compiler.InspectIfKnown(request)
	}})
	uri := lsptest.URI(t.TempDir(), "nodecfg.yaml")
	for _, supersede := range []func(){func() { editor.Type(uri, head) }, func() { editor.Close(uri) }} {
		editor.Type(uri, head+"endless: 1\n")
		<-entered
		supersede()
		select {
		case <-cancelled:
		case <-time.After(time.Minute):
			t.Fatal("the check was not cancelled")
		}
		wantRules(t, editor.Next(uri).Diagnostics)
	}
}

func TestRelatedPlaces(t *testing.T) {
	editor := start(t, Options{inspect: func(request build.Request) ([]*build.Result, error) {
		d := diag.Errorf("a-rule", "a message").InFile(request.Path)
		d.Related = []diag.Related{
			{File: request.Path, Line: 2, Column: 4, Width: 5, Message: "the cause"},
			{File: "no-such-file.yaml", Line: 1, Column: 1, Message: "cannot be opened"},
		}
		return []*build.Result{{Findings: diag.List{d}}}, nil
	}})
	const uri, text = "untitled:Untitled-1", "a: 1\n😀: cause\n"
	related := editor.Check(uri, text)[0].RelatedInformation
	if len(related) != 1 || related[0].Location.URI != uri || related[0].Message != "the cause" {
		t.Fatalf("got %s", asJSON(related))
	}
	if got := marked(text, lsptest.Diagnostic{Range: related[0].Location.Range}); got != "cause" {
		t.Errorf("the range covers %q", got)
	}
}

func TestAPanicDoesNotEndTheServer(t *testing.T) {
	editor := start(t, Options{inspect: func(request build.Request) ([]*build.Result, error) {
		if data, _ := request.Files.ReadFile(request.Path); len(data) == 0 {
			panic("a bug")
		}
		return compiler.InspectIfKnown(request)
	}})
	uri := lsptest.URI(t.TempDir(), "nodecfg.yaml")
	if found := editor.Check(uri, ""); len(found) != 1 || !strings.Contains(found[0].Message, "could not check") {
		t.Errorf("got %s", asJSON(found))
	}
	wantRules(t, editor.Check(uri, head))
}

func TestPlatformIsForHandWrittenFiles(t *testing.T) {
	editor, dir := connect(t, Options{Platform: Platform{Kubernetes: "1.34"}}), t.TempDir()
	unknownOS := json.RawMessage(`{"initializationOptions": {"os": "plan9"}}`)
	if err := editor.Try("initialize", unknownOS, nil); err == nil {
		t.Error("an unknown OS was accepted")
	}
	editor.Initialize(`{"kubernetes": "1.30", "os": "linux"}`)
	found := editor.Check(lsptest.URI(dir, "kubelet.yaml"), kubeletHead+"singleProcessOOMKill: true\n")
	if wantRules(t, found, "field-too-new"); found[0].Severity != protocol.DiagnosticSeverityError {
		t.Errorf("got %s", asJSON(found))
	}
	wantRules(t, editor.Check(lsptest.URI(dir, "nodecfg.yaml"), head+"kubelet: {singleProcessOOMKill: true}\n"))
}

func TestChangesByRange(t *testing.T) {
	editor, uri := start(t, Options{}), lsptest.URI(t.TempDir(), "nodecfg.yaml")
	editor.Check(uri, head+"charts: {a: {values: {x: 😀}, namespac: b}}\n")
	editor.Notify("textDocument/didChange", json.RawMessage(`{"textDocument": {"uri": "`+uri+`", "version": 2},
		"contentChanges": [{"text": "e",
			"range": {"start": {"line": 3, "character": 38}, "end": {"line": 3, "character": 38}}}]}`))
	wantRules(t, editor.Next(uri).Diagnostics)
}

func TestLifeCycle(t *testing.T) {
	editor := connect(t, Options{})
	wantCode := func(method string, code int64) {
		t.Helper()
		var failure *jsonrpc2.Error
		if !errors.As(editor.Try(method, nil, nil), &failure) || failure.Code != code {
			t.Errorf("%s: got %v, want code %d", method, failure, code)
		}
	}
	wantCode("shutdown", codeNotInitialized)
	editor.Initialize("[]")
	wantCode("initialize", jsonrpc2.CodeInvalidRequest)
	wantCode("textDocument/rename", jsonrpc2.CodeMethodNotFound)
	wantCode("textDocument/hover", jsonrpc2.CodeInvalidParams)
	wantCode("textDocument/codeAction", jsonrpc2.CodeInvalidParams)
	editor.Notify("textDocument/didOpen", nil)
	editor.Close("file:///never-opened.yaml")
	editor.Call("shutdown", nil, nil)
	wantCode("textDocument/codeAction", jsonrpc2.CodeInvalidRequest)
}

func TestInputThatEndsAtOnce(t *testing.T) {
	var in, out strings.Builder
	for _, body := range []string{
		`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}`, `{"jsonrpc": `, `[]`, `null`, `{}`,
		`{"jsonrpc": "2.0", "method": "textDocument/didOpen",
			"params": {"textDocument": {"uri": "file:///nodecfg.yaml", "text": "a: ["}}}`,
	} {
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	if err := Serve(strings.NewReader(in.String()), &out, Options{Log: io.Discard}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), `"code":-32700`) || !strings.Contains(out.String(), `"code":"syntax"`) {
		t.Errorf("got %s", &out)
	}
}

// BenchmarkEdit times an edit to its diagnostics. Each edit gives a setting of every node a new value,
// so that no cache can answer.
func BenchmarkEdit(b *testing.B) {
	path, _ := filepath.Abs("../../../examples/mixed/nodecfg.yaml")
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	editor, uri := start(b, Options{}), lsptest.URI(path)
	editor.Check(uri, string(data))
	for i := 0; b.Loop(); i++ {
		editor.Check(uri, strings.Replace(string(data), "memory: 256Mi", fmt.Sprintf("memory: %dMi", 300+i), 1))
	}
}
