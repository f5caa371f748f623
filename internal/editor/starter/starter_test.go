package starter

import (
	"fmt"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/kube"
)

func TestBuildsStrictlyOnEveryMinor(t *testing.T) {
	for minor := kube.OldestMinor; minor <= kube.NewestMinor; minor++ {
		for _, windows := range []bool{false, true} {
			t.Run(fmt.Sprintf("1.%d,windows=%t", minor, windows), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				version := kube.Version{Minor: minor, Patch: kube.AnyPatch}
				if _, err := Write(dir, Options{Name: "demo", Version: version, Windows: windows}); err != nil {
					t.Fatal(err)
				}
				result, err := compiler.Build(dir, compiler.Options{})
				if err != nil || len(result.Files) == 0 {
					t.Fatalf("%v %+v", err, result)
				}
				for _, d := range result.Diagnostics {
					if d.Severity != "note" {
						t.Error(d)
					}
				}
			})
		}
	}
}
