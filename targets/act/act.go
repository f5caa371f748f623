// Package act holds the commands that create and change a cluster, from schema/acts.cue. `nodecfg diff`, the generated
// README and the playbook all take them from here, so that they cannot disagree.
package act

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

// The places where an act runs.
const (
	OnMachine  = "machine"
	ByOperator = "operator"
)

// Act is some commands that run in one place.
type Act struct {
	// RunOn is OnMachine, or ByOperator for anywhere with a kubeconfig.
	RunOn string
	// Shell is sh or powershell.
	Shell    string
	Commands []string
}

// Words gives the text for each {name} in an act, already quoted for its shell.
type Words map[string]string

var (
	table = sync.OnceValue(func() *tree.Node { return cuefile.Data("acts.cue", nil) })
	blank = regexp.MustCompile(`\{[a-z]+\}`)
)

// For returns the named act for a machine of an OS. A command is left out if one of its blanks has neither a word nor
// a default.
func For(name string, os kube.OS, words Words) Act {
	definition := table().Get("acts", name)
	a := Act{RunOn: definition.Get("runOn").Text, Shell: "sh", Commands: []string{}}
	if os == kube.Windows && definition.Get("powershell") != nil {
		a.Shell = "powershell"
	}
	for _, command := range definition.Get(a.Shell).Strings() {
		complete := true
		command = blank.ReplaceAllStringFunc(command, func(name string) string {
			name = strings.Trim(name, "{}")
			word := cmp.Or(words[name], table().Get("defaults", a.Shell, name).Str())
			complete = complete && word != ""
			return word
		})
		if complete {
			a.Commands = append(a.Commands, command)
		}
	}
	return a
}

// Script returns the commands, one to a line.
func (a Act) Script() string { return strings.Join(a.Commands, "\n") }
