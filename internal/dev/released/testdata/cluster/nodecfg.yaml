apiVersion: nodecfg/v1
name: demo
kubernetes: 1.34.3
endpoint: api.example.com:6443
kubelet: {maxPods: 50, protectKernelDefaults: true}
controlPlane:
  audit: {policy: audit.yaml}
  nodes:
    cp1: {address: 192.0.2.11}
pools:
  web:
    kubelet: {maxPods: 60}
    nodes:
      w1: {address: 192.0.2.21}
      w2: {address: 192.0.2.22}
  win: {os: windows}
charts:
  app:
    values: {replicas: 1}
