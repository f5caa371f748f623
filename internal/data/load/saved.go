package load

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// checkAsSaved reports encodings and separators that nodecfg can read but the file's own tool refuses.
// All the tools take CRLF and a UTF-8 byte order mark; kind and the kubelet take UTF-16 that has a mark.
func (r *reader) checkAsSaved(data []byte, documents []*tree.Node) {
	has := func(groups ...string) bool {
		return slices.ContainsFunc(documents, func(document *tree.Node) bool {
			group, _, _ := strings.Cut(document.Get("apiVersion").Str(), "/")
			return slices.Contains(groups, group)
		})
	}
	forKubeadm := has("kubeadm.k8s.io")
	const resave = "save it as UTF-8; in Windows PowerShell, use `Set-Content -Encoding utf8` in place of `>`"
	switch order := UTF16Order(data); {
	case order == nil:
		if forKubeadm {
			r.checkSeparators(data)
		}
	case order.Uint16(data) != 0xFEFF:
		if forKubeadm || has("kubelet.config.k8s.io", "kubeproxy.config.k8s.io", "kind.x-k8s.io") {
			r.add(diag.Errorf(ruleEncoding,
				"the file is UTF-16 with no byte order mark, which Kubernetes' tools refuse").
				InFile(r.file).Helpf(resave))
		}
	case forKubeadm:
		d := diag.Errorf(ruleEncoding,
			"the file is UTF-16; kubeadm refuses such a file, or reads only its first document")
		// kubeadm splits the bytes into lines before it decodes them, and only this form of UTF-16 survives that.
		if order == binary.BigEndian && len(documents) == 1 && bytes.HasSuffix(data, newline) {
			d.Severity = diag.Warning
		}
		r.add(d.InFile(r.file).Helpf(resave))
	}
}

// checkSeparators cuts the text as kubeadm does, with apimachinery's YAMLReader, and finds the parts that it refuses:
// every part must have a kind, even one that holds only a comment or a blank line.
func (r *reader) checkSeparators(data []byte) {
	separator := []byte("---")
	// A part is open from its first line on. A separator that ends no part is the first line of the next.
	offset, opened, filled, last := 0, false, false, -1
	refuse := func(at int, message, help string) {
		r.report(diag.Errorf(ruleSyntax, "%s", message).Helpf("%s", help), r.span(at, at+len(separator)), "")
	}
	for text := range bytes.Lines(r.text) {
		rest, separates := bytes.CutPrefix(text, separator)
		rest = bytes.TrimSpace(rest)
		holds := len(rest) > 0 && rest[0] != '#'
		switch {
		case !separates || offset == 0 && bytes.HasPrefix(data, utf8BOM):
			opened, filled = true, filled || holds
		case holds:
			refuse(offset, "kubeadm allows nothing but a comment after `---`", "move the rest to the next line")
			return
		default:
			if opened && !filled {
				refuse(offset,
					"kubeadm takes what stands above this `---` for a document, and refuses it for having no `kind`",
					"remove this `---`")
			}
			opened, filled, last = !opened, false, offset
		}
		offset += len(text)
	}
	if opened && !filled && last >= 0 {
		refuse(last, "kubeadm takes what follows this `---` for a document, and refuses it for having no `kind`",
			"remove this `---`")
	}
}
