//go:build conformance

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The CNI paths hold every character that PowerShell could take for code. nodecfg refuses the plain quote, because it
// breaks containerd's config, so the spec ignores that rule.
const (
	awkwardBin    = `c:\it's $(exit 9) ` + "`n" + `; #x`
	awkwardConfig = `c:/‘réseau’ ‚сеть‛ “$env:OS” @{}`
)

var windowsSpec = `apiVersion: nodecfg/v1
name: prod
kubernetes: 1.34.3
targets: [kubeadm, powershell]
pools:
  win:
    os: windows
    nodes:
      win1:
      awkward:
        windows:
          containerdVersion: 2.1.5
          skipHypervisorSupportCheck: true
          cniBinPath: |-
            ` + awkwardBin + `
          cniConfigPath: |-
            ` + awkwardConfig + `
ignore: [{rule: windows-cni-path-unusable, reason: the mocks write no config}]
`

// joinRun is one run of Join.ps1.
type joinRun struct {
	// fault tells the mocks what goes wrong.
	fault string
	// prints is part of the output, and calls all that the mocks saw.
	prints string
	calls  []string
}

func TestJoinScript(t *testing.T) {
	t.Parallel()
	const (
		install = "Install-Containerd 1.7.34 1.34.0 False [] []"
		prepare = "PrepareNode v1.34.3 win1"
		join    = "kubeadm join --config nodecfg/join.yaml"
	)
	built := filepath.Join(buildSpec(t, writeFiles(t, map[string]string{"nodecfg.yaml": windowsSpec})), "prod")
	for _, test := range []struct {
		name, folder string
		// files replace what the machine has; an empty one is removed.
		files map[string]string
		runs  []joinRun
	}{
		{"in order and once", "nodes/win1", nil, []joinRun{
			{"", "exit 0", []string{install, prepare, join}},
			{"", "already joined", nil},
		}},
		{"after a restart", "nodes/win1", nil, []joinRun{
			{"restart", "exit 3010", []string{install}},
			{"", "exit 0", []string{install, prepare, join}},
		}},
		{"each step fails once", "nodes/win1", nil, []joinRun{
			{"containerd-exits", "exit 1", []string{install}},
			{"prepare-throws", "exit 1", []string{install, prepare}},
			{"join-fails", "exit 1", []string{prepare, join}},
			{"", "exit 0", []string{join}},
		}},
		{"unnamed", "pools/win", nil, []joinRun{
			{"", "exit 0", []string{install, "PrepareNode v1.34.3 win-4f2a", join}},
		}},
		{"awkward text", "nodes/awkward", nil, []joinRun{{"", "exit 0", []string{
			"Install-Containerd 2.1.5 1.34.0 True [" + awkwardBin + "] [" + awkwardConfig + "]",
			"PrepareNode v1.34.3 awkward", join,
		}}}},
		{"no credentials", "nodes/win1", map[string]string{"k/discovery.conf": ""},
			[]joinRun{{"", "discovery.conf", nil}}},
		{"image with another name", "nodes/win1", map[string]string{
			"containerd.service": "-", "kubelet.service": "-", "k/StartKubelet.ps1": "--hostname-override=golden ",
		}, []joinRun{{"", "named golden", nil}}},
		{"image with another version", "nodes/win1", map[string]string{
			"containerd.service": "-", "kubelet.service": "-",
			"k/StartKubelet.ps1": "--hostname-override=WIN1 ", "k/version": "v1.30.3",
		}, []joinRun{{"", "is v1.30.3", nil}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			drive := windowsDrive(t, filepath.Join(built, test.folder), test.files)
			for i, run := range test.runs {
				writeFile(t, filepath.Join(drive, "calls"), "")
				cmd := pwsh(t, "host.ps1", drive)
				cmd.Env = append(cmd.Env, "FAULT="+run.fault, "SANDBOX_HOSTNAME=WIN-4F2A")
				output := stdout(t, cmd)
				calls, want := strings.TrimSpace(readFile(t, drive, "calls")), strings.Join(run.calls, "\n")
				if calls != want || !strings.Contains(output, run.prints) {
					t.Fatalf("run %d called:\n%s\nwant:\n%s\nand must print %q:\n%s",
						i+1, calls, want, run.prints, output)
				}
			}
		})
	}
	t.Run("syntax of PowerShell 5.1", func(t *testing.T) {
		if faults := stdout(t, pwsh(t, "syntax.ps1", filepath.Join(built, "nodes/win1/Join.ps1"))); faults != "" {
			t.Error(faults)
		}
	})
}

// windowsDrive returns a drive C: as the README leaves it before Join.ps1, with mocks for the upstream scripts.
func windowsDrive(t *testing.T, folder string, files map[string]string) string {
	t.Helper()
	drive := writeFiles(t, map[string]string{"k/discovery.conf": "kind: Config"})
	for target, source := range map[string]string{"k": "testdata/windows", "k/nodecfg": folder} {
		if err := os.CopyFS(filepath.Join(drive, target), os.DirFS(source)); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range files {
		if text != "" {
			writeFile(t, filepath.Join(drive, name), text)
		} else if err := os.Remove(filepath.Join(drive, name)); err != nil {
			t.Fatal(err)
		}
	}
	return drive
}

// pwsh returns a command that runs a script of testdata/windows.
func pwsh(t *testing.T, script string, args ...string) *exec.Cmd {
	t.Helper()
	path := repoPath(t, "conformance/testdata/windows", script)
	command := []string{tool(t, "other", "pwsh"), "-NoProfile", "-NonInteractive", "-File", path}
	cmd := sandboxed(t, serverVersion, append(command, args...)...)
	cmd.Env = append(cmd.Env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	return cmd
}
