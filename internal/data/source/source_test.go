package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestDiskBoundsFileSize(t *testing.T) {
	name := filepath.Join(t.TempDir(), "large")
	if _, err := (Disk{}).ReadFile(name); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
	for size, want := range map[int64]error{MaxFileSize: nil, MaxFileSize + 1: ErrTooLarge} {
		if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, size)); err != nil {
			t.Fatal(err)
		}
		if data, err := (Disk{}).ReadFile(name); !errors.Is(err, want) || want == nil && int64(len(data)) != size {
			t.Errorf("%d bytes: read %d, with %v", size, len(data), err)
		}
	}
}

func TestOverlay(t *testing.T) {
	t.Chdir(t.TempDir())
	saved := []byte("saved")
	if err := errors.Join(os.WriteFile("open", saved, 0o600), os.WriteFile("closed", saved, 0o600)); err != nil {
		t.Fatal(err)
	}
	files := Overlay{FS: Disk{}, Files: map[string][]byte{"open": []byte("edited")}}
	for name, want := range map[string]string{"open": "edited", "./sub/../open": "edited", "closed": "saved"} {
		if data, err := files.ReadFile(name); string(data) != want || err != nil {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
}

func TestResolve(t *testing.T) {
	absolute := filepath.Join(t.TempDir(), "audit.yaml")
	for written, want := range map[string]string{
		"audit.yaml": "prod/audit.yaml", `.\my files\é.yaml`: "prod/my files/é.yaml",
		"../../a": "../a", absolute: absolute,
	} {
		if got := Resolve(filepath.Join("prod", "nodecfg.yaml"), written); got != filepath.FromSlash(want) {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}
