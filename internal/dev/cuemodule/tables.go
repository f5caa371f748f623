package cuemodule

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// flagSections maps each program to the path of its flags.
var flagSections = map[string]string{
	"kubelet":                 anyNode + ".kubeletExtraArgs",
	"kube-apiserver":          "controlPlane.apiServer.extraArgs",
	"kube-controller-manager": "controlPlane.controllerManager.extraArgs",
	"kube-scheduler":          "controlPlane.scheduler.extraArgs",
}

// noEnd is the last minor of what has not been removed.
const noEnd = 999

func last(span kube.Span) int {
	if span.Until == 0 {
		return noEnd
	}
	return span.Until
}

func tablesFile() string {
	var t text
	t.linef("// The first and the last minor of each feature gate, and from when it is locked to what.")
	t.gates("_gates", upstream.Gates())
	t.gates("_kubeadmGates", upstream.KubeadmGates())

	t.linef("// The first and the last minor of each flag, its type, and the one OS that has it.")
	t.linef("_flags: {")
	for _, program := range slices.Sorted(maps.Keys(flagSections)) {
		t.linef("%q: {", program)
		for _, name := range slices.Sorted(maps.Keys(upstream.Flags(program))) {
			flag := upstream.Flags(program)[name]
			t.linef("%q: {since: %d, until: %d, type: %q, os: %q}",
				name, flag.Span.Since, last(flag.Span), flag.Type, flag.OS)
		}
		t.linef("}")
	}
	t.linef("}\n")

	var ids []string
	for _, rule := range rules.All() {
		if !rule.Mandatory {
			ids = append(ids, rule.ID)
		}
	}
	t.linef("// The rules that a spec may ignore.")
	t.linef("_ignorable: {\n%s: true\n}", strings.Join(quoted(ids), ": true\n"))
	return t.String()
}

func (t *text) gates(table string, gates map[string]upstream.Gate) {
	t.linef("%s: {", table)
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		gate := gates[name]
		t.WriteString(label(name) + ": ")
		state := gate.At(min(last(gate.Span), kube.NewestMinor))
		if since := gate.LockedSince(); since != 0 && state.Locked && len(state.FlippedIn) == 0 {
			t.linef("{since: %d, until: %d, locked: %d, to: %t}",
				gate.Span.Since, last(gate.Span), since, state.Default)
		} else {
			t.linef("{since: %d, until: %d}", gate.Span.Since, last(gate.Span))
		}
	}
	t.linef("}\n")
}
