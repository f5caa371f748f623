version: "2"
linters:
  default: standard
  enable:
    [bodyclose, copyloopvar, depguard, errorlint, gocritic, lll, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll: {line-length: 120, tab-width: 4}
    # A folder imports only the folders below it on the architecture page. Tests may import anything.
    # Each rule takes one folder with all those below it, and denies them the folder just above.
    depguard:
      rules:
        below-cli:
          files:
            - "!$test"
            - "${config-path}/internal/{editor,operate,check,spec,replay,knowledge,output,data}/**"
            - "${config-path}/{compiler,targets,schema}/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/cli, desc: it is further up}]
        below-editor:
          files:
            - "!$test"
            - "${config-path}/internal/{operate,check,spec,replay,knowledge,output,data}/**"
            - "${config-path}/{compiler,targets,schema}/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/editor, desc: it is further up}]
        below-operate:
          files:
            - "!$test"
            - "${config-path}/internal/{check,spec,replay,knowledge,output,data}/**"
            - "${config-path}/{compiler,targets,schema}/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/operate, desc: it is further up}]
        below-compiler:
          files:
            - "!$test"
            - "${config-path}/internal/{check,spec,replay,knowledge,output,data}/**"
            - "${config-path}/{targets,schema}/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/compiler, desc: it is further up}]
        below-check:
          files:
            - "!$test"
            - "${config-path}/internal/{spec,replay,knowledge,output,data}/**"
            - "${config-path}/{targets,schema}/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/check, desc: it is further up}]
        below-targets:
          files:
            - "!$test"
            - "${config-path}/internal/{spec,replay,knowledge,output,data}/**"
            - "${config-path}/schema/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/targets, desc: it is further up}]
        below-spec:
          files:
            - "!$test"
            - "${config-path}/internal/{replay,knowledge,output,data}/**"
            - "${config-path}/schema/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/spec, desc: it is further up}]
        below-replay:
          files:
            - "!$test"
            - "${config-path}/internal/{knowledge,output,data}/**"
            - "${config-path}/schema/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/replay, desc: it is further up}]
        below-knowledge:
          files:
            - "!$test"
            - "${config-path}/internal/{output,data}/**"
            - "${config-path}/schema/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/knowledge, desc: it is further up}]
        below-output:
          files:
            - "!$test"
            - "${config-path}/internal/data/**"
            - "${config-path}/schema/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/output, desc: it is further up}]
        below-data:
          files:
            - "!$test"
            - "${config-path}/schema/**"
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/data, desc: it is further up}]
        output:
          files: ["!$test", "${config-path}/internal/output/**"]
          deny: [{pkg: github.com/nodecfg/nodecfg/schema, desc: output imports only data}]
        dev:
          files: ["!$test", "!${config-path}/internal/dev/**"]
          deny: [{pkg: github.com/nodecfg/nodecfg/internal/dev, desc: only tests may import it}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
run:
  timeout: 20m
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
