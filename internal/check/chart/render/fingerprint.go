package render

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// Fingerprint names a chart's version and content, whatever the line endings of its checkout.
// It is empty for a chart that does not load or lacks a dependency, as when git holds only part of it.
func Fingerprint(files source.FS, name string) string {
	content, err := readFiles(files, name)
	if err != nil {
		return ""
	}
	chart, err := chartOf(content)
	if err != nil || len(chart.Missing) > 0 {
		return ""
	}
	byName := func(a, b *archive.BufferedFile) int { return strings.Compare(a.Name, b.Name) }
	content = slices.SortedFunc(slices.Values(content), byName)
	digest := sha256.New()
	for _, file := range content {
		data := bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))
		digest.Write(fmt.Appendf(nil, "%q %x\n", file.Name, sha256.Sum256(data)))
	}
	return fmt.Sprintf("%s (%.4x)", chart.Version, digest.Sum(nil))
}
