// Package projects starts sessions in small projects of each kind, with the real
// tools, and checks that each project's own commands work on the session's code.
package projects

import (
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
