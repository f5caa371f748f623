//go:build linux

package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// editor is a minimal LSP client: just enough to time a language server.
type editor struct {
	server *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	// uri is in quotes. spec is the text as it was opened, and version counts the edits.
	uri, spec string
	version   int
}

func (e *editor) send(message string) {
	message = `{"jsonrpc": "2.0", ` + message + "}"
	_, err := fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	must(err)
}

// await reads messages until one holds the text, and returns that one.
func (e *editor) await(text string) string {
	for {
		header, err := textproto.NewReader(e.out).ReadMIMEHeader()
		must(err)
		length, err := strconv.Atoi(header.Get("Content-Length"))
		must(err)
		body := make([]byte, length)
		_, err = io.ReadFull(e.out, body)
		must(err)
		if strings.Contains(string(body), text) {
			return string(body)
		}
	}
}

func quoted(text string) string {
	data, err := json.Marshal(text)
	must(err)
	return string(data)
}

// editedSetting is the line of the mixed spec that the workloads type in.
const editedSetting = "maxPods: 120"

// openMixed starts a server, and opens the mixed spec in it.
func (b bench) openMixed() *editor {
	path, err := filepath.Abs(mixedSpec)
	must(err)
	spec, err := os.ReadFile(path)
	must(err)
	if !strings.Contains(string(spec), editedSetting) {
		log.Fatalf("%s has no %s to edit", path, editedSetting)
	}
	e := &editor{server: exec.Command(b.nodecfg, "lsp"), uri: quoted("file://" + path), spec: string(spec), version: 1}
	e.in, err = e.server.StdinPipe()
	must(err)
	out, err := e.server.StdoutPipe()
	must(err)
	e.out = bufio.NewReader(out)
	must(e.server.Start())

	e.send(`"id": 1, "method": "initialize", "params": {"capabilities": {}}`)
	e.await("capabilities")
	e.send(`"method": "initialized", "params": {}`)
	document := `{"uri": ` + e.uri + `, "languageId": "yaml", "version": 1, "text": ` + quoted(e.spec) + `}`
	e.send(`"method": "textDocument/didOpen", "params": {"textDocument": ` + document + `}`)
	e.await("publishDiagnostics")
	return e
}

func (e *editor) close() {
	e.send(`"id": 2, "method": "shutdown"`)
	e.await(`"id":2`)
	e.send(`"method": "exit"`)
	must(e.server.Wait())
}

// edit gives every node a value that the server has not seen, and types a text after it. It returns the position of
// the ‸ in that text.
func (e *editor) edit(typed string) (position string) {
	e.version++
	text := strings.Replace(e.spec, editedSetting, fmt.Sprintf("maxPods: %d%s", 120+e.version, typed), 1)
	before, after, _ := strings.Cut(text, "‸")
	e.send(fmt.Sprintf(`"method": "textDocument/didChange", `+
		`"params": {"textDocument": {"uri": %s, "version": %d}, "contentChanges": [{"text": %s}]}`,
		e.uri, e.version, quoted(before+after)))
	return fmt.Sprintf(`{"line": %d, "character": %d}`,
		strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")-1)
}

func (b bench) lsp() {
	e, output := b.openMixed(), b.folder()
	run("", b.nodecfg, "build", mixedSpec, "-o", output)
	m := race(b.rounds*4+1,
		func() cost {
			start := time.Now()
			e.edit("")
			e.await("publishDiagnostics")
			return cost{time: time.Since(start)}
		},
		func() cost { return b.validate(output, glob(output, "prod/nodes/cp1/init.yaml")) })
	e.close()
	row("`lsp`, from an edit of examples/mixed to its diagnostics",
		m[0].String(), m[1].String()+", one `kubeadm config validate`",
		fmt.Sprintf("%.1f times as fast", m[1].over(m[0])), "1", m[0].time < m[1].time)
}

// answers times a request right after an edit, as an editor sends it, so the check of that edit runs beside it.
func (b bench) answers() {
	const limit = 50 * time.Millisecond
	for _, c := range []struct{ work, method, typed, want string }{
		{"completion of a half-typed kubelet field", "completion", "\n  ev‸", "evictionHard"},
		{"completion of a feature gate", "completion", "\n  featureGates: {‸", "NodeSwap"},
		{"hover, with the value on each pool", "hover", "‸", "numa1"},
		{"hover, in a text that does not parse", "hover", "‸\n  evictionHard: {", "numa1"},
	} {
		e := b.openMixed()
		var samples []cost
		for range b.rounds*4 + 1 {
			start := time.Now()
			position := e.edit(c.typed)
			e.send(fmt.Sprintf(`"id": 3, "method": "textDocument/%s", `+
				`"params": {"textDocument": {"uri": %s}, "position": %s}`, c.method, e.uri, position))
			answer := e.await(`"id":3`)
			samples = append(samples, cost{time: time.Since(start)})
			if !strings.Contains(answer, c.want) {
				log.Fatalf("%s: the answer lacks %s: %.2000s", c.work, c.want, answer)
			}
		}
		e.close()
		usual := median(samples)
		slowest := slices.MaxFunc(samples, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
		row("`lsp` on examples/mixed: "+c.work, usual.String(), "", "the slowest took "+slowest.String(),
			limit.String(), usual.time <= limit)
	}
}
