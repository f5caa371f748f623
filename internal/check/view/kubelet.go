package view

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay"
)

func checkKubelet(c *replay.Cluster, group *Group, shared *tree.Node) diag.List {
	settings := replay.FlagSettings(group.Flags, c.Version.Table())
	s := subject(c, "kubelet", shared, append(kubeletFacts(c, group, settings),
		tree.F("kubelet", group.Effective),
		tree.F("flags", group.Flags),
		tree.F("oneMachine", tree.NewBool(namesOneMachine(group.Affects), nil)),
		tree.F("role", text(group.First.Role)))...)
	s.OS, s.Anchor, s.Affects = group.OS, group.First.Anchor, group.Affects
	found := rules.Check(s)
	for i := range found {
		found[i].Message = nameFlags(found[i].Message, settings)
		if group.Unsure && found[i].Severity == diag.Error {
			found[i].Severity = diag.Warning
		}
	}
	found.Add(checkBinary(s, kubeletBinary(group))...)
	return found
}

func namesOneMachine(folders []string) bool {
	return len(folders) > 0 && strings.Contains(folders[0], "/nodes/") && !slices.ContainsFunc(folders, func(other string) bool { return other != folders[0] })
}

// nameFlags adds the user's own word to a message: rules speak of fields, also where a flag set the field.
func nameFlags(message string, settings []replay.FlagSetting) string {
	for _, setting := range settings {
		if field, flag := "`"+setting.Field+"`", "`--"+setting.Flag+"`"; !strings.Contains(message, flag) {
			message = strings.Replace(message, field, field+" ("+flag+")", 1)
		}
	}
	return message
}
