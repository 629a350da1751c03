package integration

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestActionAnnotatesAndFails(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	// GitHub places an annotation by its path from the root of the repository.
	p.runAction(map[string]string{"working-directory": "operator"}).
		expect(t, 3, "::error file=operator/controller/pods.go,line=7,")
}

func TestActionPassesItsInputs(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.runAction(map[string]string{"working-directory": "operator", "packages": "./api"}).expect(t, 0)
	p.runAction(map[string]string{"working-directory": "operator", "args": "-exclude pods.go -exclude m*.go"}).expect(t, 0)
}

// runAction runs the steps of action.yml as GitHub's runner does, in the directory above the project.
func (p *project) runAction(inputs map[string]string) result {
	p.t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Dir string `yaml:"working-directory"`
				Env map[string]string
			}
		}
	}
	check(p.t, yaml.Unmarshal([]byte(readFile(p.t, filepath.Join(repository, "action.yml"))), &action))
	expressions := []string{"${{ github.action_path }}", repository}
	for name, input := range action.Inputs {
		expressions = append(expressions, "${{ inputs."+name+" }}", cmp.Or(inputs[name], input.Default))
	}
	expand := strings.NewReplacer(expressions...).Replace

	workspace, temp := filepath.Dir(p.dir), p.t.TempDir()
	var last result
	for _, step := range action.Runs.Steps {
		if step.Run == "" {
			continue // another action, which only GitHub can run
		}
		cmd := p.command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step.Run))
		if cmd.Dir = expand(step.Dir); !filepath.IsAbs(cmd.Dir) {
			cmd.Dir = filepath.Join(workspace, cmd.Dir)
		}
		cmd.Env = append(cmd.Env, "RUNNER_TEMP="+temp, "GITHUB_WORKSPACE="+workspace)
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+expand(value))
		}
		if last = run(p.t, cmd); last.status != 0 {
			break
		}
	}
	return last
}
