//go:build linux

package main

import (
	"fmt"
	"log"
	"path/filepath"
)

const clusterBase = `kubernetes: 1.34.3
policies: [policy.cue]
kubelet: {systemReserved: {cpu: 100m, memory: 256Mi}}
pools:
  general: {labels: {example.com/owner: platform}}
  batch: {labels: {example.com/owner: data}, taints: ["dedicated=batch:NoSchedule"]}
`

const clusterPolicy = `node: kubelet: {maxPods: <=250, readOnlyPort: 0}
if node.role == "worker" {node: labels: "example.com/owner"!: string}
`

// clusterSpec takes the cluster's number, the two halves of that for its addresses, and its maxPods.
const clusterSpec = `apiVersion: nodecfg/v1
name: site%[1]d
extends: [../../base.yaml]
endpoint: site%[1]d.example.com:6443
network: {pods: 10.%[4]d.0.0/16}
labels: {example.com/site: site%[1]d}
controlPlane:
  nodes: {site%[1]d-cp1: {address: 172.%[2]d.%[3]d.11}}
pools:
  general: {kubelet: {maxPods: %[5]d}}
`

// clusters compares one run over a fleet with a run for each of its specs. Both write into a new folder.
func (b bench) clusters() {
	dir := b.folder()
	write(filepath.Join(dir, "base.yaml"), clusterBase)
	write(filepath.Join(dir, "policy.cue"), clusterPolicy)
	specs := make([]string, b.clusterCount)
	for i := range specs {
		specs[i] = filepath.Join("clusters", fmt.Sprint("site", i), "nodecfg.yaml")
		write(filepath.Join(dir, specs[i]), fmt.Sprintf(clusterSpec, i, 16+i/256, i%256, 128+i%100, 100+10*(i%10)))
	}
	var together, apart string
	m := race(min(b.rounds, 3),
		func() cost {
			together = b.folder()
			return run(dir, b.nodecfg, "build", "--recursive", "-o", together)
		},
		func() (total cost) {
			apart = b.folder()
			for i, spec := range specs {
				total = total.plus(run(dir, b.nodecfg, "build", spec, "-o", filepath.Join(apart, fmt.Sprint(i))))
			}
			return total
		})
	if ours, theirs := glob(together, "*/*/*/join.yaml"), glob(apart, "*/*/*/*/join.yaml"); len(ours) != len(theirs) ||
		len(ours) == 0 {
		log.Fatalf("one run wrote %d join files, and the separate runs %d", len(ours), len(theirs))
	}
	row(fmt.Sprintf("`build --recursive` of %d clusters with one base and policy", len(specs)),
		fmt.Sprintf("%s, %d MB", m[0], m[0].megabytes), fmt.Sprintf("%s, one `build` for each", m[1]),
		fmt.Sprintf("%.2f of the time, %.2f of the processor time",
			m[0].over(m[1]), m[0].cpu.Seconds()/m[1].cpu.Seconds()),
		"0.25", m[0].over(m[1]) <= 0.25)
}
