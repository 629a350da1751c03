// Package frameworks holds findings that depend on the helpers of Cluster API, Flux and Knative.
package frameworks

import (
	"context"
	"strings"

	"dario.cat/mergo"
	fluxconditions "github.com/fluxcd/pkg/runtime/conditions"
	fluxpatch "github.com/fluxcd/pkg/runtime/patch"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/set"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/kmeta"
	"knative.dev/pkg/kmp"
	"sigs.k8s.io/cluster-api/util"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/cluster-api/util/patch"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// +kubebuilder:subresource:status
type Well struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WellSpec   `json:"spec"`
	Status WellStatus `json:"status"`
}

type WellSpec struct {
	Depth int32 `json:"depth"`
}

type WellStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

func (w *Well) DeepCopyObject() runtime.Object        { panic("never run") }
func (w *Well) GetConditions() []metav1.Condition     { return w.Status.Conditions }
func (w *Well) SetConditions(list []metav1.Condition) { w.Status.Conditions = list }

type Digger struct{ client.Client }

func (d *Digger) BothPartsThroughAHelper(ctx context.Context, well *Well) error {
	helper, err := patch.NewHelper(well, d.Client)
	if err != nil {
		return err
	}
	well.Spec.Depth++
	conditions.Set(well, metav1.Condition{Type: "Ready"})
	return helper.Patch(ctx, well)
}

func (d *Digger) ConditionThenUpdate(ctx context.Context, well *Well) error {
	fluxconditions.MarkTrue(well, "Ready", "Dug", "")
	return d.Update(ctx, well) // want lostupdate/status
}

func (d *Digger) ConditionInTheOrderOfAMap(well *Well, dry set.Set[string]) {
	fluxconditions.MarkFalse(well, "Ready", "Dry", "%s", strings.Join(dry.UnsortedList(), ",")) // want maporder
}

func (d *Digger) HelpersChangeNothing(ctx context.Context, key client.ObjectKey) {
	var well Well
	if d.Get(ctx, key, &well) != nil {
		return
	}
	base := client.MergeFrom(&well)
	if well.Spec.Depth++; !annotations.HasPaused(&well) && fluxconditions.IsReady(&well) {
		_ = d.Patch(ctx, &well, base) // want patchbase
	}
}

func HiddenNotFound(ctx context.Context, patcher *fluxpatch.SerialPatcher, well *Well) error {
	return client.IgnoreNotFound(patcher.Patch(ctx, well)) // want notfound/flattened
}

func (d *Digger) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var well Well
	if err := d.Get(ctx, req.NamespacedName, &well); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	patcher := fluxpatch.NewSerialPatcher(&well, d.Client)
	if controllerutil.RemoveFinalizer(&well, "example.com/well") {
		return ctrl.Result{}, utilerrors.FilterOut(patcher.Patch(ctx, &well), apierrors.IsNotFound)
	}
	fluxconditions.MarkTrue(&well, "Ready", "Dug", "")
	return ctrl.Result{}, patcher.Patch(ctx, &well) // want notfound/write
}

func (d *Digger) owners(ctx context.Context, well *Well) string {
	cluster, err := util.GetOwnerCluster(ctx, d.Client, well.ObjectMeta)
	if err != nil {
		return ""
	}
	machine, _ := util.GetMachineByName(ctx, d.Client, well.Namespace, well.Name)
	name := cluster.Name       // want nilfield/absent
	return name + machine.Name // want emptyobject
}

func knativeMaps(app *appsv1.Deployment, labels map[string]string) {
	app.Labels = kmeta.UnionMaps(labels)
	app.Spec.Template.Labels = app.Labels
	app.Spec.Template.Labels["depth"] = "3" // want sharedmap
}

func diffOfAnEmptyLiteral(other *corev1.Pod) {
	pod := &corev1.Pod{}
	if diff, _ := kmp.SafeDiff(pod, other); diff != "" {
		pod.Labels["differs"] = "true" // want nilmap
	}
}

func knativeHandler() cache.ResourceEventHandler {
	return controller.HandleAll(func(obj any) {
		if object, ok := obj.(*unstructured.Unstructured); ok {
			unstructured.RemoveNestedField(object.Object, "status") // want cachemutate
		}
	})
}

func mergedIntoTheCache(pods corelisters.PodNamespaceLister, defaults corev1.PodSpec) {
	if pod, err := pods.Get("pump"); err == nil {
		_ = mergo.Merge(&defaults, pod.Spec)
		_ = mergo.Merge(&pod.Spec, defaults) // want cachemutate
	}
}
