package doctor_test

import (
	"testing"

	"github.com/unavez/unavez/internal/database/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }
