# yaml-language-server: $schema=../../../../schema/nodecfg.schema.json
apiVersion: nodecfg/v1
name: east
extends: [../../base.yaml]
endpoint: east.example.com:6443
labels: {topology.kubernetes.io/region: east}
controlPlane:
  nodes:
    east1: {address: 192.0.2.11}
