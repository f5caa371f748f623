package side

import (
	"crypto/x509"
	"encoding/pem"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// parsers are what a row of sideForms may name.
var parsers = map[string]func(*tree.Node) bool{
	"dnsLabel":      validator(content.IsDNS1123Label),
	"dnsSubdomain":  validator(content.IsDNS1123Subdomain),
	"labelKey":      validator(content.IsLabelKey),
	"labelValue":    validator(content.IsLabelValue),
	"portName":      validator(validation.IsValidPortName),
	"annotationKey": func(n *tree.Node) bool { return len(content.IsLabelKey(strings.ToLower(n.Text))) == 0 },
	"domainPath":    func(n *tree.Node) bool { return len(validation.IsDomainPrefixedPath(nil, n.Text)) == 0 },
	"ip":            func(n *tree.Node) bool { return netutils.ParseIPSloppy(n.Text) != nil },
	"url":           func(n *tree.Node) bool { return isURL(n.Text) },
	"schemelessURL": func(n *tree.Node) bool { return isURL("https://" + n.Text) },
	"certificates":  func(n *tree.Node) bool { return isCertificates(n.Text) },
	"port":          isPort,
}

func validator(faults func(string) []string) func(*tree.Node) bool {
	return func(n *tree.Node) bool { return len(faults(n.Text)) == 0 }
}

func isURL(text string) bool {
	_, err := url.Parse(text)
	return err == nil
}

func isCertificates(text string) (found bool) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" && len(block.Headers) == 0 {
			if _, err := x509.ParseCertificate(block.Bytes); err != nil {
				return false
			}
			found = true
		}
	}
	return found
}

// isPort accepts a port's number or name. The text of a number is no name, as it has no letter.
func isPort(value *tree.Node) bool {
	if number, isNumber := value.Int(); isNumber && value.Is(tree.Int) {
		return len(validation.IsValidPortNum(int(number))) == 0
	}
	return len(validation.IsValidPortName(value.Text)) == 0
}

// compiled holds the patterns of sideForms, by their text.
var compiled = sync.OnceValue(func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for _, form := range tables().Get("sideForms").All() {
		for _, text := range []string{form.Get("pattern").Str(), form.Get("refuse").Str()} {
			patterns[text] = regexp.MustCompile(text)
		}
	}
	return patterns
})

// misfit returns how to write a value that lacks a form, or "".
func misfit(name string, value *tree.Node) (write string) {
	form := tables().Get("sideForms", name)
	if form == nil || !value.IsScalar() {
		return ""
	}
	matches := func(key string) bool { return compiled()[form.Get(key).Str()].MatchString(value.Text) }
	parser := parsers[form.Get("parser").Str()]
	if matches("pattern") && (form.Get("refuse") == nil || !matches("refuse")) && (parser == nil || parser(value)) {
		return ""
	}
	return form.Get("write").Text
}

// checkForms applies @form and @keys.
func (w *walker) checkForms(field *shape.Field, value *tree.Node) {
	values := entriesOf(value)
	for key, entry := range value.All() {
		values = append(values, entry)
		if write := misfit(field.Attributes["keys"], tree.NewString(key, nil)); write != "" {
			w.found.Add(diag.Errorf("invalid-value", "`%s` cannot have the key `%s`; %s", field.Name, key, w.outcome).
				AtKey(entry).Helpf("write %s", write))
		}
	}
	for _, entry := range values {
		// The value is not quoted: a URL may hold a password, and a key may have been pasted for a certificate.
		if write := misfit(field.Attributes["form"], entry); write != "" {
			w.found.Add(diag.Errorf("invalid-value", "`%s` cannot have this value; %s", field.Name, w.outcome).
				At(entry).Helpf("write %s", write))
		}
	}
}
