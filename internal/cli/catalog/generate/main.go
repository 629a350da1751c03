// Generate writes the reference page of the analyzers to the named file.
package main

import (
	"log"
	"os"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
	"github.com/ctrlvet/ctrlvet/internal/cli/catalog"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE")
	}
	if err := textfile.Write(os.Args[1], []byte(catalog.Page(analyzers.All()))); err != nil {
		log.Fatal(err)
	}
}
