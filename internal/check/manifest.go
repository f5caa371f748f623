package check

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Manifest judges a text of kubeadm, kubelet, kube-proxy or kind documents. Any other gives the zero verdict.
func Manifest(request build.Request, document source.Document) diag.Verdict {
	file, found := manifest.Read(document.Name, document.Data, true)
	return judgeManifest(request, file, found)
}

// Unrecognised judges a file that the user named and that no reader knows. It is a kubelet patch with no header,
// or the findings say what is wrong with it.
func Unrecognised(request build.Request, document source.Document) diag.Verdict {
	file, found := manifest.Read(document.Name, document.Data, false)
	return judgeManifest(request, file, found)
}

func judgeManifest(request build.Request, file *manifest.File, found diag.List) diag.Verdict {
	verdict := diag.Verdict{Findings: found}
	if file != nil {
		verdict.Checked = file.Checked()
		verdict.Findings.Add(File(request.Ctx(), file, request.Kubernetes, request.OS)...)
	}
	return verdict
}
