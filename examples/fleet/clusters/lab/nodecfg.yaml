# yaml-language-server: $schema=../../../../schema/nodecfg.schema.json
apiVersion: nodecfg/v1
name: lab
extends: [../../base.yaml]
targets: [kind]
pools: {batch: null}
