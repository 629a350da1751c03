package cluster

import (
	"context"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// podInformer starts an informer on a namespace. It gets its events from watcher, if there is one, and then from the server.
func podInformer(t *testing.T, namespace string, watcher watch.Interface, handler cache.ResourceEventHandler) corelisters.PodLister {
	t.Helper()
	pods := kubernetes.NewForConfigOrDie(config).CoreV1().Pods(namespace)
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return pods.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if first := watcher; first != nil {
				watcher = nil
				return first, nil
			}
			return pods.Watch(ctx, options)
		},
	}
	informer := cache.NewSharedIndexInformer(listsFirst{source}, new(corev1.Pod), 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	_, err := informer.AddEventHandler(handler)
	must(t, err)
	go informer.RunWithContext(t.Context())
	eventually(t, "the informer has synced", informer.HasSynced)
	return corelisters.NewPodLister(informer.GetIndexer())
}

// listsFirst keeps an informer from asking its watch for the first objects.
type listsFirst struct{ *cache.ListWatch }

func (listsFirst) IsWatchListSemanticsUnSupported() bool { return true }

func TestTombstone(t *testing.T) {
	t.Parallel()
	contrast(
		tombstoneBad, "panic: interface conversion: interface {} is cache.DeletedFinalStateUnknown, not *v1.Pod",
		tombstoneGood, "forgot web",
	).tell(t, func(t *testing.T, handler func(func(*corev1.Pod)) cache.ResourceEventHandler) (outcome string) {
		pod := create(t, &corev1.Pod{ObjectMeta: newMeta(t), Spec: podSpec()})
		broken, deleted := watch.NewFake(), make(chan any, 1)
		podInformer(t, pod.Namespace, broken, cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) { deleted <- obj }})
		remove(t, pod)
		broken.Error(&apierrors.NewResourceExpired("the watch is too far behind").ErrStatus)
		eventually(t, "the informer notices", func() bool { return len(deleted) > 0 })
		handler(func(pod *corev1.Pod) { outcome = "forgot " + pod.Name }).OnDelete(<-deleted)
		return outcome
	})
}

func TestCachemutate(t *testing.T) {
	t.Parallel()
	contrast(
		cachemutateBad, "cache true, server false",
		cachemutateGood, "cache false, server false",
	).tell(t, func(t *testing.T, cordoned func(corelisters.NodeLister, string) (*corev1.Node, error)) string {
		node := create(t, &corev1.Node{ObjectMeta: metav1.ObjectMeta{GenerateName: "node-"}})
		informer := coreinformers.NewNodeInformer(kubernetes.NewForConfigOrDie(config), 0, nil)
		go informer.RunWithContext(t.Context())
		nodes := corelisters.NewNodeLister(informer.GetIndexer())
		eventually(t, "the informer has the node", func() bool {
			_, err := cordoned(nodes, node.Name)
			return err == nil
		})
		cached, err := nodes.Get(node.Name)
		must(t, err)
		return fmt.Sprintf("cache %v, server %v", cached.Spec.Unschedulable, stored(t, node).Spec.Unschedulable)
	})
}

// podsAndCache creates some labelled pods, and returns a cache of controller-runtime that has them.
func podsAndCache(t *testing.T) (namespace string, cached ctrlcache.Cache) {
	t.Helper()
	const count = 6
	namespace = newNamespace(t)
	for range count {
		create(t, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "web-", Labels: map[string]string{"app": "web"}}, Spec: podSpec()})
	}
	cached, err := ctrlcache.New(config, ctrlcache.Options{DefaultNamespaces: map[string]ctrlcache.Config{namespace: {}}})
	must(t, err)
	go cached.Start(t.Context()) //nolint:errcheck // The wait below fails then.
	eventually(t, "the cache has the pods", func() bool {
		var pods corev1.PodList
		return cached.List(t.Context(), &pods) == nil && len(pods.Items) == count
	})
	return namespace, cached
}

func TestControllerRuntimeCopiesUnlessToldNotTo(t *testing.T) {
	t.Parallel()
	_, cached := podsAndCache(t)
	marked := func(options ...client.ListOption) int {
		var pods corev1.PodList
		must(t, cached.List(t.Context(), &pods, options...))
		pods.Items[0].Labels["marked"] = "true"
		must(t, cached.List(t.Context(), &pods, client.HasLabels{"marked"}))
		return len(pods.Items)
	}
	expect(t, "changed in the cache", marked(), 0)
	expect(t, "changed in the cache without the copy", marked(client.UnsafeDisableDeepCopy), 1)
}

func TestOnlyTheServerListsInOrder(t *testing.T) {
	t.Parallel()
	namespace, cached := podsAndCache(t)
	lister := podInformer(t, namespace, nil, cache.ResourceEventHandlerFuncs{})
	varies := func(list func() []*corev1.Pod) bool {
		orders := sets.New[string]()
		for range 50 {
			var names string
			for _, pod := range list() {
				names += pod.Name
			}
			orders.Insert(names)
		}
		return len(orders) > 1
	}
	from := func(reader client.Reader) func() []*corev1.Pod {
		return func() (items []*corev1.Pod) {
			var pods corev1.PodList
			must(t, reader.List(t.Context(), &pods, client.InNamespace(namespace)))
			for _, pod := range pods.Items {
				items = append(items, &pod)
			}
			return items
		}
	}
	expect(t, "the server's order varies", varies(from(admin)), false)
	expect(t, "the cache's order varies", varies(from(cached)), true)
	expect(t, "a lister's order varies", varies(func() []*corev1.Pod {
		pods, err := lister.List(labels.Everything())
		must(t, err)
		return pods
	}), true)
}
