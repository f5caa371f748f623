//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// editor is a minimal LSP client: just enough to time a language server.
type editor struct {
	in  io.Writer
	out *bufio.Reader
}

func (e editor) send(message string) {
	message = `{"jsonrpc": "2.0", ` + message + "}"
	_, err := fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	must(err)
}

// await reads messages until one holds the text.
func (e editor) await(text string) {
	for {
		header, err := textproto.NewReader(e.out).ReadMIMEHeader()
		must(err)
		length, err := strconv.Atoi(header.Get("Content-Length"))
		must(err)
		body := make([]byte, length)
		_, err = io.ReadFull(e.out, body)
		must(err)
		if strings.Contains(string(body), text) {
			return
		}
	}
}

func quoted(text string) string {
	data, err := json.Marshal(text)
	must(err)
	return string(data)
}

func (b bench) lsp() {
	path, err := filepath.Abs(mixedSpec)
	must(err)
	spec, err := os.ReadFile(path)
	must(err)
	const setting = "maxPods: 120"
	if !strings.Contains(string(spec), setting) {
		log.Fatalf("%s has no %s to edit", path, setting)
	}
	server := exec.Command(b.nodecfg, "lsp")
	in, err := server.StdinPipe()
	must(err)
	out, err := server.StdoutPipe()
	must(err)
	must(server.Start())

	e, uri := editor{in, bufio.NewReader(out)}, quoted("file://"+path)
	e.send(`"id": 1, "method": "initialize", "params": {"capabilities": {}}`)
	e.await("capabilities")
	e.send(`"method": "initialized", "params": {}`)
	document := `{"uri": ` + uri + `, "languageId": "yaml", "version": 1, "text": ` + quoted(string(spec)) + `}`
	e.send(`"method": "textDocument/didOpen", "params": {"textDocument": ` + document + `}`)
	e.await("publishDiagnostics")

	output, version := b.folder(), 1
	run("", b.nodecfg, "build", mixedSpec, "-o", output)
	m := race(b.rounds*4+1,
		// Each edit gives every node a value that the server has not seen.
		func() cost {
			version++
			text := strings.Replace(string(spec), setting, fmt.Sprintf("maxPods: %d", 120+version), 1)
			start := time.Now()
			e.send(fmt.Sprintf(`"method": "textDocument/didChange", `+
				`"params": {"textDocument": {"uri": %s, "version": %d}, "contentChanges": [{"text": %s}]}`,
				uri, version, quoted(text)))
			e.await("publishDiagnostics")
			return cost{time: time.Since(start)}
		},
		func() cost { return b.validate(output, glob(output, "prod/nodes/cp1/init.yaml")) })
	e.send(`"id": 2, "method": "shutdown"`)
	e.await(`"id":2`)
	e.send(`"method": "exit"`)
	must(server.Wait())
	row("`lsp`, from an edit of examples/mixed to its diagnostics",
		m[0].String(), m[1].String()+", one `kubeadm config validate`",
		fmt.Sprintf("%.1f times as fast", m[1].over(m[0])), "1", m[0].time < m[1].time)
}
