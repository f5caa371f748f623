package compiler

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/replay/embedded"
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
	{[]string{manifest.InitCommand}, check.Command},
	{check.MachineMarks, check.MachineFile},
	{manifest.Marks, check.Manifest},
	{manifest.ClusterAPIMarks, check.ClusterAPI},
}

// marks has a search for each reader's words, and as its last entry one for them all.
var marks = sync.OnceValue(func() (searches []*embedded.Marks) {
	all := embedded.ContainerMarks
	for _, r := range readers {
		searches, all = append(searches, embedded.NewMarks(r.marks)), slices.Concat(all, r.marks)
	}
	return append(searches, embedded.NewMarks(all))
})

// judge gives a document to the reader that knows it. A file that the user named needs no mark.
func judge(request build.Request, document source.Document, isNamed bool) diag.Verdict {
	text := load.Text(document.Data)
	for i, r := range readers {
		if !isNamed && !marks()[i].In(text) {
			continue
		}
		if verdict := r.judge(request, document); !verdict.Empty() {
			return verdict
		}
	}
	return diag.Verdict{}
}

// search finds the documents of a file, wherever they lie in it.
func search(request build.Request, isNamed bool) embedded.Search {
	withFixes := func(document source.Document) diag.Verdict {
		verdict := judge(request, document, isNamed && (!document.Embedded || document.Path == document.Name))
		if document.Embedded { // a fix is tried on the document, whose syntax the outer file does not have
			if document.Partial {
				fix.DropRemedies(verdict.Findings)
			}
			own := map[string][]byte{filepath.Clean(document.Name): document.Data}
			fix.Fill(verdict.Findings, source.Overlay{FS: request.Files, Files: own})
		}
		return verdict
	}
	return embedded.Search{Marks: marks()[len(readers)], Named: isNamed, Judge: withFixes}
}
