//go:build unix

package locks_test

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestASecretInACommandReachesNoOtherChatAndNoListing(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w = w.In(w.Repo("shop"))
	w.Set("resourceRules", []map[string]string{{"name": "prod", "pattern": `^deploy\b`}})
	w.Set("replyAfterSeconds", 0.3)
	deploy := w.Script(filepath.Join(w.Root, "deploy"), "exec sleep 1000")
	done := filepath.Join(w.Root, "done")
	migrate := w.Script(filepath.Join(w.Root, "migrate"), "until [ -e "+done+" ]; do sleep 0.2; done")
	holder, waiter := w.Session(), w.Session()
	holder.Do(":bg multichat lease run --owner robot --resource db -- " + migrate + " --token hush1")
	holder.Do(":bg multichat lock cache -- " + migrate + " https://me:hush2@example.invalid/?key=hush3")
	holder.Send("cd . && API_KEY=hush4 " + deploy + " bare --password=hush5")
	w.Run("session", "--detach", "--", deploy, "--api-key=hush6").OK()
	w.AwaitRow(holder.ID, func(row rig.Row) bool { return strings.Join(row.Resources, " ") == "cache db prod" })

	for line, program := range map[string]string{deploy: "deploy", "multichat lock cache -- true": "migrate", "multichat lock db -- true": "migrate"} {
		reply := waiter.Send(line)
		for reply.State == "RUNNING" {
			reply = waiter.Send(":wait")
		}
		rig.Contains(t, reply.Status, "CHAT-1 ("+program+")")
		waiter.Finish(waiter.Send(":interrupt"))
	}
	rig.Omits(t, waiter.Stdout()+w.Run("logs", waiter.ID).OK().Stdout, "hush", "bare")

	w.Run("close", "CHAT-3", "--yes").OK()
	w.Set("backends", []map[string]any{{"name": "far", "url": "http://127.0.0.1:1/v1?key=hush7", "start": []string{"serve", "--api-key", "hush8"}}, {"name": "off", "url": "http://127.0.0.1:1/v1?key=hush7"}})
	w.Set("projects", []map[string]string{{"path": w.User, "setup": "NPM_TOKEN=hush9 npm ci"}})
	for _, listing := range []string{"status", "locks", "lease list", "history", "backend list", "backend status", "project list", "config show"} {
		text, data := w.Run(strings.Fields(listing)...), w.Run(strings.Fields(listing+" --json")...)
		rig.Omits(t, text.Stdout+text.Stderr+data.Stdout, "hush")
		rig.Contains(t, data.Stdout, "***")
	}
	rig.Contains(t, w.Run("config", "get", "backends").OK().Stdout, "hush7", "hush8")
	w.Write(done, "")
	w.AwaitRow(holder.ID, func(row rig.Row) bool { return string(row.Lease) == `"NONE"` })
}
