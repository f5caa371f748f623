package check

import (
	"github.com/nodecfg/nodecfg/internal/check/migrate"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Manifest judges a text of kubeadm, kubelet, kube-proxy or kind documents. Any other gives the zero verdict.
func Manifest(request build.Request, document source.Document) diag.Verdict {
	return readManifest(request, document, true)
}

// Unrecognised judges a file that the user named and that no reader knows. It is a kubelet patch with no header,
// or the findings say what is wrong with it.
func Unrecognised(request build.Request, document source.Document) diag.Verdict {
	if verdict := namedMachineFile(request, document); !verdict.Empty() {
		return verdict
	}
	return readManifest(request, document, false)
}

// ClusterAPI judges kubeadm's part of one Cluster API object.
func ClusterAPI(request build.Request, document source.Document) diag.Verdict {
	file, verdict := manifest.ReadClusterAPI(document)
	return withFindings(request, file, verdict)
}

// Command judges the flags of a `kubeadm init` that was cut out of a script.
func Command(request build.Request, document source.Document) diag.Verdict {
	file, verdict := manifest.ReadCommand(document)
	return withFindings(request, file, verdict)
}

func readManifest(request build.Request, document source.Document, quiet bool) diag.Verdict {
	file, found := manifest.ReadDocument(document, quiet)
	verdict := diag.Verdict{Findings: found}
	if file != nil {
		verdict.Checked = file.Checked()
	}
	verdict = withFindings(request, file, verdict)
	verdict.Findings = migrate.Offer(file, request.Kubernetes, verdict.Findings)
	return verdict
}

func withFindings(request build.Request, file *manifest.File, verdict diag.Verdict) diag.Verdict {
	if file != nil {
		verdict.Findings.Add(requested(request, file)...)
	}
	return verdict
}
