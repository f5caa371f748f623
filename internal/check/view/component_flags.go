package view

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// flagTakers are the programs that kubeadm passes extra flags to, and that have a table of them.
var flagTakers = []string{"kubelet", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// commandLine sorts a program's added flags as its flag parser would.
type commandLine struct {
	component string
	minor     int
	os        kube.OS
	fromSpec  bool
	written   *tree.Node
	// accepted maps each flag that the program has to its values. One that does not parse is unknown.
	accepted *tree.Node

	misshapen, lacking, malformed, expiring *tree.Node
}

func readCommandLine(b binary, minor int, os kube.OS) *commandLine {
	line := &commandLine{
		component: b.name, minor: minor, os: os, fromSpec: b.fromSpec, written: b.flags, accepted: tree.NewMap(nil),
	}
	for name, values := range b.flags.All() {
		flag, listed := upstream.Flags(b.name)[name]
		switch {
		case name == "": // flag-without-name reports it
		case name[0] == '-' || strings.ContainsAny(name, "= \t\n"):
			line.misshapen = line.misshapen.With(name, line.misshapenFacts(name, values))
		case upstream.Flags(b.name) == nil || name == load.Hole:
			line.accepted = line.accepted.With(name, values)
		case !listed:
			line.lacking = line.lacking.With(name, line.strangerFacts(name, values))
		case !line.has(flag):
			line.lacking = line.lacking.With(name, lifetime(flag.Span, values.Origin).With("os", text(string(flag.OS))))
		default:
			line.accept(flag, values)
		}
	}
	return line
}

func (l *commandLine) has(flag upstream.Flag) bool {
	return flag.TypeAt(l.minor) != "" && (flag.OS == "" || l.os == "" || flag.OS == l.os)
}

func (l *commandLine) accept(flag upstream.Flag, values *tree.Node) {
	syntax := syntaxOf(l.component, flag, l.minor)
	parsed := tree.NewList(values.Origin)
	for _, value := range values.Items {
		if !value.IsScalar() || expandedLater(l.component, value.Text) {
			value = &tree.Node{Kind: tree.Unknown, Origin: value.Origin}
		} else if part, bad := syntax.fault(value.Text); bad {
			l.malformed = l.malformed.With(flag.Name, tree.NewMap(value.Origin,
				tree.F("text", tree.NewString(value.Text, value.Origin)),
				tree.F("part", text(part)), tree.F("syntax", text(syntax.name))))
			value = &tree.Node{Kind: tree.Unknown, Origin: value.Origin}
		}
		parsed.Items = append(parsed.Items, value)
	}
	l.accepted = l.accepted.With(flag.Name, parsed)
	if flag.Span.Until != 0 && values.Origin.Written() != nil {
		l.expiring = l.expiring.With(flag.Name, lifetime(flag.Span, values.Origin))
	}
}

// expandedLater reports whether the program will see another text: the kubelet fills in a pod's $(VARIABLE),
// and systemd strips quotes from the kubelet's own flags.
func expandedLater(component, value string) bool {
	if component == "kubelet" {
		return strings.ContainsAny(value, `"'`)
	}
	return strings.Contains(value, "$(")
}

func (l *commandLine) misshapenFacts(name string, values *tree.Node) *tree.Node {
	bare := strings.TrimLeft(name, "- \t\n")
	if end := strings.IndexAny(bare, "= \t\n"); end >= 0 {
		bare = bare[:end]
	}
	// kubeadm writes --NAME=VALUE, so the name `feature-gates=A` with the value `true` happens to work.
	flag, listed := upstream.Flags(l.component)[bare]
	works := listed && strings.HasPrefix(name, bare+"=") && strings.Count(name, "=") == 1 &&
		values.Get("0").Str() != "" && strings.Contains(strings.ToLower(flag.Type), "map")
	return tree.NewMap(values.Origin, tree.F("bare", text(bare)), tree.F("works", tree.NewBool(works, nil)))
}

// strangerFacts gives hints about a flag name that no version of the program has.
func (l *commandLine) strangerFacts(name string, values *tree.Node) *tree.Node {
	owners := tree.NewList(nil)
	for _, other := range flagTakers {
		if upstream.Flags(other)[name].TypeAt(l.minor) != "" {
			owners.Items = append(owners.Items, text(other))
		}
	}
	facts := tree.NewMap(values.Origin,
		tree.F("stranger", tree.NewBool(true, nil)),
		tree.F("owners", owners.OrNil()),
		tree.F("isGate", tree.NewBool(upstream.Gates()[name].At(l.minor).Exists, nil)))
	facts = withNearest(facts, name, namesOf(upstream.Flags(l.component), l.has), l.written)
	if l.component != "kubelet" {
		return facts
	}
	for _, field := range shape.Lookup("#KubeletConfiguration").Fields {
		if field.Span.Has(l.minor) && strings.EqualFold(field.Name, strings.ReplaceAll(name, "-", "")) {
			if value := replay.FieldValue(field.Name, values.Items); l.fromSpec && value.IsScalar() {
				facts = facts.With("value", value.At(nil))
			}
			return facts.With("field", text(field.Name))
		}
	}
	return facts
}

func (l *commandLine) facts() *tree.Node {
	return tree.NewMap(nil, tree.F("misshapen", l.misshapen), tree.F("lacking", l.lacking),
		tree.F("malformed", l.malformed), tree.F("expiring", l.expiring))
}
