// Findings on charts, releases and values that internal/check/chart reports.
package rules

rules: "chart-not-found": {
	scope:    "builtin"
	severity: "error"
	summary:  "`chart` names no folder or archive."
}

rules: "chart-source-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "`repository`, `chart` and `version` do not name one exact chart, or a chart in a folder has another version."
}

rules: "chart-not-vendored": {
	scope:    "builtin"
	severity: "error"
	summary:  "A chart with a `repository` is missing from vendor/charts or from nodecfg.lock."
}

rules: "chart-digest-changed": {
	scope:    "builtin"
	severity: "error"
	summary:  "A vendored chart does not have the digest that nodecfg.lock records."
}

rules: "chart-order-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "`after` names no chart, or the charts wait for each other in a cycle."
}

rules: "chart-out-of-reach": {
	scope:    "builtin"
	severity: "error"
	summary:  "Flux or Argo CD would have no place to get a chart from."
}

rules: "chart-fact-unknown": {
	scope:    "builtin"
	severity: "error"
	summary:  "A leaf of `valuesFromCluster` names no fact."
}

rules: "chart-fact-missing": {
	scope:    "builtin"
	severity: "error"
	summary:  "The cluster has no value for a fact, or the nodes that a release serves have different ones."
}

rules: "chart-value-given-twice": {
	scope:    "builtin"
	severity: "error"
	summary:  "`values` and `valuesFromCluster` both give one value."
}

rules: "chart-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "A chart's folder or archive cannot be loaded, or is beyond the limits."
}

rules: "chart-dependency-missing": {
	scope:    "builtin"
	severity: "error"
	summary:  "A dependency in Chart.yaml is not in the chart's charts folder."
}

rules: "chart-needs-other-kubernetes": {
	scope:    "builtin"
	severity: "error"
	summary:  "The chart's `kubeVersion` rules out the cluster's version."
}

rules: "chart-render-failed": {
	scope:    "builtin"
	severity: "error"
	summary:  "A template fails, does not end, or makes something other than YAML."
}

rules: "chart-not-rendered": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A chart stops for want of an object or a CRD that the cluster may have, or puts a map inside itself, so its pods are not checked."
}

rules: "chart-schema-not-followed": {
	scope:    "builtin"
	severity: "note"
	summary:  "A values.schema.json refers to other documents, which are not fetched."
}

rules: "chart-value-refused": {
	scope:    "builtin"
	severity: "error"
	summary:  "The chart's values.schema.json refuses a value."
}

rules: "chart-value-unread": {
	scope:    "builtin"
	severity: "error"
	summary:  "No template reads a value. It is a warning under `global`, and for a likely slip in a chart that computes keys or uses its values as a whole."
}

rules: "chart-value-ambiguous": {
	scope:    "builtin"
	severity: "error"
	summary:  "A value such as `no` or `1.30` reaches the chart as something else. It is a warning where that may be meant."
}

rules: "chart-value-keeps-defaults": {
	scope:    "builtin"
	severity: "warning"
	summary:  "An empty map is merged with the chart's defaults, and removes none of them."
}

rules: "chart-constraint-violated": {
	scope:    "builtin"
	severity: "error"
	summary:  "A value breaks the constraints of the chart's `schema` file."
}

rules: "chart-constraint-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "A chart's `schema` file constrains no value."
}

rules: "release-name-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "A release's name is no DNS label of at most 53 characters, or is a Windows device name."
}

rules: "release-name-taken": {
	scope:    "builtin"
	severity: "error"
	summary:  "Two releases of a cluster have one name."
}

rules: "release-namespace-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "A release's namespace is no DNS label."
}

rules: "release-without-nodes": {
	scope:    "builtin"
	severity: "note"
	summary:  "A chart lists an OS that no pool runs, and gets no release for it."
}

rules: "release-misses-its-os": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A release under `os` renders no pod for that OS."
}

rules: "releases-share-object": {
	scope:    "builtin"
	severity: "error"
	summary:  "Two releases render the same object. It is a warning if they share hooks alone."
}

rules: "workload-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "A rendered pod has a field of the wrong type, or a quantity, selector, toleration or mount that the API server refuses."
}

rules: "workload-unknown-field": {
	scope:    "builtin"
	severity: "error"
	summary:  "A value ends up in a pod as a field that pods do not have."
}
