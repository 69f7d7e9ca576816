// Playground is Broadside's testbed: thousands of moving bodies on a canvas, with their contacts, the
// index's nodes and a query that follows the pointer. This program compiles the page to WebAssembly,
// and serves it on loopback or writes it to a folder. Run it inside the module.
//
//	go run ./examples/playground [-port 8080] [-o folder]
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

func main() {
	log.SetFlags(0)
	port := flag.Int("port", 8080, "port to serve on; 0 takes any that is free")
	folder := flag.String("o", "", "write the page to this `folder` for static hosting, and do not serve it")
	flag.Parse()
	var err error
	switch {
	case flag.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case *folder != "":
		err = export(os.Stdout, *folder)
	default:
		err = serve(os.Stdout, *port)
	}
	if err != nil {
		log.Fatal("playground: ", err)
	}
}

func export(out io.Writer, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if err := checkReplaceable(folder); err != nil {
		return err
	}
	files, err := build(out)
	if err != nil {
		return err
	}
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, 0o666))
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "wrote the playground to %s\n", folder)
	return err
}

// checkReplaceable refuses a folder in which an export would overwrite anything but an earlier one.
func checkReplaceable(folder string) error {
	page, _ := os.ReadFile(filepath.Join(folder, pageFile)) // if that fails, it is no export
	if bytes.Contains(page, []byte("<title>Broadside playground</title>")) && bytes.Contains(page, []byte(`<canvas id="world"`)) {
		return nil
	}
	for _, name := range []string{pageFile, scriptFile, loaderFile, moduleFile} {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is not from an earlier export, and would be overwritten; give -o another folder", path)
		}
	}
	return nil
}

// serve takes the port first, since building takes a while.
func serve(out io.Writer, port int) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return fmt.Errorf("cannot serve on port %d; choose another with -port: %w", port, err)
	}
	defer listener.Close()
	files, err := build(out)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "serving on http://%s/\n", listener.Addr())
	server := http.Server{Handler: files, ReadHeaderTimeout: time.Minute}
	return server.Serve(listener)
}
