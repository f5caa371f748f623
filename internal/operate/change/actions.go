package change

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

// table is schema/changes.cue.
var table = sync.OnceValue(func() *tree.Node { return cuefile.Data("changes.cue", nil) })

// entryFor returns the first entry of a list in the table that fits a setting.
func entryFor(list, setting string, applies func(entry *tree.Node) bool) *tree.Node {
	entries := table().Get(list).List()
	return entries[slices.IndexFunc(entries, func(entry *tree.Node) bool {
		return strings.HasPrefix(setting, entry.Get("prefix").Text) && (applies == nil || applies(entry))
	})]
}

func rank(kind string) int {
	return slices.IndexFunc(table().Get("actions").List(), func(action *tree.Node) bool {
		return action.Get("kind").Text == kind
	})
}

// blanks holds the values for an action's {NAME}s.
type blanks map[string]string

var blank = regexp.MustCompile(`\{[a-zA-Z]+\}`)

// planner collects one cluster's groups and actions.
type planner struct {
	cluster *Cluster
	groups  map[string]*Group
	actions map[string]*Action
	// nodeNames maps the folder of each named machine to its name.
	nodeNames map[string]string
}

// act adds a step. Machines whose commands are the same share one.
func (p *planner) act(kind string, os kube.OS, values blanks, machines ...string) {
	definition := table().Get("actions").Items[rank(kind)]
	action := &Action{
		Kind: kind, Summary: definition.Get("summary").Text, Shell: "sh", Machines: []string{}, Commands: []string{},
	}
	if os == kube.Windows {
		action.Shell = "powershell"
	}
	for _, command := range definition.Get(string(os)).Strings() {
		complete := true
		command = blank.ReplaceAllStringFunc(command, func(name string) string {
			if name == "{node}" || name == "{folder}" {
				return name // filled in once the machines are known
			}
			value := values[strings.Trim(name, "{}")]
			complete = complete && value != ""
			return value
		})
		if complete {
			action.Commands = append(action.Commands, command)
		}
	}
	key := kind + action.Shell + strings.Join(action.Commands, "\n")
	if p.actions[key] == nil {
		p.actions[key], p.cluster.Actions = action, append(p.cluster.Actions, action)
	}
	p.actions[key].Machines = append(p.actions[key].Machines, machines...)
}

// finish orders the actions, and names the machine in the commands of one that has a single machine.
func (p *planner) finish() *Cluster {
	if len(p.cluster.Actions) == 0 && len(p.cluster.Groups) > 0 {
		p.act("none", kube.Linux, nil)
	}
	slices.SortStableFunc(p.cluster.Actions, func(a, b *Action) int { return rank(a.Kind) - rank(b.Kind) })
	for _, action := range p.cluster.Actions {
		seen := map[string]bool{}
		action.Machines = slices.DeleteFunc(action.Machines, func(machine string) bool {
			defer func() { seen[machine] = true }()
			return seen[machine]
		})
		node, folder := `"${NODE:?}"`, `"${FOLDER:?}"`
		if action.Shell == "powershell" {
			node, folder = "$NODE", "$FOLDER"
		}
		if len(action.Machines) == 1 {
			if name, named := p.nodeNames[action.Machines[0]]; named {
				node = name
			}
			folder = action.Machines[0]
		}
		for i, command := range action.Commands {
			action.Commands[i] = strings.NewReplacer("{node}", node, "{folder}", folder).Replace(command)
		}
	}
	return p.cluster
}
