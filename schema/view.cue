package schema

// What a rule of any scope may read. A rule of scope `foo` reads #FooView.
// A value that is unknown is absent, and a rule that needs it does not run.
#View: {
	// The version of the nodes' binaries. `minor` stays within the tables; `newer` says that the real one is past them.
	kubernetes: {minor: int, patch: int, text: string, newer: bool}
	// Empty if unknown.
	os: string
}

// The fields that every view of a replayed cluster has.
#ReplayView: {
	#View
	tool: "kubeadm" | "kind" | "standalone"
	// Whether nodecfg emitted the files. A help text then speaks of the spec's keys.
	fromSpec: bool
	cluster?: #ClusterFacts
}

// Each flag with the list of its values.
#FlagValues: {[string]: [...string]}
