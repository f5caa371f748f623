package render

import (
	"encoding/base64"
	"fmt"
	"net"
	"reflect"
	"text/template"
)

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

const placeholder = "placeholder"

var (
	anyCertificate     = certificate{placeholder, placeholder}
	encodedPlaceholder = base64.StdEncoding.EncodeToString([]byte(placeholder))
)

// cryptography stands in for keys and hashes, which are random, take up to seconds, and decide nothing about a pod.
// Each function has the parameters of Sprig's, so that it refuses the same arguments.
var cryptography = template.FuncMap{
	"genCA":             func(string, int) certificate { return anyCertificate },
	"genCAWithKey":      func(string, int, string) certificate { return anyCertificate },
	"buildCustomCert":   customCertificate,
	"genSelfSignedCert": func(_ string, ips, names []any, _ int) (certificate, error) { return issue(ips, names) },
	"genSelfSignedCertWithKey": func(_ string, ips, names []any, _ int, _ string) (certificate, error) {
		return issue(ips, names)
	},
	"genSignedCert": func(_ string, ips, names []any, _ int, _ certificate) (certificate, error) {
		return issue(ips, names)
	},
	"genSignedCertWithKey": func(_ string, ips, names []any, _ int, _ certificate, _ string) (certificate, error) {
		return issue(ips, names)
	},
	"genPrivateKey": func(string) string { return placeholder },
	"bcrypt":        func(string) string { return placeholder },
	"htpasswd":      func(user, _ string) string { return user + ":" + placeholder },
	"encryptAES":    func(_, text string) string { return text },
	"decryptAES":    func(_, text string) string { return text },
}

func issue(ips, names []any) (certificate, error) {
	for _, ip := range ips {
		if text, _ := ip.(string); net.ParseIP(text) == nil {
			return certificate{}, fmt.Errorf("`%v` is not an IP address", ip)
		}
	}
	for _, name := range names {
		if _, isText := name.(string); !isText {
			return certificate{}, fmt.Errorf("the DNS name `%v` is not text", name)
		}
	}
	return anyCertificate, nil
}

// customCertificate has Sprig parse a pair that the user gives. Its result is of a type that only reflection reaches.
func customCertificate(cert, key string) (certificate, error) {
	if cert == encodedPlaceholder && key == encodedPlaceholder {
		return anyCertificate, nil
	}
	results := reflect.ValueOf(sprigFunctions()["buildCustomCert"]).
		Call([]reflect.Value{reflect.ValueOf(cert), reflect.ValueOf(key)})
	err, _ := results[1].Interface().(error)
	return certificate{results[0].FieldByName("Cert").String(), results[0].FieldByName("Key").String()}, err
}
