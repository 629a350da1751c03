package cluster

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

var update = flag.Bool("update", false, "rewrite the generated tables from the server's answers")

// All tests share one server, which has no controllers, scheduler or nodes.
var (
	// config is that of an administrator.
	config *rest.Config
	// admin reads from the server, with no cache.
	admin client.WithWatch
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	if err := withServer(func() { m.Run() }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withServer(run func()) error {
	server, etcd := new(envtest.APIServer), new(envtest.Etcd)
	var err error
	if server.Path, err = program("kube-apiserver"); err != nil {
		return err
	}
	if etcd.Path, err = program("etcd"); err != nil {
		return err
	}
	server.SecureServing.Address = loopback
	server.Configure().
		Set("advertise-address", loopback).
		Set("endpoint-reconciler-type", "none").
		Set("authorization-mode", "RBAC").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	env := &envtest.Environment{
		ControlPlane:             envtest.ControlPlane{APIServer: server, Etcd: etcd},
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
		// Or else a variable of the environment could aim the tests at a cluster in use.
		UseExistingCluster: new(false),
	}
	if config, err = env.Start(); err != nil {
		return err
	}
	if admin, err = client.NewWithWatch(config, client.Options{}); err == nil {
		run()
	}
	return errors.Join(err, env.Stop())
}

const loopback = "127.0.0.1"

func program(name string) (string, error) {
	path, err := exec.LookPath(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name))
	if err != nil {
		return "", fmt.Errorf("%w: run `micromamba create -p DIR -c conda-forge kubernetes-server etcd`, and set KUBEBUILDER_ASSETS=DIR/bin", err)
	}
	return path, nil
}
