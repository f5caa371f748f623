// Serve gives guests a folder over HTTP and HTTPS, and prints each request.
//
//	serve HOST FOLDER
//
// It listens on the ports 5000 and 5443 of HOST; FOLDER has the certificate, as tls.crt and tls.key. Below /v2/ it is
// a registry, in which every name is the first image of the OCI layout in FOLDER/image.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: serve HOST FOLDER")
	}
	host, folder := os.Args[1], os.Args[2]
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		log.Println(r.Method, r.Host+r.URL.RequestURI())
		if strings.HasPrefix(r.URL.Path, "/v2/") {
			serveImage(w, r, filepath.Join(folder, "image"))
			return
		}
		http.FileServer(http.Dir(folder)).ServeHTTP(w, r)
	})
	go func() { log.Fatal(http.ListenAndServe(net.JoinHostPort(host, "5000"), handler)) }()
	certificate, key := filepath.Join(folder, "tls.crt"), filepath.Join(folder, "tls.key")
	log.Fatal(http.ListenAndServeTLS(net.JoinHostPort(host, "5443"), certificate, key, handler))
}

func serveImage(w http.ResponseWriter, r *http.Request, layout string) {
	kind, digest := path.Base(path.Dir(r.URL.Path)), path.Base(r.URL.Path)
	if kind == "manifests" {
		var err error
		if digest, err = firstManifest(layout); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
	}
	w.Header().Set("Docker-Content-Digest", digest)
	http.ServeFile(w, r, filepath.Join(layout, "blobs", "sha256", strings.TrimPrefix(digest, "sha256:")))
}

func firstManifest(layout string) (digest string, err error) {
	data, err := os.ReadFile(filepath.Join(layout, "index.json"))
	if err != nil {
		return "", err
	}
	var index struct{ Manifests []struct{ Digest string } }
	if err := json.Unmarshal(data, &index); err != nil {
		return "", err
	}
	if len(index.Manifests) == 0 {
		return "", errors.New("the layout has no image")
	}
	return index.Manifests[0].Digest, nil
}
