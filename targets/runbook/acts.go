package runbook

import (
	"fmt"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/act"
)

// Block returns an act as a code block.
func (p page) Block(a act.Act) string { return p.Fence + a.Shell + "\n" + a.Script() + "\n" + p.Fence }

// Act returns the code block of a named act, for a Linux machine or the operator.
func (p page) Act(name string) string {
	return p.Block(act.For(name, kube.Linux, act.Words{"pki": encode.Shell(p.State.Certificates)}))
}

// OnWindows returns the code block of a named act for a Windows machine.
func (p page) OnWindows(name string) string { return p.Block(act.For(name, kube.Windows, nil)) }

// WindowsScripts reports whether some machine has Apply.ps1.
func (p page) WindowsScripts() bool { return p.HasWindows && p.PowerShell }

// InstallScript syncs a folder straight to its place, for restore.sh, which runs in place of apply.sh.
func (p page) InstallScript() string {
	return act.For("sync", kube.Linux, act.Words{"staging": p.Linux.Folder}).Script()
}

// InstallOnWindows is the same for a Windows machine that has no Apply.ps1.
func (p page) InstallOnWindows() string {
	return p.Block(act.For("sync", kube.Windows, act.Words{"staging": strings.ReplaceAll(p.Windows.Folder, "/", `\`)}))
}

// labelling is the act that sets the labels which some machines' kubelets may not.
type labelling struct {
	// Machines names them, in Markdown.
	Machines string
	Act      act.Act
}

// roleLabels returns one labelling for each pool, and one for each other set of labels that its named nodes have.
func roleLabels(c *cluster.Cluster) (all []labelling) {
	add := func(machines, words string) {
		if words != "" {
			all = append(all, labelling{machines, act.For("label", kube.Linux, act.Words{"labels": words})})
		}
	}
	for _, pool := range c.Pools {
		common := labelWords(pool.Unnamed.OperatorLabels())
		var sets, exceptions []string
		nodes := map[string][]string{}
		for _, node := range pool.Nodes {
			if own := labelWords(node.OperatorLabels()); own != common {
				if nodes[own] == nil {
					sets = append(sets, own)
				}
				name := encode.MarkdownCode(node.Name.Text)
				nodes[own], exceptions = append(nodes[own], name), append(exceptions, name)
			}
		}
		machines := fmt.Sprint("each machine of the pool ", encode.MarkdownCode(pool.Name))
		if len(exceptions) > 0 {
			machines += ", except " + strings.Join(exceptions, ", ")
		}
		add(machines, common)
		for _, own := range sets {
			add(strings.Join(nodes[own], ", "), own)
		}
	}
	return all
}

func labelWords(labels *tree.Node) string {
	var words []string
	for key, value := range labels.Sorted().All() {
		words = append(words, act.Label(key, value))
	}
	return encode.ShellWords(words)
}
