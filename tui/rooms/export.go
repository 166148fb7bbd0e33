package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func exportRoom(c *pane.Context, id room.ID) tea.Cmd {
	file := kit.Filled(filepath.Join(c.Folder, string(id)+".md"), kit.Field{Label: "File", Help: "A new file: Markdown, or JSON if it ends in .json"})
	by := kit.Filled("chat", kit.Field{Label: "Group by", Choices: []kit.Choice{{Name: "each chat in turn", Value: "chat"}, {Name: "each prompt, with all answers", Value: "prompt"}}})
	return c.Ask(c.ChangeForm("Export the room", "Export", []*kit.Field{file, by}, func(*kit.Reading) kit.FormChange {
		path, request := config.Project{Path: file.String()}.Folder(), ops.ExportRequest{Room: string(id), By: by.String()}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			if strings.EqualFold(filepath.Ext(path), ".json") {
				request.Format = "json"
			}
			export, err := ops.ExportRoom.Run(ctx, c.Home, request)
			if err != nil {
				return nil, err
			}
			return func() tea.Cmd { return c.Toast.Say(kit.Good, "Wrote "+path) }, writeExport(path, export)
		}
	}))
}

func writeExport(path string, export ops.Export) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fault.Invalid("EXPORT_FAILED", "%w", err).Next("Name a file that does not exist yet, in a folder that does.")
	}
	if export.Room != nil {
		encoder := json.NewEncoder(file)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(export.Room)
	} else {
		_, err = file.WriteString(export.Markdown)
	}
	return errors.Join(err, file.Close())
}
