// Package verify has only tests. They hold the analyzers against what really happens: the docs'
// examples run on a fake client, patches are applied, and generated programs run on all their inputs.
package verify
