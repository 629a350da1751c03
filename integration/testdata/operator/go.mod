module example.com/operator

// Before 1.22 a loop has one variable for all iterations.
go 1.21

require example.com/labels v1.2.0

replace example.com/labels => ../labels
