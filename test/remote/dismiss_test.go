//go:build unix

package remote

import (
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestASessionThatIsStoppedOnPurposeIsNotInterrupted(t *testing.T) {
	for _, stop := range []string{"off", "emergency-stop"} {
		t.Run(stop, func(t *testing.T) {
			d := newDoor(t)
			d.Set("stopGraceSeconds", 1)
			// It is busy and has no reader to lose, so it does not end by itself as Desktop Commander goes.
			chat := `(echo "touch draft; sleep 600") | "$0" session --project "$1" >/dev/null`
			d.open().tell(map[string]any{"input": "", "run": []string{"sh", "-c", chat, rig.Binary(t), d.Repo("shop")}})
			d.AwaitRow(d.AwaitSessions(1)[0].ID, func(row rig.Row) bool { return row.Workspace != "" && d.Exists(filepath.Join(row.Workspace, "draft")) })
			d.Run("remote", stop)
			d.AwaitSessions(0)
			rig.Omits(t, d.Run("history").OK().Stdout, "INTERRUPTED", "end of input", "went away")
		})
	}
}
