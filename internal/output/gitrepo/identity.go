package gitrepo

import (
	"cmp"
	"fmt"
	"net/mail"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// signature works out the "author" or the "committer": https://git-scm.com/docs/git-commit#_commit_information
// Where git would guess from the host's name, this fails.
func (c config) signature(role string, now time.Time) (object.Signature, error) {
	variable := "GIT_" + strings.ToUpper(role)
	signature := object.Signature{
		Name: cleanIdentity(cmp.Or(os.Getenv(variable+"_NAME"), c[role+".name"], c["user.name"])),
		Email: cleanIdentity(cmp.Or(
			os.Getenv(variable+"_EMAIL"), c[role+".email"], c["user.email"], os.Getenv("EMAIL"))),
		When: now,
	}
	if signature.Name == "" || signature.Email == "" {
		return signature, fmt.Errorf("git does not know the commit's %s: run `git config user.name NAME` and "+
			"`git config user.email ADDRESS`, or set %s_NAME and %s_EMAIL", role, variable, variable)
	}
	if text := os.Getenv(variable + "_DATE"); text != "" {
		var ok bool
		if signature.When, ok = parseDate(text); !ok {
			return signature, unfaithful(fmt.Sprintf("%s_DATE is %q, a form that only git reads", variable, text))
		}
	}
	return signature, nil
}

// cleanIdentity drops what would break a commit's header.
func cleanIdentity(text string) string {
	return strings.Trim(strings.NewReplacer("<", "", ">", "", "\n", "").Replace(text), " \t\r,:;\"\\'")
}

// parseDate reads the forms of https://git-scm.com/docs/git-commit#_date_formats
func parseDate(text string) (time.Time, bool) {
	var seconds int64
	stamp, zone, _ := strings.Cut(strings.TrimPrefix(text, "@"), " ")
	if _, err := fmt.Sscanf(stamp+"\n", "%d\n", &seconds); err == nil {
		if zone == "" {
			return time.Unix(seconds, 0), true
		}
		if offset, err := time.Parse("-0700", zone); err == nil {
			return time.Unix(seconds, 0).In(offset.Location()), true
		}
	}
	for _, day := range []string{"2006-01-02T15:04:05", "2006-01-02 15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700"} {
			if date, err := time.ParseInLocation(day+zone, text, time.Local); err == nil {
				return date, true
			}
		}
	}
	date, err := mail.ParseDate(text)
	return date, err == nil
}
