package named

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func TestValuesFromOutsideAreNotShown(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"repo/.git/HEAD", "repo/values.yaml", "values.yaml"} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte("marker: a"), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	spec := &tree.Origin{File: filepath.Join(dir, "repo", "nodecfg.yaml")}
	reader := NewReader(source.Disk{}, spec.File)
	for name, isOutside := range map[string]bool{"values.yaml": false, "../values.yaml": true} {
		file, found := reader.Read(tree.NewString(name, spec), Values)
		if file == nil || (len(found) > 0) != isOutside {
			t.Fatalf("%s: got %v", name, found)
		}
		merged := tree.Merge(file.Documents[0], tree.MustJSON(`{"own": 1}`, spec))
		if shown := reader.Mask(merged).String(); strings.Contains(shown, "marker") == isOutside {
			t.Errorf("%s: a diff shows %s", name, shown)
		}
		if reader.Taints(artifact.YAML("a.yaml", merged)) != isOutside {
			t.Errorf("%s: want the output file withheld: %t", name, isOutside)
		}
	}
}
