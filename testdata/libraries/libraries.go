// Package libraries pins the libraries that ctrlvet's tables and docs speak of, for the tests of both.
package libraries

import (
	_ "github.com/evanphx/json-patch/v5"
	_ "github.com/google/go-cmp/cmp"
	_ "github.com/hashicorp/go-multierror"
	_ "github.com/onsi/ginkgo/v2"
	_ "github.com/pkg/errors"
	_ "github.com/samber/lo"
	_ "github.com/spf13/cobra"
	_ "go.uber.org/multierr"
	_ "golang.org/x/exp/maps"
	_ "golang.org/x/sync/errgroup"
	_ "gomodules.xyz/jsonpatch/v2"
	_ "gopkg.in/evanphx/json-patch.v4"
	_ "gopkg.in/yaml.v2"
	_ "gopkg.in/yaml.v3"
	_ "k8s.io/utils/set"
	_ "knative.dev/pkg/controller"
	_ "knative.dev/pkg/kmp"
	_ "knative.dev/pkg/ptr"
	_ "sigs.k8s.io/cluster-api/util/annotations"
	_ "sigs.k8s.io/cluster-api/util/deprecated/v1beta1/patch"
	_ "sigs.k8s.io/cluster-api/util/labels"
	_ "sigs.k8s.io/controller-runtime"
	_ "sigs.k8s.io/controller-runtime/pkg/client/fake"
)
