package secret

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"slices"
)

// keyMarks are the DER of the object identifiers under which a key store keeps a private key. A store that holds only
// trusted certificates has none of them.
var keyMarks = [][]byte{
	[]byte("\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x01"), // PKCS #12 keyBag, RFC 7292 section 4.2
	[]byte("\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02"), // PKCS #12 pkcs8ShroudedKeyBag
	[]byte("\x06\x0a\x2b\x06\x01\x04\x01\x2a\x02\x11\x01\x01"),     // a key in Java's JKS
	[]byte("\x06\x09\x2b\x06\x01\x04\x01\x2a\x02\x13\x01"),         // a key in Java's JCEKS
}

// holdsBinaryKey reports whether a file is a private key or a store of one, in DER or in the base64 of that.
func holdsBinaryKey(data []byte) bool {
	if decoded, err := base64.StdEncoding.AppendDecode(nil, data); err == nil {
		data = decoded
	}
	if slices.ContainsFunc(keyMarks, func(mark []byte) bool { return bytes.Contains(data, mark) }) {
		return true
	}
	// PKCS #8 is matched by its shape, so that a key of any algorithm counts, with or without a password.
	var plain struct {
		Version   int
		Algorithm pkix.AlgorithmIdentifier
		Key       []byte
	}
	var encrypted struct {
		Algorithm pkix.AlgorithmIdentifier
		Key       []byte
	}
	_, asPlain := asn1.Unmarshal(data, &plain)
	_, asEncrypted := asn1.Unmarshal(data, &encrypted)
	_, asRSA := x509.ParsePKCS1PrivateKey(data)
	_, asEC := x509.ParseECPrivateKey(data)
	return asPlain == nil || asEncrypted == nil || asRSA == nil || asEC == nil
}
