# The everyday commands. CONTRIBUTING.md says what each one needs.

NODECFG_TOOLS ?= $(HOME)/.cache/nodecfg-tools
export PATH := $(PATH):$(NODECFG_TOOLS)/linters/bin

.PHONY: build test soak lint generate conformance benchmark ci

build:
	go build -o nodecfg ./cmd/nodecfg

test:
	go test ./...

soak:
	NODECFG_SOAK=1 go test ./...

lint:
	golangci-lint run --build-tags conformance ./...

generate:
	go generate ./...
	go test ./examples -update

conformance:
	conformance/run

benchmark:
	benchmark/run

ci:
	.ci/run
