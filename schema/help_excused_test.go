package schema_test

import (
	"slices"
	"strings"
)

// excused lists, by rule, words of the helps that TestHelpsWork does not follow.
var excused = map[string][]string{
	// The line is only mentioned.
	"eviction-defaults-dropped":  {"the defaults are"},
	"kind-mount-invalid":         {"makes a mount read-only", "add `hostPath`"},
	"kind-setting-unsupported":   {"the nodes with `role"},
	"kind-twin-conflict":         {"an environment with"},
	"release-without-nodes":      {"nothing to do"},
	"windows-host-path-on-linux": {"with the node selector"},

	// The help names a key, and leaves its value to the reader.
	"discovery-not-one-method":     {"add `discovery"},
	"kind-node-without-role":       {"add `role`"},
	"static-pod-settings-conflict": {"add `image`"},
	"swap-stops-kubelet":           {"add `host`"},

	// The line is one of several steps, and the others are given in words.
	"anonymous-paths-break-probes":   {"with an entry in"},
	"audit-resource-never-matches":   {"under `group"},
	"containerd-config-version":      {"`version = 2`, with that version's table names"},
	"containerd-setting-lost":        {"move to `version"},
	"containerd-setting-misplaced":   {"each plugin its full name"},
	"flag-file-volume-unfit":         {"a volume of its own"},
	"host-process-incomplete":        {"nowhere to false"},
	"network-plugin-needs-pod-range": {"set `network.pods`"},
	"static-pod-not-started":         {"`kind: Pod`", "remove it"},

	// It goes into a table, an entry or a file that the test cannot find or make.
	"chart-value-unread":                  {"`metrics.port`"},
	"containerd-cgroup-driver":            {"this runtime's `options`"},
	"containerd-runtime-type":             {"the runtime's own table"},
	"flannel-network-differs":             {"remove your own"},
	"kind-containerd-plugin-name":         {"the full name"},
	"policy-invalid":                      {"constrain a field", "give a pattern"},
	"scheduler-config-without-kubeconfig": {"to that file"},
	"scheduler-default-profile-missing":   {"add a profile"},
	"scheduler-plugin-unknown":            {"`multiPoint`"},
	"workload-invalid":                    {"on that container"},

	// It is for a part of a value.
	"ambiguous-text":                   {"straight quotes"},
	"jwt-issuer-is-discovery-document": {"remove `/.well-known"},
	"reservation-invalid":              {"such as `500m`"},
	"unit-line-ignored":                {"write `\\\\`", "remove `export`", "`Restart=always`"},
	"wrong-type":                       {"a=true,b=false"},

	// It uncovers the next step, or meets another mistake that the fixture has on purpose.
	"chart-source-invalid":        {"all three numbers"}, // the chart is then not vendored
	"chart-value-keeps-defaults":  {"only a null"},       // this chart needs its limits
	"containerd-setting-unknown":  {"with the quotes"},
	"cpu-policy-option-invalid":   {"did you mean"},
	"encryption-resource-refused": {"in lower case"},
	"enforcement-invalid":         {"use `pods`"},
	"kind-patch-on-wrong-node":    {"JoinConfiguration"}, // two nodes share the patch
	"policy-dropped":              {"write `policies"},
	"reserved-memory-invalid":     {"use `memory`"},
	"taint-effect-unknown":        {"choose"},
}

func isExcused(rule, advice string) bool {
	return slices.ContainsFunc(excused[rule], func(words string) bool { return strings.Contains(advice, words) })
}
