package restricted

import (
	"path/filepath"
	"regexp"
	"testing"

	"multichat/test/rig"
)

func TestOffLetsAServerOfTheAccountSave(t *testing.T) {
	m := online(t)
	server := filepath.Join(m.inbox, "server")
	m.Write(server, `trap 'echo asked >> $0.log; asked=1' TERM; touch $0.up
until [ -n "$asked" ]; do sleep 0.05; done; sleep 5; echo saved >> $0.log`)
	start := regexp.MustCompile(`(?m)^ +(\S+ session .*)$`).FindStringSubmatch(m.Run("prompt", "--project", m.repo).OK().Stdout)[1]
	m.chat("{ echo ':bg sh " + server + "'; sleep 600; } | " + start + " >/dev/null &")
	m.Await(server + ".up")
	m.Run("remote", "off").OK()
	rig.Equal(t, "what the server did", m.Read(server+".log"), "asked\nsaved\n")
	rig.Equal(t, "the account's processes", len(processesOf(m.account)), 0)
}
