module github.com/unavez/unavez/sdk/go

go 1.24
