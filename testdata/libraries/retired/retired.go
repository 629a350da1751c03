// Package retired pins libraries and versions that only older projects use, for the tests of ctrlvet's tables.
package retired

import (
	_ "github.com/evanphx/json-patch"
	_ "github.com/ghodss/yaml"
	_ "github.com/golang/glog"
	_ "github.com/onsi/ginkgo"
	_ "k8s.io/client-go/util/workqueue"
	_ "k8s.io/klog"
)
