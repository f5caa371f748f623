package outdir

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
)

// ManifestName is the file that lists the paths that nodecfg owns, one a line, itself included.
const ManifestName = ".nodecfg-files"

const (
	attributesName = ".gitattributes"
	stagingName    = ".nodecfg-staging"
	lockName       = ".nodecfg-lock"

	attributesHead = "# " + artifact.Notice + "\n* text=auto eol=lf\n"
	copyPrefix     = "# copy: "
	// noticeWindow is how far into a file the notice may end.
	noticeWindow = 1024
)

// ledger is the record of ownership. The manifest holds paths. A copy of a user's file cannot carry the notice, so
// a comment in .gitattributes stands in for it.
type ledger struct {
	paths, copies []string
}

func (l *ledger) add(path string, isCopy bool) {
	l.paths = append(l.paths, path)
	if isCopy {
		l.copies = append(l.copies, path)
	}
}

// files renders the manifest and .gitattributes.
func (l *ledger) files() [2]artifact.File {
	return [2]artifact.File{
		{Path: ManifestName, Data: sortedLines("", "", append([]string{attributesName, ManifestName}, l.paths...))},
		{Path: attributesName, Data: sortedLines(attributesHead, copyPrefix, slices.Clone(l.copies))},
	}
}

func sortedLines(head, prefix string, lines []string) []byte {
	slices.Sort(lines)
	size := len(head)
	for _, line := range lines {
		size += len(prefix) + len(line) + 1
	}
	text := append(make([]byte, 0, size), head...)
	for _, line := range slices.Compact(lines) {
		text = append(append(append(text, prefix...), line...), '\n')
	}
	return text
}

// splitLines reads lines as any editor or checkout saves them.
func splitLines(data []byte) []string {
	return strings.Split(strings.TrimPrefix(string(withLF(data)), "\ufeff"), "\n")
}

func withLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }

// isConflictMarker lets a build settle a merge conflict in the manifest: the paths of both sides count.
func isConflictMarker(line string) bool {
	return len(line) >= 7 && slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, line[:7])
}

func isBookkeeping(path string) bool { return path == ManifestName || path == attributesName }

func hasNotice(data []byte) bool {
	return bytes.Contains(data[:min(len(data), noticeWindow)], []byte(artifact.Notice))
}

// isSafe reports whether a path stays inside the output folder, and out of git's files and the working files.
func isSafe(path string) bool {
	odd := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if path == "." || !fs.ValidPath(path) || strings.ContainsFunc(path, odd) || !filepath.IsLocal(path) {
		return false
	}
	for name := range strings.SplitSeq(path, "/") {
		// Windows drops trailing dots and spaces, and knows .git by a short name too.
		name = strings.TrimRight(name, ". ")
		for _, reserved := range [...]string{".git", "git~1", stagingName, lockName} {
			if len(name) == len(reserved) && strings.EqualFold(name, reserved) {
				return false
			}
		}
	}
	return true
}
