//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// bystanders are the lines of the files that fill a repository, by extension.
var bystanders = [][2]string{
	{".go", "func handle(w http.ResponseWriter, r *http.Request) { log.Printf(\"%s\", r.URL) }\n"},
	{".yaml", "---\napiVersion: apps/v1\nkind: Deployment\nspec: {replicas: {{ .Values.replicas }}}\n"},
	{".md", "The kubelet reads its configuration when the node starts.\n"},
	{".sh", "kubectl apply -f \"${manifest}\" || exit 1\n"},
	{".json", "{\"name\": \"package\", \"version\": \"1.0.0\"}\n"},
}

// search checks a repository of 20,000 files of 1 to 16 kB, ten of which hold documents.
func (b bench) search() {
	const files = 20_000
	const script = "cat >kubeadm.yaml <<EOF\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n" +
		"kubernetesVersion: v1.34.3\ncontrolPlaneEndpoint: $ENDPOINT\nEOF\n"
	dir := b.folder()
	for i := range files {
		extension, line := bystanders[i%len(bystanders)][0], bystanders[i%len(bystanders)][1]
		text := strings.Repeat(line, (1+i%16)*1000/len(line))
		if i%(files/10) == 0 {
			extension, text = ".sh", script
		}
		write(filepath.Join(dir, fmt.Sprint(i/1000), fmt.Sprint(i/20), fmt.Sprint(i, extension)), text)
	}
	m := race(b.rounds*2+1,
		func() cost { return run(dir, b.nodecfg, "check") },
		func() cost { return run(dir, "grep", "-r", "kubeadm.k8s.io", ".") })
	row("`check` of a folder with 20,000 files", m[0].String(), m[1].String()+", `grep -r`",
		fmt.Sprintf("%.1f times as long", m[0].over(m[1])), "3", m[0].over(m[1]) <= 3)
}
