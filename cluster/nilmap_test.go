package cluster

import (
	"context"
	"fmt"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

type byKey = func(context.Context, client.Client, client.ObjectKey) error

func TestNilmap(t *testing.T) {
	t.Parallel()
	contrast(
		nilmapBad, "panic: assignment to entry in nil map",
		nilmapGood, "ok map[example.com/paused:true]",
	).tell(t, func(t *testing.T, pause byKey) string {
		app := newDeployment(t)
		app.Annotations = map[string]string{}
		err := pause(t.Context(), admin, client.ObjectKeyFromObject(create(t, app)))
		return fmt.Sprint(reason(err), " ", stored(t, app).Annotations)
	})
}
