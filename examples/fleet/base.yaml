# What every cluster shares. `nodecfg build --recursive` in this folder builds them all.
apiVersion: nodecfg/v1
kubernetes: 1.34.3
targets: [kubeadm]
policies: [policy.cue]
network: {pods: 10.244.0.0/16}

kubelet:
  maxPods: 120
  systemReserved: {cpu: 100m, memory: 256Mi}
  seccompDefault: true

pools:
  general:
    labels: {example.com/owner: platform}
  batch:
    labels: {example.com/owner: data}
    taints: ["dedicated=batch:NoSchedule"]
