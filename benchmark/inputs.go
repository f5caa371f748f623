//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

const head = `apiVersion: nodecfg/v1
name: big
kubernetes: 1.34.3
endpoint: api.example.com:6443
network: {pods: 10.0.0.0/8, services: 192.168.0.0/16}
kubelet: {systemReserved: {cpu: 100m, memory: 256Mi}}
controlPlane:
  nodes: {cp1: {address: 192.0.2.11}, cp2: {address: 192.0.2.12}, cp3: {address: 192.0.2.13}}
`

// fleetSpec writes a spec with named nodes in 20 pools, each with its own address and label.
// With distinct set, no two have the same kubelet settings.
func (b bench) fleetSpec(nodes int, distinct bool) string {
	const pools = 20
	var spec strings.Builder
	spec.WriteString(head + "pools:\n")
	for pool := range pools {
		fmt.Fprintf(&spec, "  pool%d:\n    kubelet: {maxPods: %d}\n    taints: [\"pool=p%d:NoSchedule\"]\n    nodes:\n",
			pool, 60+pool, pool)
		for node := pool; node < nodes; node += pools {
			fmt.Fprintf(&spec,
				"      node%d:\n        address: 172.16.%d.%d\n        labels: {example.com/slot: s%d}\n",
				node, node/250, node%250+1, node)
			if distinct {
				fmt.Fprintf(&spec, "        kubelet: {maxPods: %d, "+
					"systemReserved: {memory: %dMi}, evictionHard: {memory.available: %dMi}}\n",
					30+node%200, 256+node, 100+node)
			}
		}
	}
	dir := b.folder()
	write(filepath.Join(dir, "nodecfg.yaml"), spec.String())
	return dir
}

const deployment = `{{- if .Values.NAME.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-NAME
  labels: {{- include "labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.NAME.replicas }}
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      containers:
        - name: main
          image: {{ .Values.NAME.image | quote }}
          resources: {{- toYaml .Values.NAME.resources | nindent 12 }}
          args:
ARGS{{- end }}
`

// largeChart writes a chart of 40 workloads and 1,000 values, and returns values that change 200 of them.
func largeChart(dir string) string {
	const workloads, options = 40, 20
	var defaults, values strings.Builder
	defaults.WriteString("nodeSelector: {kubernetes.io/os: linux}\n")
	for w := range workloads {
		name := fmt.Sprintf("part%d", w)
		var args strings.Builder
		fmt.Fprintf(&defaults, "%s:\n  enabled: true\n  replicas: 1\n  image: registry.example.com/app:1\n"+
			"  resources: {limits: {cpu: 1, memory: 1Gi}}\n", name)
		for o := range options {
			fmt.Fprintf(&defaults, "  option%d: a\n", o)
			fmt.Fprintf(&args, "            - --option%d={{ .Values.%s.option%d }}\n", o, name, o)
		}
		fmt.Fprintf(&values, "%s: {replicas: 2, option0: b, option5: b, option10: b, option15: b},", name)
		template := strings.NewReplacer("NAME", name, "ARGS", args.String()).Replace(deployment)
		write(filepath.Join(dir, "templates", name+".yaml"), template)
	}
	write(filepath.Join(dir, "templates", "_labels.tpl"), `{{- define "labels" }}chart: {{ .Chart.Name }}{{ end }}`)
	write(filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: large\nversion: 1.0.0\n")
	write(filepath.Join(dir, "values.yaml"), defaults.String())
	return "{" + strings.TrimSuffix(values.String(), ",") + "}"
}
