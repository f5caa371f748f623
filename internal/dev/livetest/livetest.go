// Package livetest serves a recording of a real cluster as a mock API server, for tests to change and read.
package livetest

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	//go:embed spec.txtar
	spec []byte
	//go:embed recorded.txtar
	recorded []byte
)

// SpecFiles returns the cluster's spec and the files beside it, by name.
func SpecFiles() map[string]string { return texts(spec) }

func texts(archive []byte) map[string]string {
	files := map[string]string{}
	for _, file := range txtar.Parse(archive).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// Cluster is a mock API server. A test changes its fields before it sends a request.
type Cluster struct {
	// Objects holds each answer by its path, without /api/v1/ and namespaces/kube-system/: nodes/cp1,
	// nodes/cp1/proxy/configz, pods/etcd-cp1. releases/NAME.REVISION is the JSON that Helm encodes into a Secret.
	Objects map[string]string
	// Handlers replace the answer at a path.
	Handlers map[string]http.HandlerFunc

	mutex    sync.Mutex
	requests []string
}

// Recorded returns the cluster of [SpecFiles], as a real one answered. It has the nodes cp1, numa1 and worker-7.
func Recorded() *Cluster {
	c := &Cluster{Objects: texts(recorded), Handlers: map[string]http.HandlerFunc{}}
	for name, text := range c.Objects {
		if strings.HasSuffix(name, "/cmdline") {
			c.Objects[name] = strings.ReplaceAll(strings.TrimSpace(text), "\n", "\x00")
		}
	}
	return c
}

// Change runs a script on the cluster, with one command on each line:
//
//	edit PATTERN OLD => NEW    replaces a text in each object whose path matches; one of them must have it
//	remove PATTERN             deletes objects
//	copy NODE NAME             adds a node that is like another, with its static pods
//	status PATH CODE           answers with an error
func (c *Cluster) Change(t testing.TB, script string) {
	t.Helper()
	for line := range strings.Lines(script) {
		command, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		target, rest, _ := strings.Cut(rest, " ")
		switch command {
		case "":
		case "edit":
			old, replacement, _ := strings.Cut(rest, " =>")
			c.edit(t, target, old, strings.TrimPrefix(replacement, " "))
		case "remove":
			maps.DeleteFunc(c.Objects, func(name, _ string) bool {
				matches, _ := path.Match(target, name)
				return matches
			})
		case "copy":
			c.copyNode(target, rest)
		case "status":
			code, _ := strconv.Atoi(rest)
			c.Handlers[target] = status(code, http.StatusText(code))
		default:
			t.Fatalf("no such command: %s", line)
		}
	}
}

func (c *Cluster) edit(t testing.TB, pattern, old, replacement string) {
	t.Helper()
	edited := false
	for name, text := range c.Objects {
		if matches, _ := path.Match(pattern, name); matches && strings.Contains(text, old) {
			c.Objects[name], edited = strings.ReplaceAll(text, old, replacement), true
		}
	}
	if !edited {
		t.Fatalf("no object at %s has %s", pattern, old)
	}
}

func (c *Cluster) copyNode(from, to string) {
	for name, text := range maps.Clone(c.Objects) {
		if strings.HasPrefix(name+"/", "nodes/"+from+"/") || strings.HasSuffix(name, "-"+from) {
			c.Objects[strings.Replace(name, from, to, 1)] = strings.ReplaceAll(text, from, to)
		}
	}
}

// status returns a handler that answers as the API server does for an error.
func status(code int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","message":%q,"code":%d,`+
			`"details":{"name":%q}}`, message, code, path.Base(r.URL.Path))
	}
}

// Requests lists the method and URL of each request so far.
func (c *Cluster) Requests() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.requests)
}

// Serve runs the server until the test ends, and returns the file of a kubeconfig whose context `mock` names it.
func (c *Cluster) Serve(t testing.TB) (kubeconfig string) {
	t.Helper()
	server := httptest.NewUnstartedServer(c)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: mock
clusters: [{name: mock, cluster: {server: %q, certificate-authority-data: %s}}]
users: [{name: reader, user: {token: %s}}, {name: stranger, user: {token: other}}]
contexts:
  - {name: mock, context: {cluster: mock, user: reader}}
  - {name: stranger, context: {cluster: mock, user: stranger}}
`, server.URL, base64.StdEncoding.EncodeToString(authority), token)
	if err := os.WriteFile(kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return kubeconfig
}

const token = "readers-token"

var prefixes = strings.NewReplacer("/api/v1/", "", "/apis/apps/v1/", "", "namespaces/kube-system/", "")

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mutex.Lock()
	c.requests = append(c.requests, r.Method+" "+r.URL.String())
	c.mutex.Unlock()
	name := prefixes.Replace(r.URL.Path)
	switch text, exists := c.Objects[name]; {
	case r.Header.Get("Authorization") != "Bearer "+token:
		status(http.StatusUnauthorized, "Unauthorized")(w, r)
	case c.Handlers[name] != nil:
		c.Handlers[name](w, r)
	case exists:
		fmt.Fprint(w, text)
	case slices.Contains([]string{"nodes", "pods", "secrets"}, path.Base(name)):
		page(w, r, c.Items(name))
	default:
		status(http.StatusNotFound, "not found")(w, r)
	}
}

// Items returns the objects of a collection, such as nodes.
func (c *Cluster) Items(collection string) (items []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Objects)) {
		switch folder, base := path.Split(name); {
		case folder == collection+"/":
			items = append(items, c.Objects[name])
		case folder == "releases/" && collection == "secrets":
			items = append(items, secret(base, c.Objects[name]))
		}
	}
	return items
}

// page gives two objects at a time, as a server may give fewer than it is asked for.
func page(w http.ResponseWriter, r *http.Request, items []string) {
	start, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	end, next := min(start+2, len(items)), ""
	if end < len(items) {
		next = strconv.Itoa(end)
	}
	fmt.Fprintf(w, `{"metadata":{"continue":%q},"items":[%s]}`, next, strings.Join(items[start:end], ","))
}

func secret(name, release string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprint(writer, release)
	writer.Close()
	name, revision, _ := strings.Cut(name, ".")
	record := base64.StdEncoding.AppendEncode(nil, packed.Bytes())
	return fmt.Sprintf(`{"metadata":{"labels":{"owner":"helm","name":%q,"version":%q}},"data":{"release":%q}}`,
		name, revision, base64.StdEncoding.EncodeToString(record))
}
