//go:build unix

package inplace

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReplace(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if os.WriteFile(file, []byte("old"), 0o750) != nil || os.Symlink("file", link) != nil {
		t.Fatal("cannot make the files")
	}
	reader, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	before, _ := os.Stat(file)
	for _, name := range []string{link, file} {
		if err := Replace(name, []byte("old"), []byte("new")); err != nil {
			t.Fatal(err)
		}
	}
	if err := Replace(file, []byte("old"), []byte("newer")); err == nil {
		t.Error("a file that had changed was replaced")
	}
	after, _ := os.Stat(file)
	data, _ := os.ReadFile(file)
	target, _ := os.Readlink(link)
	entries, _ := os.ReadDir(dir)
	if string(data) != "new" || after.Mode() != before.Mode() || target != "file" || len(entries) != 2 {
		t.Errorf("got %q with the mode %s, a link to %q, and %v", data, after.Mode(), target, entries)
	}
	if _, err := reader.Read(data); err != nil || string(data) != "old" {
		t.Errorf("a reader that had the file open got %q, %v", data, err)
	}
}
