package cluster

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestAnAccountHasOnlyItsRules(t *testing.T) {
	t.Parallel()
	c := clientFor(t, serviceAccount(t, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get"}}))
	settings := create(t, &corev1.ConfigMap{ObjectMeta: newMeta(t)})
	must(t, c.Get(t.Context(), client.ObjectKeyFromObject(settings), settings))
	if got := reason(c.Delete(t.Context(), settings)); got != "Forbidden" {
		t.Errorf("Delete gives %s", got)
	}
}
