package view

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// CheckInput runs the rules on a tool's files as they are written, before the replay.
func CheckInput(input manifest.Input) diag.List {
	switch {
	case input.Kind != nil:
		return kindFile{input.Kind}.checkFields()
	case input.Beside != nil:
		return append(checkHeaders(input.Kubeadm), checkHeaders(input.Beside)...)
	case input.Kubeadm != nil:
		return checkHeaders(input.Kubeadm)
	}
	return nil
}

// CheckPatches runs the rules on what kind made of its file's patches. Any other input has none.
func CheckPatches(input manifest.Input, outcome manifest.Outcome) diag.List {
	if input.Kind == nil {
		return nil
	}
	return kindFile{input.Kind}.checkReplay(outcome.Kind, outcome.Cluster)
}
