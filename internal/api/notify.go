package api

import "github.com/unavez/unavez/internal/wire"

func notifyRoutes(*wire.Dialect) []route { return nil }
