// This program runs the generated programs on all their inputs, and prints the lines at which they panic.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path"
	"runtime"

	"example.com/libraries/programs"
)

// panics has the lines that were on the stack at a panic, by the base name of their file.
var panics = map[string]map[int]bool{}

func main() {
	programs.Try = try
	for _, program := range programs.All {
		for bits := range 8 {
			for n := range 4 {
				program(bits&1 != 0, bits&2 != 0, bits&4 != 0, n)
			}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(panics); err != nil {
		log.Fatal(err)
	}
}

func try(run func()) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if fmt.Sprint(cause) != "assignment to entry in nil map" {
			panic(cause)
		}
		for depth := 0; ; depth++ {
			_, file, line, ok := runtime.Caller(depth)
			if !ok {
				return
			}
			if file = path.Base(file); panics[file] == nil {
				panics[file] = map[int]bool{}
			}
			panics[file][line] = true
		}
	}()
	run()
}
