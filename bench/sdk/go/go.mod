module github.com/unavez/unavez/bench/sdk/go

go 1.24

require github.com/unavez/unavez/sdk/go v0.0.0

replace github.com/unavez/unavez/sdk/go => ../../../sdk/go
