package named

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// CheckCertificates reports a file that must hold PEM certificates and does not, or has a damaged one. It reads them
// as Kubernetes does: https://github.com/kubernetes/client-go/blob/v0.34.3/util/cert/pem.go
func CheckCertificates(entry *tree.Node, data []byte) diag.List {
	refuse := func(fault, help string) diag.List {
		return diag.List{diag.Errorf("certificate-invalid", "`%s` must hold a certificate in PEM, but %s",
			entry.Text, fault).
			At(entry).Helpf("%s", help)}
	}
	const again = "export the certificate again; the file starts with `-----BEGIN CERTIFICATE-----`"
	count := 0
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" || len(block.Headers) > 0 {
			continue
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return refuse("one of its certificates is damaged", again)
		}
		count++
	}
	switch _, asDER := x509.ParseCertificate(data); {
	case count > 0:
		return nil
	case len(bytes.TrimSpace(data)) == 0:
		return refuse("it is empty", again)
	case asDER == nil:
		return refuse("it is in the binary form, DER",
			"convert it with `openssl x509 -inform der -in FILE -out FILE.pem`")
	case bytes.Contains(data, []byte("-BEGIN CERTIFICATE-")):
		return refuse("its certificate is cut short, indented or damaged", again)
	}
	return refuse("it holds none", again)
}
