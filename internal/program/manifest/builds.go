package manifest

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// A Build is a go build that names its output.
type Build struct {
	// Dir is the main package's directory, and Binary the output's base name.
	Dir, Binary string
}

// A Generator is a run of controller-gen that makes a role of markers.
type Generator struct {
	Role string
	// Paths are directories, which end in "..." if those below count. Output is where the role goes, if that is known.
	Paths  []string
	Output string
}

// Reads reports whether the generator reads the markers of the package in dir.
func (g Generator) Reads(dir string) bool {
	for _, p := range g.Paths {
		if root, isTree := strings.CutSuffix(p, string(filepath.Separator)+"..."); dir == root || isTree && Within(dir, root) {
			return true
		}
	}
	return false
}

var (
	assignment  = regexp.MustCompile(`(?m)^(?:export )?(\w+)\s*[?:]?=[ \t]*(.*)$`)
	reference   = regexp.MustCompile(`\$[({](\w+)[)}]`)
	buildOutput = regexp.MustCompile(`\bbuild\b.*\s-o[ =](\S+)(.*)`)
	roleName    = regexp.MustCompile(`\brbac:roleName="?([^\s",]+)`)
	paths       = regexp.MustCompile(`\bpaths=(\S+)`)
	roleOutput  = regexp.MustCompile(`\boutput:(?:rbac:)?(?:dir=|artifacts:config=|(stdout|none))(\S*)`)
)

// readBuildFile reads the commands of a Makefile, Dockerfile or script as text.
func (r *Repository) readBuildFile(file string) {
	text, err := readText(file)
	if err != nil || !strings.Contains(text, " -o") && !strings.Contains(text, "rbac:roleName") {
		return
	}
	text = strings.ReplaceAll(text, "\\\n", " ")
	variables := map[string]string{}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		variables[match[1]] = strings.TrimSpace(match[2])
	}
	// Commands run in the module's directory, unless the file is in another and names paths from there.
	dir := r.Module
	if filepath.Base(file) == "Makefile" {
		dir = filepath.Dir(file)
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for i := 0; i < 4 && len(line) < 1<<14 && (strings.Contains(line, " -o") || strings.Contains(line, "rbac:")); i++ {
			line = reference.ReplaceAllStringFunc(line, func(name string) string {
				if value, ok := variables[name[2:len(name)-1]]; ok && len(value) < 1<<10 {
					return value
				}
				return name
			})
		}
		if match := buildOutput.FindStringSubmatch(line); match != nil && Within(file, r.Module) {
			r.addBuild(dir, match[1], match[2])
		}
		if match := roleName.FindStringSubmatch(line); match != nil && !strings.HasPrefix(strings.TrimSpace(line), "cd ") {
			r.Generators = append(r.Generators, parseGenerator(dir, match[1], line))
		}
	}
}

func (r *Repository) addBuild(dir, output, rest string) {
	rest, _, _ = strings.Cut(rest, "&&")
	words, main := strings.Fields(rest), "."
	if len(words) > 0 && !strings.HasPrefix(words[len(words)-1], "-") {
		main = strings.Trim(words[len(words)-1], `"'`)
	}
	if strings.HasSuffix(main, ".go") {
		main = path.Dir(main)
	}
	r.Builds = append(r.Builds, Build{filepath.Join(dir, main), path.Base(strings.Trim(output, `"'`))})
}

func parseGenerator(dir, role, line string) Generator {
	g := Generator{Role: role, Output: filepath.Join(dir, "config", "rbac")}
	for _, match := range paths.FindAllStringSubmatch(line, -1) {
		for _, p := range strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune(`"'{},;`, r) }) {
			// An import path or a variable stands for the whole module, which grants the most.
			if strings.Contains(p, "$") || !strings.HasPrefix(p, ".") {
				p = "..."
			}
			g.Paths = append(g.Paths, filepath.Join(dir, p))
		}
	}
	if len(g.Paths) == 0 {
		g.Paths = []string{filepath.Join(dir, "...")}
	}
	if match := roleOutput.FindStringSubmatch(line); match != nil {
		if g.Output = filepath.Join(dir, strings.Trim(match[2], `"'`)); match[1] != "" || strings.Contains(match[2], "$") {
			g.Output = ""
		}
	}
	return g
}
