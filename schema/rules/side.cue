// What all side files share. Their types, in ../side_*.cue, hold most of their validation.
package rules

rules: "side-fields-conflict": {
	scope:    "builtin"
	severity: "error"
	summary:  "A side file sets two fields of which its program takes only one."
}

rules: "side-entry-repeated": {
	scope:    "builtin"
	severity: "error"
	summary:  "A list in a side file has two entries where its program wants each to be unique."
}

rules: "side-file-unread": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A machine has a side file, but its program lacks the flag that would name it."
}

rules: "side-path-not-mounted": {
	scope:    "builtin"
	severity: "error"
	summary:  "A side file names a file or socket that no volume brings into the static pod, or that the spec does not ship."
}

rules: "cel-expression-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "The API server cannot compile a CEL expression of its authentication or authorization file."
	upstream: "https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/apis/apiserver/validation/validation.go"
}

rules: "encryption-secret-invalid": {
	scope:    "builtin"
	severity: "error"
	summary:  "An encryption key is not base64, or has the wrong size."
	upstream: "https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/apis/apiserver/validation/validation_encryption.go"
}
