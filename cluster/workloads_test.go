package cluster

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
)

// Stories about the spec of a workload.

// A new generation of a Deployment's template restarts its pods.
func TestMaporder(t *testing.T) {
	t.Parallel()
	contrast(maporderBad, "restarts true", maporderGood, "restarts false").tell(t, func(t *testing.T, setEnv func(*corev1.Container, map[string]string)) string {
		reconciled := func(app *appsv1.Deployment) *appsv1.Deployment {
			app.Spec.Template.Spec = podSpec()
			setEnv(&app.Spec.Template.Spec.Containers[0], map[string]string{"A": "1", "B": "2", "C": "3", "D": "4", "E": "5", "F": "6"})
			return app
		}
		app := create(t, reconciled(newDeployment(t)))
		for range 30 {
			must(t, admin.Update(t.Context(), reconciled(app)))
		}
		return fmt.Sprint("restarts ", app.Generation > 1)
	})
}

func TestApplyKeepsTheOrderThatItIsSent(t *testing.T) {
	t.Parallel()
	meta, labels := newMeta(t), map[string]string{"app": "web"}
	generation := func(first, second string) int64 {
		container := corev1ac.Container().WithName("web").WithImage("web").WithEnv(corev1ac.EnvVar().WithName(first), corev1ac.EnvVar().WithName(second))
		app := appsv1ac.Deployment(meta.Name, meta.Namespace).WithSpec(appsv1ac.DeploymentSpec().
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).WithSpec(corev1ac.PodSpec().WithContainers(container))))
		must(t, admin.Apply(t.Context(), app, manager))
		return *app.Generation
	}
	expect(t, "the generations", []int64{generation("A", "B"), generation("A", "B"), generation("B", "A")}, []int64{1, 1, 2})
}

func TestSharedmap(t *testing.T) {
	t.Parallel()
	contrast(sharedmapBad, "Invalid", sharedmapGood, "ok").tell(t, func(t *testing.T, setLabels func(*appsv1.DeploymentSpec, string, string)) string {
		app := newDeployment(t)
		setLabels(&app.Spec, "web", "1")
		setLabels(&create(t, app).Spec, "web", "2")
		return reason(admin.Update(t.Context(), app))
	})
}

func TestPtrcompare(t *testing.T) {
	t.Parallel()
	contrast(ptrcompareBad, "true", ptrcompareGood, "false").tell(t, func(t *testing.T, needsScaling func(_, _ *appsv1.Deployment) bool) string {
		desired := newDeployment(t)
		desired.Spec.Replicas = new(int32(2))
		return fmt.Sprint(needsScaling(create(t, desired.DeepCopy()), desired))
	})
}

func TestNilfield(t *testing.T) {
	t.Parallel()
	contrast(
		nilfieldBad, "panic: runtime error: invalid memory address or nil pointer dereference",
		nilfieldGood, "false",
	).tell(t, func(t *testing.T, sameDeadline func(_, _ *corev1.PodSpec) bool) string {
		old := create(t, &corev1.Pod{ObjectMeta: newMeta(t), Spec: podSpec()})
		updated := old.DeepCopy()
		updated.Spec.ActiveDeadlineSeconds = new(int64(60))
		must(t, admin.Update(t.Context(), updated))
		return fmt.Sprint(sameDeadline(&old.Spec, &updated.Spec))
	})
}
