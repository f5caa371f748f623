//go:build conformance

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// TestNeovim gives the real Neovim the init.lua that the manual prints. lab/neovim.lua then types in it.
func TestNeovim(t *testing.T) {
	page := readFile(t, repoPath(t, "docs", "guide", "editors.md"))
	setup := regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(page)
	if setup == nil {
		t.Fatal("the manual has no set-up for Neovim")
	}
	home := writeFiles(t, map[string]string{
		".config/nvim/init.lua": setup[1],
		"mes clés/nodecfg.yaml": readFile(t, repoPath(t, "examples", "mixed", "nodecfg.yaml")),
		"mes clés/audit.yaml":   readFile(t, repoPath(t, "examples", "mixed", "audit.yaml")),
		"mes clés/kind.yaml": "kind: Cluster\r\napiVersion: kind.x-k8s.io/v1alpha4\r\n" +
			"nodes:\r\n- {extraMounts: [{hostPath: /, containerPath: /😀}], rol: control-plane}\r\nnetworkin: {}\r\n",
	})
	cmd := exec.Command(tool(t, "neovim", "nvim"), "--clean", "-l", repoPath(t, "conformance", "lab", "neovim.lua"))
	cmd.Dir = filepath.Join(home, "mes clés")
	cmd.Env = []string{
		"HOME=" + home, "LANG=C.UTF-8", "PATH=" + filepath.Dir(program(t, "cmd/nodecfg")) + ":" + os.Getenv("PATH"),
	}
	stdout(t, cmd)
}
