//go:build linux

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

var liveNodes = flag.Int("live-nodes", 5000, "the number of nodes for the workload verify")

// delay is what the mock API server waits before each answer.
const delay = 50 * time.Millisecond

// The recorded cluster's pod range has room for only 256 nodes.
const recordedPods, fleetPods = "10.244.0.0/16", "100.64.0.0/10"

// verify measures `verify` and `import --live` on a recording of a real cluster, with its unnamed worker many times
// over in 20 pools. No node is named, so each must be matched, and one in a hundred has drifted.
func (b bench) verify() {
	const pools = 20
	dir := b.folder()
	files, err := txtar.ParseFile("internal/dev/livetest/spec.txtar")
	must(err)
	must(txtar.Write(files, dir))
	spec, err := os.ReadFile(filepath.Join(dir, "nodecfg.yaml"))
	must(err)
	var more strings.Builder
	for pool := range pools {
		fmt.Fprintf(&more, "  pool%d:\n    labels: {example.com/pool: p%[1]d}\n    kubelet: {maxPods: %d, "+
			"registryPullQPS: 7, evictionHard: {memory.available: 200Mi, nodefs.inodesFree: null}}\n", pool, 60+pool)
	}
	edits := strings.NewReplacer("pools:\n", "pools:\n"+more.String(), "[kubeadm, helm]", "[kubeadm]",
		recordedPods, fleetPods)
	write(filepath.Join(dir, "nodecfg.yaml"), edits.Replace(string(spec)))

	server := httptest.NewUnstartedServer(newFleet(*liveNodes, pools))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	write(filepath.Join(dir, "kubeconfig"), fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "a",
		"clusters": [{"name": "a", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}],
		"contexts": [{"name": "a", "context": {"cluster": "a"}}]}`, server.URL))

	m := race(min(b.rounds, 3),
		func() cost {
			spent, output, _ := attempt(dir, b.nodecfg, "verify", "--kubeconfig", "kubeconfig", "--format", "json")
			var report struct{ Diagnostics []struct{ Affects []string } }
			if json.Unmarshal([]byte(output), &report) != nil || len(report.Diagnostics) != 1 ||
				len(report.Diagnostics[0].Affects) != (*liveNodes+99)/100 {
				log.Fatalf("verify should find one drift, on each hundredth node:\n%.2000s", output)
			}
			return spent
		},
		func() cost { return run(dir, b.nodecfg, "import", "--live", "--kubeconfig", "kubeconfig") })
	for i, command := range []string{"verify", "import --live"} {
		row(fmt.Sprintf("`%s` of %d nodes, behind a mock API server with %s of delay", command, *liveNodes, delay),
			fmt.Sprintf("%s, %d MB", m[i], m[i].megabytes), "",
			fmt.Sprintf("%.1f s of processor time", m[i].cpu.Seconds()),
			"30 s, and 400 MB", m[i].time < 30*time.Second && m[i].megabytes < 400)
	}
}

// fleet is the mock API server.
type fleet struct {
	// recorded is by path, without /api/v1/ and namespaces/kube-system/.
	recorded     map[string]string
	nodes, pools int
	// images is the 50 that a kubelet reports, which are most of a real Node.
	images string
}

func newFleet(nodes, pools int) *fleet {
	archive, err := txtar.ParseFile("internal/dev/livetest/recorded.txtar")
	must(err)
	f := &fleet{recorded: map[string]string{}, nodes: nodes, pools: pools}
	for _, file := range archive.Files {
		f.recorded[file.Name] = strings.ReplaceAll(strings.TrimSpace(string(file.Data)), recordedPods, fleetPods)
		if strings.HasSuffix(file.Name, "/cmdline") {
			f.recorded[file.Name] = strings.ReplaceAll(f.recorded[file.Name], "\n", "\x00")
		}
	}
	var images []string
	for i := range 50 {
		images = append(images, fmt.Sprintf(`{"names":["registry.example.com/team/app%d@sha256:%064[1]d",`+
			`"registry.example.com/team/app%[1]d:1.0"],"sizeBytes":123456789}`, i))
	}
	f.images = `"images":[` + strings.Join(images, ",") + `],`
	return f
}

var prefixes = strings.NewReplacer("/api/v1/", "", "/apis/apps/v1/", "", "namespaces/kube-system/", "")

func (f *fleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(delay)
	path := prefixes.Replace(r.URL.Path)
	var items []string
	var next string
	switch rest, isCopy := strings.CutPrefix(path, "nodes/copy"); {
	case isCopy:
		number, page, _ := strings.Cut(rest, "/")
		i, _ := strconv.Atoi(number)
		fmt.Fprint(w, f.copy(i, f.recorded["nodes/worker-7/"+page]))
		return
	case path == "nodes":
		start, _ := strconv.Atoi(r.FormValue("continue"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		if start == 0 {
			items = []string{f.recorded["nodes/cp1"], f.recorded["nodes/numa1"]}
		}
		for i := start; i < min(start+limit, f.nodes); i++ {
			items = append(items, f.copy(i, f.recorded["nodes/worker-7"]))
		}
		if start+limit < f.nodes {
			next = strconv.Itoa(start + limit)
		}
	case path == "pods":
		for name, pod := range f.recorded {
			if strings.HasPrefix(name, "pods/") {
				items = append(items, pod)
			}
		}
	default:
		fmt.Fprint(w, f.recorded[path])
		return
	}
	fmt.Fprintf(w, `{"metadata":{"continue":%q},"items":[%s]}`, next, strings.Join(items, ","))
}

// copy turns an answer about the recorded worker into one about another.
func (f *fleet) copy(i int, text string) string {
	limit := -1
	if i%100 == 0 {
		limit = 4096
	}
	for _, edit := range [][2]string{
		{"worker-7", fmt.Sprint("copy", i)},
		{"192.0.2.22", fmt.Sprintf("172.16.%d.%d", i/250, i%250+1)},
		{`"labels":{`, fmt.Sprintf(`"labels":{"example.com/pool":"p%d",`, i%f.pools)},
		{`"nodeInfo":`, f.images + `"nodeInfo":`},
		{`"maxPods":110`, fmt.Sprintf(`"providerID":"cloud://%d","maxPods":%d`, i, 60+i%f.pools)},
		{`"podPidsLimit":-1`, fmt.Sprintf(`"podPidsLimit":%d`, limit)},
	} {
		text = strings.ReplaceAll(text, edit[0], edit[1])
	}
	return text
}
