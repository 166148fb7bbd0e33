package api

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"multichat/engine/ops"
	"multichat/engine/room"
)

// An Action gives a model's host, such as LibreChat, the cross-chat tools of one chat.
type Action struct {
	room.Credential
	// URL is that of its OpenAPI document, with the secret.
	URL string `json:"url"`

	base string
}

// ChatAction is the Action of a chat.
func ChatAction(ctx context.Context, home *ops.Home, request ops.CredentialRequest) (Action, error) {
	c, err := ops.GetCredential.Run(ctx, home, request)
	base := cmp.Or(home.Settings().PublicURL, "http://"+UsualAddress)
	return Action{Credential: c, URL: base + actionPath(c, actionDocument) + "?secret=" + c.Secret, base: base}, err
}

const actionDocument = "openapi.json"

func actionPath(c room.Credential, leaf string) string {
	return "/actions/" + string(c.Room) + "/" + string(c.Chat) + "/" + leaf
}

// Schema is the Action's OpenAPI document. It does not hold the secret.
func (a Action) Schema() []byte {
	outputs := map[string]*jsonschema.Schema{
		room.ToolList: outputSchema(reflect.TypeFor[room.Roster]()), room.ToolInspect: outputSchema(reflect.TypeFor[room.Inspection]()), room.ToolSend: outputSchema(reflect.TypeFor[room.Delivery]()),
	}
	var table []operation
	for _, tool := range ops.ChatTools() {
		op := operation{name: tool.Name, description: tool.Description, method: "POST", path: actionPath(a.Credential, tool.Name), output: outputs[tool.Name]}
		_ = json.Unmarshal(tool.Parameters, &op.input) // a constant
		table = append(table, op)
	}
	return encode(document("MultiChat cross-chat tools", "The tools of one chat. Authenticate with its secret as a Bearer API key.", "1", a.base, table), "  ")
}

// routeActions adds the routes that a chat's secret opens, and the token does not.
func (s *Server) routeActions(mux *http.ServeMux) {
	mux.Handle("GET /actions/{room}/{chat}/"+actionDocument, s.gate(s.authorizeAction, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = w.Write(Action{Credential: credentialOf(r), base: cmp.Or(s.home.Settings().PublicURL, "http://"+r.Host)}.Schema())
	})))
	mux.Handle("POST /actions/{room}/{chat}/{tool}", s.gate(s.authorizeAction, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var value any
		caller, err := s.home.AsChat(credentialOf(r))
		if err == nil {
			arguments, _ := io.ReadAll(r.Body) // the gate has it in memory
			ctx := r.Context()
			if !s.options.AllowCommands {
				ctx = ops.WithoutCommands(ctx)
			}
			value, err = caller.Call(ctx, r.PathValue("tool"), string(arguments))
		}
		respond(w, value, err)
	})))
}

func (s *Server) authorizeAction(r *http.Request) error {
	_, err := s.home.AsChat(credentialOf(r))
	return err
}

func credentialOf(r *http.Request) room.Credential {
	secret := bearer(r)
	if r.Method == http.MethodGet { // a browser can open the document
		secret = cmp.Or(secret, r.URL.Query().Get("secret"))
	}
	return room.Credential{Room: room.ID(r.PathValue("room")), Chat: room.ChatID(r.PathValue("chat")), Secret: secret}
}
