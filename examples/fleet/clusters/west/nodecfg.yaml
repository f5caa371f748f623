# yaml-language-server: $schema=../../../../schema/nodecfg.schema.json
apiVersion: nodecfg/v1
name: west
extends: [../../base.yaml]
kubernetes: 1.33.4 # upgraded last
endpoint: west.example.com:6443
labels: {topology.kubernetes.io/region: west}
controlPlane:
  nodes:
    west1: {address: 198.51.100.11}
pools:
  general:
    kubelet: {maxPods: 180} # larger machines
