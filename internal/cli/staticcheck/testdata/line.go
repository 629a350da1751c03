package directives

func _(n int) {
	//lint:ignore SA4000 on purpose
	_ = n == n
	_ = n == n // want "identical expressions"

	//lint:ignore SA1019,sa4* a list, a pattern and lower case
	_ = n == n

	//lint:ignore SA1019 another check
	_ = n == n // want "identical expressions"

	//lint:ignore SA4000
	_ = n == n // want "identical expressions"
}
