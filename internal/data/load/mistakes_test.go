package load

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// mistake is a text with one finding. at is "line:column rule", and says is part of the message or the help.
type mistake struct{ text, at, says string }

func (m mistake) check(t *testing.T, file string, dialect Dialect) ([]*tree.Node, diag.Diagnostic) {
	t.Helper()
	documents, found := Documents(file, []byte(m.text), dialect)
	if len(found) != 1 {
		t.Errorf("%q: got findings %v, want one", shorten(m.text), found)
		return documents, diag.Diagnostic{}
	}
	d := found[0]
	if fmt.Sprintf("%d:%d %s", d.Line, d.Column, d.Rule) != m.at || d.File != file || d.Help == "" ||
		!strings.Contains(d.Message+"; "+d.Help, m.says) {
		t.Errorf("%q: got %v; %s\nwant %s, with %q", shortenTo(fmt.Sprintf("%q", m.text), 100), d, d.Help, m.at, m.says)
	}
	return documents, d
}

var brokenYAML = []mistake{
	{"a:\n\tb: 1\n", "2:1 syntax", "indented with a tab"},
	{"x: 1\na:\n  b: 1\n\n  \tc: 2\n", "5:3 syntax", "indented with a tab"},
	{"a: 1\n\t\n", "2:1 syntax", "indented with a tab"},
	{"a: |\n\tx\n", "2:1 syntax", "indented with a tab"},
	{"a:\n  - \tb\n", "2:5 syntax", "a tab here"},
	{"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n", "2:1 syntax", "merge conflict"},
	{"a: 1\nb: 2\n>>>>>>> topic\n", "3:1 syntax", "merge conflict"},
	{"a: 1\n# caf\xe9\n", "2:6 file-encoding", "0xE9"},
	{"a: 1\n" + toUTF16("b: 2\n", binary.LittleEndian), "2:2 file-encoding", "mix of encodings"},
	{toUTF16("\uFEFFa: 1\nb: ", binary.LittleEndian) + "\x00\xd8x\x00", "2:4 file-encoding", "not valid"},
	{"a: \x1b[0m\n", "1:4 file-encoding", "U+001B"},

	{"a: “x: y”\nb: 1\n", "1:4 ambiguous-text", "smart quote"},
	{"a: \"x”\nb: \"y\"\n", "1:6 ambiguous-text", "smart quote"},
	{"“a”: 1\n", "1:1 ambiguous-text", "smart quote"},
	{"a:\n\u00a0\u00a0b: 1\n", "2:1 ambiguous-text", "no-break space"},
	{"a:\u00a01\nb: 2\n", "1:3 ambiguous-text", "no-break space"},
	{"b: 2\na:\u00a01\nc: 3\n", "2:3 ambiguous-text", "no-break space"},
	{"a: 1\n\u00a0\nb: 2\n", "2:1 ambiguous-text", "no-break space"},
	{"a: \"x\"\u00a0\n", "1:7 ambiguous-text", "no-break space"},
	{"a:\n\u3000b: 1\n", "2:1 ambiguous-text", "U+3000"},
	{"max\u200bPods: 1\n", "1:4 ambiguous-text", "zero-width"},
	{"a: 1\n\uFEFFb: 2\n", "2:1 ambiguous-text", "byte order mark"},

	{"x: 1\na: {b: ${X}}\n", "2:8 syntax", "`${X}` is a placeholder"},
	{"a:\n  b: {{ .Values.x | quote }}\n", "2:6 syntax", "`{{ .Values.x | quote }}` is a placeholder"},
	{"a: {{ x }}-y\n", "1:4 syntax", "placeholder"},
	{"a: 1\n{{- if x }}\nb: 1\n{{- end }}\n", "2:1 syntax", "placeholder"},
	{"a:\n  {% if x %}\n  b: 1\n", "2:3 syntax", "placeholder"},
	{"a: ${X}\n  b: 1\n", "2:3 syntax", "already has a value"},

	{"a: \"x\nb: 1\nc: \"y\"\nd: \"z\"\n", "1:4 syntax", "quote is never closed"},
	{"z: 1\na: 'x\nb: 1\n", "2:4 syntax", "quote is never closed"},
	{"z: 1\na: [x, y\nb: 1\nc: 2\n", "2:4 syntax", "`[` is never closed"},
	{"a: {x: 1\nb: {c: 2}\n", "1:4 syntax", "`{` is never closed"},
	{"a: [\n  \"x\"\n  \"y\"]\n", "3:3 syntax", "a comma"},
	{"x: 1\na:\n  b:\n    z: 1\n\n\n   c: 2\n", "7:4 syntax", "does not line up"},
	{"a:\n  - x\n  y: 1\n", "3:3 syntax", "does not line up"},
	{"a: b: c\n", "1:5 syntax", "cannot hold `: `"},
	{"a:1\nb: 2\n", "1:1 syntax", "space after the colon"},
	{"b: 2\na:1\n\nc: 3\n", "2:1 syntax", "space after the colon"},
	{"x: 1\na\n  b: 1\n", "2:1 syntax", "add a colon"},
	{"a:\n  - x\n  -y\nb: 1\n", "3:3 syntax", "space after the dash"},
	{"a: 1\n// c\nb: 2\n", "2:1 syntax", "comment with `#`"},
	{"a: \"C:\\k\"\n", "1:7 syntax", "double the backslash"},
	{"a: *.example.com\n", "1:5 syntax", "in quotes"},
	{"a: 1\nb: *x\n", "2:4 syntax", "names no anchor"},
	{"a: &a [*a]\n", "1:8 syntax", "inside the value"},
	{"a: &a 1\n---\nb: *a\n", "3:4 syntax", "another document"},
	{"a: ]\n", "1:4 syntax", "cannot start with `]`"},
	{"a: @x\n", "1:4 syntax", "cannot start with `@`"},
	{"a: >=1.2\n", "1:5 syntax", "block of text"},
	{"a: 'it's'\n", "1:8 syntax", "more text follows"},
	{"a: - x\n", "1:4 syntax", "list item"},
	{"<<: 1\n", "1:1 syntax", "merges only a map"},
	{"[a]: 1\n", "1:1 syntax", "key must be text"},
}

func TestMistakes(t *testing.T) {
	for _, dialect := range []Dialect{Spec, Kubernetes, Kind} {
		for _, m := range brokenYAML {
			if documents, d := m.check(t, "a.yaml", dialect); documents != nil || d.Severity != diag.Error {
				t.Errorf("%q: got documents %v with %v", m.text, documents, d)
			}
		}
	}
	_, _ = mistake{"a: !include b.yaml\n", "1:13 syntax", "`!include` is read as a YAML tag"}.check(t, "a.yaml", Spec)
	for _, m := range []mistake{
		{"{\"a\": 1\n \"b\": 2}\n", "2:2 syntax", "comma"},
		{"{\n // c\n \"a\": 1}\n", "2:2 syntax", "no comments"},
		{"{\"a\": 1 // c\n}\n", "1:9 syntax", "no comments"},
		{"{\"a\": [1]\n", "1:9 syntax", "ends before"},
	} {
		_, _ = m.check(t, "a.json", Spec)
	}
}

func TestDoubtfulValues(t *testing.T) {
	for _, m := range []mistake{
		{"a: “x”\n", "1:4 ambiguous-text", "smart quote"},
		{"a: ‘x’\n", "1:4 ambiguous-text", "smart quote"},
		{"a: 1\u200b\n", "1:5 ambiguous-text", "U+200B"},
		{"a: 10\u00a0Gi\n", "1:6 ambiguous-text", "no-break space"},
		{"a: x\u00a0# why not\n", "1:5 ambiguous-text", "no-break space"},
		{"a:\n  -\u00a0x\n  - y\n", "2:4 ambiguous-text", "no-break space"},
		{"a: x\n  - y\n", "2:3 ambiguous-text", "indented too far"},
		{"a: \"C:\\temp\"\n", "1:4 ambiguous-text", "backslash"},
	} {
		documents, d := m.check(t, "a.yaml", Spec)
		if d.Severity != diag.Error || !documents[0].Get("a").Is(tree.Unknown) {
			t.Errorf("%q in a spec: got %v with %v", m.text, documents, d)
		}
		documents, d = m.check(t, "a.yaml", Kubernetes)
		if d.Severity != diag.Warning || !documents[0].Get("a").Is(tree.String) {
			t.Errorf("%q in a kubeadm file: got %v with %v", m.text, documents, d)
		}
	}
}

func TestProseIsNoMistake(t *testing.T) {
	for _, value := range []string{
		"it’s the nodes’", "“slow” is what they said", "they said “slow”",
		"il dit\u00a0non et part", "日本\u3000語", "می\u200cخواهم",
		"👩\u200d💻", `"“x”"`, "'\u00a0'", "|\n  “x”\n  \u00a0\n  <<<<<<< HEAD",
		"1 # “x”\u00a0y", "this - that\n  and more",
		`"C:\\temp"`, `'C:\temp'`, `C:\temp`, "${X}", "\"{{ x }}\"", "x\t# a tab",
	} {
		mustLoad(t, "a.yaml", "a: "+value+"\n", Spec)
	}
}

func TestDuplicateKeys(t *testing.T) {
	var large strings.Builder
	for i := range 40 {
		fmt.Fprintf(&large, "k%d: 0\n", i)
	}
	for _, c := range []struct {
		mistake
		dialect  Dialect
		severity diag.Severity
	}{
		{mistake{"a: 1\nb: 1\n\"a\": 2\n", "3:1 duplicate-key", "first on line 1"}, Spec, diag.Error},
		{mistake{"a: 1\n" + large.String() + "a: 2\n", "42:1 duplicate-key", "first on line 1"}, Spec, diag.Error},
		{mistake{large.String() + "a: 1\na: 2\n", "42:1 duplicate-key", "first on line 41"}, Spec, diag.Error},
		{mistake{"b: &b {x: 1, x: 1}\nc: *b\na: 2\n", "1:14 duplicate-key", "`x`"}, Spec, diag.Error},
		{mistake{"<<: {a: 2}\n<<: {a: 1}\n", "2:1 duplicate-key", "`<<: [*a, *b]`"}, Spec, diag.Error},
		{mistake{"a: 2\na: 2\n", "2:1 duplicate-key", "kind refuses"}, Kind, diag.Error},
		{mistake{"a: 1\na: 2\n", "2:1 duplicate-key", "first value is lost"}, Kubernetes, diag.Error},
		{mistake{"a: 2\na: 2\n", "2:1 duplicate-key", "set twice"}, Kubernetes, diag.Warning},
		{mistake{"a: 1\n<<: {a: 2}\n", "1:1 duplicate-key", "move `<<`"}, Kubernetes, diag.Error},
	} {
		documents, d := c.check(t, "a.yaml", c.dialect)
		if d.Severity != c.severity || len(documents) != 1 || documents[0].Get("a").Str() != "2" {
			t.Errorf("%q: got %v with %v", c.text, documents, d)
		}
	}
}

// The verdicts are those of kubeadm 1.29.4 and 1.34.3, the kubelet 1.34.3 and kind, run on such files.
func TestVerdictOfTheRealTools(t *testing.T) {
	const (
		kubeadm = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\n"
		kubelet = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
		kind    = "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"
	)
	little := func(text string) string { return toUTF16(text, binary.LittleEndian) }
	for text, want := range map[string]string{
		"\uFEFF---\n" + kubeadm + "--- # c\n" + kubelet + "---\n":   "",
		strings.ReplaceAll(kubeadm+"---\n"+kubelet, "\n", "\r\n"):   "",
		"---\n" + kubeadm + "---\n---\n" + kubelet:                  "",
		"# c\n---\n" + kubelet:                                      "",
		"# c\n---\n" + kubeadm:                                      "2 error syntax",
		"\n---\n" + kubeadm:                                         "2 error syntax",
		"---\n# c\n---\n" + kubeadm:                                 "3 error syntax",
		kubeadm + "---\n\n":                                         "3 error syntax",
		"--- !!map\n" + kubeadm:                                     "1 error syntax",
		little("\uFEFF" + kubelet):                                  "",
		little("\uFEFF" + kind):                                     "",
		little(kubelet):                                             "1 error file-encoding",
		little(kind):                                                "1 error file-encoding",
		little("\uFEFF" + kubeadm):                                  "1 error file-encoding",
		toUTF16("\uFEFF"+kubeadm, binary.BigEndian):                 "1 warning file-encoding",
		toUTF16("\uFEFF"+kubeadm+"---\n"+kubelet, binary.BigEndian): "1 error file-encoding",
	} {
		documents, found := Documents("a.yaml", []byte(text), Kubernetes)
		got := ""
		for _, d := range found {
			got += fmt.Sprintf("%d %s %s", d.Line, d.Severity, d.Rule)
		}
		if got != want || len(documents) == 0 {
			t.Errorf("%q: got %q and %d documents, want %q", text, got, len(documents), want)
		}
	}
}
