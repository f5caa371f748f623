package lsp

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

var drive = regexp.MustCompile(`^/?[A-Za-z]:(/|$)`)

// pathOf returns the file that a URI names. A document that is no file, such as untitled:1, gets a path of its own.
func pathOf(uri protocol.DocumentUri) string {
	return filepath.Clean(filepath.FromSlash(slashPathOf(uri, filepath.Separator == '\\')))
}

func slashPathOf(uri protocol.DocumentUri, windows bool) string {
	parsed, err := url.Parse(uri)
	switch {
	case err != nil:
		return uri
	case parsed.Scheme != "file":
		return parsed.Scheme + ":" + parsed.Opaque + parsed.Host + parsed.Path
	case parsed.Host != "" && parsed.Host != "localhost":
		return "//" + parsed.Host + parsed.Path
	case windows && drive.MatchString(parsed.Path):
		// Editors differ on the case of the drive's letter.
		return strings.ToUpper(parsed.Path[1:2]) + parsed.Path[2:]
	}
	return parsed.Path
}

// uriOf returns the URI of a file that is not open. An open one keeps the spelling that the editor gave it.
func uriOf(path string) protocol.DocumentUri {
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	if share, isShare := strings.CutPrefix(uri.Path, "//"); isShare {
		uri.Host, uri.Path, _ = strings.Cut(share, "/")
	}
	uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	return uri.String()
}
