// The rules, one file per topic. docs/development/extending.md shows how to add one.
package rules

// got holds the inputs of the rule being evaluated: one field for each entry of its needs and wants.
got: _

rules: [=~"^[a-z0-9]+(-[a-z0-9]+)*$"]: #Rule

#Severity: "error" | "warning" | "note"

// Everything but hits must be a literal: it is read without evaluation.
#Rule: {
	// The view that the rule reads; see ../view_*.cue. A builtin is reported by Go code and only described here.
	scope!:    "builtin" | "document" | "kind" | "cluster" | "component" | "proxy" | "node" | "kubelet" | "host" | "containerd" | "side" | "workload" | "release" | "values"
	severity!: #Severity
	// What a kubelet does about an error of this rule, if it does not simply refuse to start: it runs, without the
	// setting or without working pods, or it exits only once it creates cgroups. The agreement test reads this.
	outcome?: "runs" | "exits-in-cgroup-setup"
	// One sentence for the rule reference.
	summary!: string
	// The upstream source or report that the rule rests on.
	upstream?: =~"^https://"
	os?:       "linux" | "windows"
	// The first and the last minor that the rule holds for.
	since?: int
	until?: int
	// A spec cannot ignore it.
	mandatory?: true
	// Paths into the view, each with optional readers: "kubelet.syncFrequency | duration".
	// The rule runs only when every need is known. A want may be absent.
	needs?: [string]: string
	wants?: [string]: string
	// Like settings that one rule checks alike. got.each holds those that are known, and the rule runs if one is.
	each?: [string]: string
	hits?: [...#Hit]
}

#Hit: {
	// A path into got. Where nobody wrote that value, the finding moves to an input that somebody did write.
	at!: string | [...string | int]
	// Points at the key, not the value.
	key?:      bool
	message!:  string
	help!:     string
	severity?: #Severity
	// Other inputs that take part in the mistake. One that nobody wrote is left out.
	related?: [...{at!: string | [...string | int], message!: string}]
	// The value or key that belongs at the span, in YAML. It becomes the finding's fix.
	fix?: string
	// The word that `fix` replaces, where the span may hold more than that.
	misspelt?: string
	// In place of `fix`: the gate or flag at the span is to go, or in a spec the kubelet's flag is to become a field.
	remove?: string
	toField?: {flag!: string, field!: string, value!: _}
	// The fix is the one right answer and picks no value, so `check --fix` applies it. `neutral` says that too, and
	// that every machine runs the same afterwards. A key that `suggest` is sure of needs neither.
	safe?:    bool
	neutral?: bool
	// In the release scope: the chart values to change, all together. Each is found by its key, by the text that it
	// has now, or by both. `fact` is the fact of the cluster that has the new value.
	// The change becomes the help only if the chart renders without the fault after it.
	mend?: [...{key?: string, was?: string, value!: _, fact?: string}]
	// Replaces help and fix by "did you mean", if one candidate is near.
	suggest?: {word!: string, among!: [...string]}
}
