package load

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Unreadable reports a file that a spec entry names and that could not be read.
func Unreadable(files source.FS, entry *tree.Node, err error) diag.Diagnostic {
	location := source.Resolve(entry.Origin.File, entry.Text)
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	finding := diag.Errorf("file-unreadable", "cannot read `%s`: %v", entry.Text, err).At(entry).
		Helpf("name a file, relative to the spec")
	siblings, _ := files.ReadDir(source.Resolve(location, "."))
	var names []string
	for _, sibling := range siblings {
		names = append(names, entry.Text[:strings.LastIndexAny(entry.Text, `/\`)+1]+sibling.Name())
	}
	return finding.Suggest(entry.Text, names)
}
