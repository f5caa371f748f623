# Three control planes behind a virtual IP, a general pool and a GPU pool, from a fresh Debian to running pods.
apiVersion: nodecfg/v1
name: metal
kubernetes: 1.34.3
targets: [kubeadm, cloud-init]
endpoint: 192.0.2.10:6443
network:
  pods: 10.244.0.0/16

host:
  distribution: debian-13
  sysctls: {fs.inotify.max_user_instances: 8192}
containerd:
  registries:
    docker.io: {mirrors: ["https://mirror.example.com"]}
kubelet:
  systemReserved: {cpu: 500m, memory: 1Gi}

controlPlane:
  virtualIP: {address: 192.0.2.10, interface: eth0}
  machine: {cpus: 4, memory: 16Gi}
  nodes:
    cp1: {address: 192.0.2.11}
    cp2: {address: 192.0.2.12}
    cp3: {address: 192.0.2.13}

pools:
  general: {}
  gpu:
    machine: {cpus: 64, memory: 256Gi, numaNodes: 2}
    labels: {example.com/accelerator: nvidia}
    taints: ["nvidia.com/gpu=present:NoSchedule"]
    # The driver and the NVIDIA Container Toolkit come with the image, or from the GPU operator.
    containerd:
      runtimes:
        nvidia: {type: io.containerd.runc.v2, options: {BinaryName: /usr/bin/nvidia-container-runtime}}
    kubelet:
      cpuManagerPolicy: static
      topologyManagerPolicy: single-numa-node
      systemReserved: {cpu: null}
      reservedSystemCPUs: "0"

ignore:
  - {rule: user-data-too-large, reason: "our own machines read it from a disk, with no limit"}
