// Command emptyregistry runs a command beside a registry that has no image, and prints the requests that reach it.
//
//	emptyregistry ADDRESS CERTIFICATE KEY COMMAND...
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"
)

func main() {
	if len(os.Args) < 5 {
		log.Fatal("usage: emptyregistry ADDRESS CERTIFICATE KEY COMMAND...")
	}
	listener, err := net.Listen("tcp", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Printf("%s team=%s\n", r.URL.Path, r.Header.Get("X-Team"))
		http.NotFound(w, r)
	})
	go func() { log.Fatal(server.ServeTLS(listener, os.Args[2], os.Args[3])) }()
	command := exec.Command(os.Args[4], os.Args[5:]...)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		log.Fatal(err)
	}
}
