package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const exampleOperator = "../examples/operator"

// TestLeastRole runs the example operator under the role that ctrlvet prints, and then without each of its verbs.
func TestLeastRole(t *testing.T) {
	t.Parallel()
	ctrlvet, operator := build(t, "../cmd/ctrlvet"), build(t, exampleOperator)
	crd, err := os.ReadFile(exampleOperator + "/deploy/crd.yaml")
	must(t, err)
	installCRD(t, string(crd))
	cache := t.TempDir()
	run := func(t *testing.T, args ...string) string {
		cmd := exec.CommandContext(t.Context(), ctrlvet, args...)
		cmd.Dir, cmd.Stderr, cmd.Env = exampleOperator, t.Output(), append(os.Environ(), "CTRLVET_CACHE="+cache)
		out, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
			must(t, err)
		}
		return string(out)
	}
	roleFile := filepath.Join(t.TempDir(), "role.yaml")
	findings := func(t *testing.T, role *rbacv1.ClusterRole) string {
		text, err := yaml.Marshal(role)
		must(t, err)
		must(t, os.WriteFile(roleFile, text, 0o666))
		return run(t, "-only=rbac", "-rbac.sources="+roleFile)
	}
	least := new(rbacv1.ClusterRole)
	must(t, yaml.UnmarshalStrict([]byte(run(t, "rbac", "-format=yaml")), least))

	t.Run("whole", func(t *testing.T) {
		if found := findings(t, least); found != "" {
			t.Errorf("ctrlvet finds fault with its own role:\n%s", found)
		}
		site, log := newWebsite(t), startOperator(t, operator, least.Rules)
		eventually(t, "the Website has its Deployment and its status", func() bool {
			failed, _, _ := unstructured.NestedString(stored(t, site).Object, "status", "failedPod")
			return failed != "" && admin.Get(t.Context(), client.ObjectKeyFromObject(site), new(appsv1.Deployment)) == nil
		})
		if strings.Contains(log(), "forbidden") {
			t.Errorf("the server refuses something:\n%s", log())
		}
	})
	for i, rule := range least.Rules {
		for j, verb := range rule.Verbs {
			resource := rule.Resources[0]
			t.Run("without "+verb+" "+resource, func(t *testing.T) {
				role := least.DeepCopy()
				if role.Rules[i].Verbs = slices.Delete(role.Rules[i].Verbs, j, j+1); len(rule.Verbs) == 1 {
					role.Rules = slices.Delete(role.Rules, i, i+1)
				}
				plural, _, _ := strings.Cut(resource, "/")
				if found := findings(t, role); !regexp.MustCompile(fmt.Sprintf(`needs [a-z ]*%s[a-z ]* on %s.* lacks (it|%[1]s)\b`, verb, plural)).MatchString(found) {
					t.Errorf("ctrlvet does not report it, but:\n%s", found)
				}
				refusal := regexp.MustCompile(fmt.Sprintf(`is forbidden: .*cannot %s resource \\?"%s\\?"`, verb, resource))
				if strings.HasSuffix(resource, "/finalizers") {
					refusal = regexp.MustCompile(`is forbidden: cannot set blockOwnerDeletion`)
				}
				newWebsite(t)
				log := startOperator(t, operator, role.Rules)
				eventually(t, "the server refuses it", func() bool { return refusal.MatchString(log()) })
			})
		}
	}
}

func build(t *testing.T, dir string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "program")
	if out, err := exec.CommandContext(t.Context(), "go", "-C", dir, "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", dir, err, out)
	}
	return binary
}

// newWebsite creates one with a failed pod, so that its status changes. It is deleted before the next operator starts.
func newWebsite(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	meta := newMeta(t)
	create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: meta.Namespace, Name: "default"}})
	meta.Labels = map[string]string{"web.example.com/site": meta.Name}
	pod := create(t, &corev1.Pod{ObjectMeta: meta, Spec: podSpec()})
	pod.Status.Phase = corev1.PodFailed
	must(t, admin.Status().Update(t.Context(), pod))
	site := create(t, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "web.example.com/v1", "kind": "Website",
		"metadata": map[string]any{"namespace": meta.Namespace, "name": meta.Name},
		"spec":     map[string]any{"image": "web:1", "podLabels": map[string]any{"tier": "web"}},
	}})
	t.Cleanup(func() { must(t, admin.Delete(context.Background(), site)) })
	return site
}

// startOperator runs the binary under the rules until the test ends, and returns a reader of its log.
func startOperator(t *testing.T, binary string, rules []rbacv1.PolicyRule) func() string {
	t.Helper()
	as, dir := serviceAccount(t, rules...), t.TempDir()
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: as.Host, CertificateAuthorityData: as.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {ClientCertificateData: as.CertData, ClientKeyData: as.KeyData, Impersonate: as.Impersonate.UserName}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, filepath.Join(dir, "kubeconfig")))
	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	cmd := exec.CommandContext(t.Context(), binary)
	// An informer that streams its first list needs the verb list only on a server that cannot.
	cmd.Stderr, cmd.Env = log, []string{"KUBECONFIG=" + filepath.Join(dir, "kubeconfig"), "KUBE_FEATURE_WatchListClient=false"}
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // it is killed
		log.Close()
	})
	return func() string {
		text, err := os.ReadFile(log.Name())
		must(t, err)
		return string(text)
	}
}
