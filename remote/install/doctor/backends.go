package doctor

import (
	"context"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/remote/llm"
)

func (d *Doctor) backends(ctx context.Context) {
	backends := d.servers.List()
	if len(backends) == 0 {
		d.wrong("Backends", Note, say("there are none"), "Only rooms need one: multichat backend add looks for servers on this machine.")
	}
	const what, mend = "its chats will get no answer", "multichat backend status says what is wrong with it."
	for i, backend := range backends {
		check := say("Backend %v", private(backend.Name, say("%v", i+1)))
		if usual := oneOf(backend.Name, "llama", "ollama", "lmstudio", "vllm", "librechat", "local", "openai", "anthropic", "gemini", "openrouter", "deepseek", "mistral", "azure"); usual != "" {
			check = say("Backend %v", private(backend.Name, say("%v", usual)))
		}
		d.Busy("Asking " + backend.Name)
		if d.Turn {
			began := time.Now()
			if model, err := d.turn(ctx, backend); err != nil {
				d.add(trouble(check, Failed, err, what, mend))
			} else {
				d.add(Finding{Check: check, Level: OK, Detail: say("%v answered in %v", private(string(model), say("its first model")), lasting(time.Since(began)))})
			}
		} else if status := d.servers.StatusOf(ctx, backend); status.State == llm.Stopped {
			d.add(Finding{check, Note, say("it is stopped"), say("It starts when a chat needs it. multichat doctor --turn starts and tries it.")})
		} else if status.Problem != nil {
			d.add(trouble(check, Note, status.Problem.Err(), what, mend))
		} else {
			d.add(Finding{Check: check, Level: OK, Detail: count(len(status.Models), "model")})
		}
	}
}

func (d *Doctor) turn(ctx context.Context, backend config.Backend) (room.ModelName, error) {
	if backend.Managed() {
		if _, err := d.servers.Start(ctx, backend.Name, nil); err != nil {
			return "", err
		}
	}
	models, err := d.servers.ModelsOf(ctx, backend)
	if err != nil {
		return "", err
	}
	if len(models) == 0 {
		return "", fault.Failed("MODEL_NOT_FOUND", "%s lists no model", backend.Name).Next("Load one on the server, or name yours: multichat backend edit %s --model NAME", backend.Name)
	}
	model, err := d.servers.Open(ctx, models[0])
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, backend.Patience(),
		fault.Failed("TIMEOUT", "%s did not answer in %s", models[0], plain.Duration(backend.Patience())).Next("See the server's log."))
	defer cancel()
	_, err = model.Respond(ctx, room.Request{Once: true, Messages: []room.Message{{Role: room.RoleUser, Content: "Reply with one word: OK"}}}, func(room.Delta) {})
	return models[0], err
}
