//go:build conformance

package conformance

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"sigs.k8s.io/yaml"
)

type comment struct {
	ID   int               `json:"id"`
	User map[string]string `json:"user"`
	Body string            `json:"body"`
}

// servePullRequest plays GitHub's API for the comments of pull request 7, on a socket.
func servePullRequest(t *testing.T, socket string, comments *[]comment) {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/org/repo/issues/7/comments", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(*comments)
	})
	mux.HandleFunc("POST /repos/org/repo/issues/7/comments", func(_ http.ResponseWriter, r *http.Request) {
		added := comment{ID: len(*comments), User: map[string]string{"login": "github-actions[bot]"}}
		_ = json.NewDecoder(r.Body).Decode(&added)
		*comments = append(*comments, added)
	})
	mux.HandleFunc("PATCH /repos/org/repo/issues/comments/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.NewDecoder(r.Body).Decode(&(*comments)[id])
	})
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	server.Start()
	t.Cleanup(server.Close)
}

// TestPullRequestKeepsOneComment runs the last step of the example workflow with the real gh.
func TestPullRequestKeepsOneComment(t *testing.T) {
	t.Parallel()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	text := readFile(t, repoPath(t, "examples/ci/github/pull-request.yml"))
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		t.Fatal(err)
	}
	steps := workflow.Jobs["review"].Steps
	step, dir := steps[len(steps)-1], t.TempDir()
	mark := step.Env["MARK"] + "\n"
	comments := []comment{{0, map[string]string{"login": "reviewer"}, mark + "quoted"}}
	servePullRequest(t, filepath.Join(dir, "api"), &comments)
	writeFile(t, filepath.Join(dir, "config.yml"), "version: '1'\nhttp_unix_socket: "+filepath.Join(dir, "api"))
	post := func(diff string) {
		writeFile(t, filepath.Join(dir, "diff.md"), diff)
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = dir
		cmd.Env = []string{
			"PATH=" + filepath.Dir(tool(t, "gh", "gh")) + ":/usr/bin:/bin", "HOME=" + dir, "GH_CONFIG_DIR=" + dir,
			"GH_TOKEN=none", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "GITHUB_REPOSITORY=org/repo", "NUMBER=7",
			"DIFF_FILE=diff.md", "MARK=" + step.Env["MARK"],
		}
		stdout(t, cmd)
	}

	post("first")
	comments = append(comments, comment{2, map[string]string{"login": "github-actions[bot]"}, "of another job"})
	post("`$(second)` {owner}")
	var got []string
	for _, c := range comments {
		got = append(got, c.Body)
	}
	if want := []string{mark + "quoted", mark + "`$(second)` {owner}", "of another job"}; !slices.Equal(got, want) {
		t.Errorf("the comments are %q, want %q", got, want)
	}
}
