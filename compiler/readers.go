package compiler

import (
	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// reader is one family of hand-written documents.
type reader struct {
	// marks are words of at least six bytes, one of which every such document holds. In a folder or a container, a
	// text that holds none is not parsed, so choose words that other files seldom have.
	marks []string
	// judge recognises a document by its content, and checks it. For a text of another kind, such as a script that
	// only mentions a mark, it returns the zero verdict.
	//
	// It need not know of containers. A placeholder arrives as [load.Hole], and the caller drops each finding that
	// lies on one. In a template, the caller also turns a `syntax` finding into an entry of Skipped.
	judge func(build.Request, source.Document) diag.Verdict
}

// readers is asked in order, and the first verdict counts.
var readers = []reader{
	{containerd.Marks, check.Containerd},
	{manifest.Marks, check.Manifest},
}

// judge gives a document to the reader that knows it.
func judge(request build.Request, document source.Document) diag.Verdict {
	for _, r := range readers {
		if verdict := r.judge(request, document); !verdict.Empty() {
			return verdict
		}
	}
	return diag.Verdict{}
}
