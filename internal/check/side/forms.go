package side

import (
	"crypto/x509"
	"encoding/pem"
	"net/url"
	"regexp"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// parsers are what a row of sideForms may name.
var parsers = map[string]func(string) bool{
	"dnsLabel":      func(text string) bool { return len(content.IsDNS1123Label(text)) == 0 },
	"dnsSubdomain":  func(text string) bool { return len(content.IsDNS1123Subdomain(text)) == 0 },
	"labelKey":      func(text string) bool { return len(content.IsLabelKey(text)) == 0 },
	"domainPath":    func(text string) bool { return len(validation.IsDomainPrefixedPath(nil, text)) == 0 },
	"url":           isURL,
	"schemelessURL": func(text string) bool { return isURL("https://" + text) },
	"certificates":  isCertificates,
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

func (w *walker) checkForm(field *shape.Field, value *tree.Node) {
	if !value.IsScalar() {
		return
	}
	form := tables().Get("sideForms", field.Attributes["form"])
	matches := func(key string) bool { return regexp.MustCompile(form.Get(key).Str()).MatchString(value.Text) }
	parser := parsers[form.Get("parser").Str()]
	if matches("pattern") && (form.Get("refuse") == nil || !matches("refuse")) &&
		(parser == nil || parser(value.Text)) {
		return
	}
	// The value is not quoted: a URL may hold a password, and a key may have been pasted in place of a certificate.
	w.found.Add(diag.Errorf("invalid-value", "`%s` cannot have this value; %s", field.Name, w.exits()).
		At(value).Helpf("write %s", form.Get("write").Text))
}
