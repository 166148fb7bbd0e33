package api

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestARoomWithAProjectNeedsAServerThatAllowsCommands(t *testing.T) {
	w := world(t)
	create := args{"name": "r", "models": []string{"local/alpha", "local/beta"}, "project": w.Repo("shop"), "allowCommands": true, "tools": true}
	const refused = "COMMANDS_NOT_ALLOWED"
	s := serve(w)
	limited, trusted := goClient(t, s.transport()), goClient(t, stdio(w, "--allow-commands"))
	limited.refuses(refused, "create_room", create)
	made := trusted.call("create_room", create)
	rig.Equal(t, "the session", made.get("chats", 0, "session"), w.Status().Sessions[0].ID)
	trusted.call("broadcast", args{"room": "r", "text": "hello", "wait": true})

	for tool, more := range map[string]args{
		"broadcast": {"text": "x"}, "send_message": {"chat": "1", "text": "x"}, "retry_room": {}, "regenerate": {}, "edit_prompt": {"text": "x"},
		"update_room": {"system": "x"}, "add_chat": {}, "update_chat": {"chat": "1", "developer": "x"}, "clear_chat": {"chat": "1"}, "delete_chat": {"chat": "1"},
		"archive_room": {}, "delete_room": {"confirm": "r"},
	} {
		more["room"] = "r"
		limited.refuses(refused, tool, more)
	}
	action := decode(t, w.Run("room", "chat", "action", "r", "1", "--json").OK().Stdout)
	host := s
	host.token = action.get("secret")
	path := strings.Join([]string{"/actions", made.get("id"), made.get("chats", 0, "id"), "send_to_chat"}, "/")
	host.do("POST", path, `{"targets":["Chat 2"],"prompt":"x"}`).refused(400, refused)

	limited.call("compile_room", args{"room": "r"})
	limited.call("stop_room", args{"room": "r"})
	rig.Equal(t, "the messages", limited.call("get_room", args{"room": "r"}).get("chats", 1, "messageCount"), "2")
	trusted.call("delete_room", args{"room": "r", "confirm": "r"})
	limited.refuses(refused, "restore_room", args{"room": "r"})
}
