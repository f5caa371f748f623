package manifest

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
)

// Input is what kubeadm or kind is given, read and type-checked. A hand-written file and a target's output both
// become an Input, so the same replay and the same rules serve both.
type Input struct {
	// Setup is kubeadm's input. It is unused if Kind is set.
	Setup replay.Setup
	// Kubeadm describes the documents that Setup was read from, if they are hand-written.
	Kubeadm *KubeadmFile
	// Beside describes the kubelet's own file, where a machine has that too.
	Beside *KubeadmFile
	// Kind is kind's input.
	Kind *KindFile
	// Faults are the keys and values that could not be read. Each has become unknown.
	Faults diag.List
}

// Outcome is what an Input comes to.
type Outcome struct {
	// Cluster is what the machines would run. It is nil if nothing could be replayed.
	Cluster *replay.Cluster
	// Kind is what kind would hand to kubeadm on each node.
	Kind *kindreplay.Cluster
	// Faults are the parts of kind's patches that could not be read.
	Faults diag.List
}

// Replay works out what the machines would run. A value of kind's file that has an error among reported is
// treated as unknown, so that it is not reported a second time as a kubeadm setting.
func (in Input) Replay(reported diag.List) Outcome {
	if in.Kind != nil {
		return in.Kind.replay(reported)
	}
	return Outcome{Cluster: replay.Run(in.Setup)}
}
