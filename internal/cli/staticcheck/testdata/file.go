//lint:file-ignore SA4000 on purpose

package directives

func _(n int) bool { return n == n }
