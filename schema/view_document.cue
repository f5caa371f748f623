package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// One document of a hand-written kubeadm, kubelet or kube-proxy file.
#DocumentView: {
	#View

	// The header as written, and the keys that it lacks.
	apiVersion?: string
	kind?:       string
	missing?: [...string]
	// What the header should be, if that can be inferred from the header and the fields.
	meant?: {apiVersion: string, kind: string}
	// Set for a document of some other program.
	foreign?: bool
	// The minors that read the written apiVersion, if it is kubeadm's; and its kinds, if it is known.
	served?: {since?: int, until?: int}
	servedKinds?: [...string]
	// The body, for these kinds.
	cluster?: upstream.#V1beta4ClusterConfiguration | upstream.#V1beta2ClusterConfiguration
	upgrade?: upstream.#V1beta4UpgradeConfiguration
	reset?:   upstream.#V1beta4ResetConfiguration

	// The file's kinds, and the kubeadm commands that find their own document in it.
	kinds?: [...string]
	commands?: [..."init" | "join" | "upgrade" | "reset"]
	// About the earlier documents in the file: the line of one with the same kind, and the first kubeadm API version.
	earlierLine?:     int
	firstAPIVersion?: string

	// What would run into a fault of some kubeadm release; rules/kubeadm_faults.cue has the names. For a replayed
	// cluster, the view has no other facts.
	exposed?: {[string]: bool}

	// Set if the version is outside nodecfg's tables. The view then has no other facts.
	release?: string
}
