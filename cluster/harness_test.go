package cluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 2 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, patience, true, func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

// newNamespace returns the name of an empty namespace.
func newNamespace(t *testing.T) string {
	t.Helper()
	return create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}).Name
}

// newMeta names an object in a namespace of its own.
func newMeta(t *testing.T) metav1.ObjectMeta {
	t.Helper()
	return metav1.ObjectMeta{Namespace: newNamespace(t), Name: "web"}
}

func create[T client.Object](t *testing.T, object T) T {
	t.Helper()
	must(t, admin.Create(t.Context(), object))
	return object
}

// stored returns the server's version of an object.
func stored[T any, P interface {
	*T
	client.Object
}](t *testing.T, object P) P {
	t.Helper()
	fresh := P(new(T))
	fresh.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	must(t, admin.Get(t.Context(), client.ObjectKeyFromObject(object), fresh))
	return fresh
}

func podSpec() corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web:1"}}}
}

// newDeployment returns a valid Deployment that is not yet created.
func newDeployment(t *testing.T) *appsv1.Deployment {
	t.Helper()
	return &appsv1.Deployment{ObjectMeta: newMeta(t), Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "web"}}, Spec: podSpec()},
	}}
}

// installCRD installs a manifest, and waits until it is served. It stays, so each test needs a kind or group of its own.
func installCRD(t *testing.T, manifest string) {
	t.Helper()
	crd := new(apiextensionsv1.CustomResourceDefinition)
	must(t, yaml.UnmarshalStrict([]byte(manifest), crd))
	_, err := envtest.InstallCRDs(config, envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}, MaxTime: patience})
	must(t, err)
}

// serviceAccount returns the configuration of a new account that has these rules in all namespaces, and no others.
func serviceAccount(t *testing.T, rules ...rbacv1.PolicyRule) *rest.Config {
	t.Helper()
	account := create(t, &corev1.ServiceAccount{ObjectMeta: newMeta(t)})
	// The authorizer learns of a role after a while. This rule shows when.
	probe := rbacv1.PolicyRule{Verbs: []string{"get"}, NonResourceURLs: []string{"/probe"}}
	role := create(t, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: account.Namespace}, Rules: append([]rbacv1.PolicyRule{probe}, rules...)})
	create(t, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
	})
	as := rest.CopyConfig(config)
	as.Impersonate.UserName = fmt.Sprintf("system:serviceaccount:%s:%s", account.Namespace, account.Name)
	eventually(t, "the role is in force", func() bool {
		return create(t, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:                  as.Impersonate.UserName,
			NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: probe.Verbs[0], Path: probe.NonResourceURLs[0]},
		}}).Status.Allowed
	})
	return as
}

func clientFor(t *testing.T, as *rest.Config) client.Client {
	t.Helper()
	c, err := client.New(as, client.Options{})
	must(t, err)
	return c
}

// A story runs two examples in the same scene, and compares what the scene says came of each.
type story[Example any] struct {
	bad, good Example
	// harm and wanted are the outcomes of bad and of good.
	harm, wanted string
}

// tell runs the story. The outcome of a scene that panics is "panic: " and the value.
func (s story[Example]) tell(t *testing.T, scene func(*testing.T, Example) string) {
	t.Helper()
	play := func(example Example, want string) func(*testing.T) {
		return func(t *testing.T) {
			if got := orPanic(func() string { return scene(t, example) }); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
	t.Run("bad", play(s.bad, s.harm))
	t.Run("good", play(s.good, s.wanted))
}

// contrast returns the story in which bad leads to harm, and good to wanted.
func contrast[Example any](bad Example, harm string, good Example, wanted string) story[Example] {
	return story[Example]{bad, good, harm, wanted}
}

func orPanic(run func() string) (outcome string) {
	defer func() {
		if value := recover(); value != nil {
			outcome = fmt.Sprint("panic: ", value)
		}
	}()
	return run()
}

// reason returns "ok", the server's reason for an error, such as "NotFound", or else the error's text.
func reason(err error) string {
	switch known := apierrors.ReasonForError(err); {
	case err == nil:
		return "ok"
	case known != metav1.StatusReasonUnknown:
		return string(known)
	}
	return err.Error()
}
