package doctor

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

var today = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// certificate makes one from a line "CERTIFICATE FROM UNTIL [ca|foreign]". The cluster's authority has a fixed key.
func certificate(t *testing.T, line string) []byte {
	var from, until int
	var kind string
	_, _ = fmt.Sscan(line, new(string), &from, &until, &kind) // the kind is optional
	seed := make([]byte, ed25519.SeedSize)
	if kind == "foreign" {
		seed[0] = 1
	}
	key := ed25519.NewKeyFromSeed(seed)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: today.AddDate(0, 0, from), NotAfter: today.AddDate(0, 0, until),
		IsCA: kind == "ca", BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// machine writes the sound machine, with these files laid over it.
func machine(t *testing.T, changes ...txtar.File) string {
	sound, err := txtar.ParseFile("testdata/sound.txtar")
	must(t, err)
	sound.Files = append(sound.Files,
		txtar.File{Name: "etc/kubernetes/pki/ca.crt", Data: []byte("CERTIFICATE -500 3000 ca")},
		txtar.File{Name: "etc/kubernetes/pki/apiserver.crt", Data: []byte("CERTIFICATE -1 364")})
	root := t.TempDir()
	for _, file := range append(sound.Files, changes...) {
		name := filepath.Join(root, file.Name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		switch text := string(file.Data); {
		case text == "REMOVE\n":
			must(t, os.Remove(name))
		case strings.HasPrefix(text, "CERTIFICATE"):
			must(t, os.WriteFile(name, certificate(t, text), 0o644))
		default:
			must(t, os.WriteFile(name, file.Data, 0o644))
		}
	}
	must(t, os.Mkdir(filepath.Join(root, "proc/7/fd"), 0o755))
	for link, target := range map[string]string{"etc/resolv.conf": "/run/resolver", "proc/7/fd/3": "socket:[4711]"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	return root
}

// findings examines a folder. With live set, it is taken for a whole machine, but its programs are still not run.
func findings(t *testing.T, root string, live bool) diag.List {
	d := &disk{root: root}
	binaries := d.binaries(t.Context())
	d.live = live
	result, err := examine(build.Request{}, d, binaries, today)
	must(t, err)
	return result.Findings
}

func TestSoundMachineIsSilent(t *testing.T) {
	for _, live := range []bool{false, true} {
		if found := findings(t, machine(t), live); len(found) > 0 {
			t.Errorf("live %t: %v", live, found)
		}
	}
}

func TestPlantedFaults(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/faults.txtar")
	must(t, err)
	faults := map[[2]string][]txtar.File{}
	for _, file := range archive.Files {
		parts := strings.SplitN(file.Name, "/", 3)
		faults[[2]string(parts)] = append(faults[[2]string(parts)], txtar.File{Name: parts[2], Data: file.Data})
	}
	for name, files := range faults {
		t.Run(name[0]+"/"+name[1], func(t *testing.T) {
			t.Parallel()
			root, live := machine(t, files...), strings.HasPrefix(name[1], "live")
			found := findings(t, root, live)
			if len(found) != 1 || found[0].Rule != name[0] || found[0].Help == "" ||
				!strings.HasPrefix(found[0].File, root) ||
				strings.Contains(fmt.Sprintf("%#v", found), "SECRET") {
				t.Errorf("%+v", found)
			}
			if live && len(findings(t, root, false)) > 0 {
				t.Error("what a copy lacks must be unknown")
			}
		})
	}
}

// TestAbsentIsUnknown takes each file away in turn, as a support bundle may.
func TestAbsentIsUnknown(t *testing.T) {
	sound, err := txtar.ParseFile("testdata/sound.txtar")
	must(t, err)
	root := machine(t)
	for _, file := range sound.Files {
		name := filepath.Join(root, file.Name)
		must(t, os.Remove(name))
		// The listing of the CNI programs counts as complete.
		if found := findings(t, root, false); found.HasErrors() && !strings.HasPrefix(file.Name, "opt/cni/bin/") {
			t.Errorf("without %s: %v", file.Name, found)
		}
		must(t, os.WriteFile(name, file.Data, 0o644))
	}
}

func TestLinksStayInTheCopy(t *testing.T) {
	root, outside := machine(t), filepath.Join(t.TempDir(), "fstab")
	must(t, os.WriteFile(outside, []byte("/swapfile none swap sw 0 0\n"), 0o644))
	must(t, os.Remove(filepath.Join(root, "etc/fstab")))
	must(t, os.Symlink(outside, filepath.Join(root, "etc/fstab")))
	must(t, os.Symlink("/dev/null", filepath.Join(root, "etc/systemd/system/kubelet.service")))
	if found := findings(t, root, false); len(found) != 1 || found[0].Rule != "kubelet-service-off" {
		t.Error(found)
	}
}
