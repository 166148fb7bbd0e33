package llm

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
)

const azure = "azure"

// Usual is the services that need only their name, but for Azure, where each account has its own address.
func Usual() []config.Backend {
	return []config.Backend{
		{Name: "openai", URL: "https://api.openai.com/v1", KeyEnv: "OPENAI_API_KEY"},
		{Name: "anthropic", URL: "https://api.anthropic.com/v1", KeyEnv: "ANTHROPIC_API_KEY"},
		{Name: "gemini", URL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyEnv: "GEMINI_API_KEY"},
		{Name: "openrouter", URL: "https://openrouter.ai/api/v1", KeyEnv: "OPENROUTER_API_KEY"},
		{Name: "deepseek", URL: "https://api.deepseek.com/v1", KeyEnv: "DEEPSEEK_API_KEY"},
		// It gives the usage unasked, so this saves each turn a refusal.
		{Name: "mistral", URL: "https://api.mistral.ai/v1", KeyEnv: "MISTRAL_API_KEY", Params: config.Params{"stream_options": nil}},
		{Name: azure, KeyEnv: "AZURE_OPENAI_API_KEY"},
		{Name: "groq", URL: "https://api.groq.com/openai/v1", KeyEnv: "GROQ_API_KEY"},
		{Name: "xai", URL: "https://api.x.ai/v1", KeyEnv: "XAI_API_KEY"},
		{Name: "cerebras", URL: "https://api.cerebras.ai/v1", KeyEnv: "CEREBRAS_API_KEY"},
		{Name: "together", URL: "https://api.together.xyz/v1", KeyEnv: "TOGETHER_API_KEY"},
		{Name: "fireworks", URL: "https://api.fireworks.ai/inference/v1", KeyEnv: "FIREWORKS_API_KEY"},
		{Name: "ollama", URL: "http://127.0.0.1:11434/v1"},
		{Name: "lmstudio", URL: "http://127.0.0.1:1234/v1"},
		{Name: "vllm", URL: "http://127.0.0.1:8000/v1"},
		{Name: "llama.cpp", URL: "http://127.0.0.1:8080/v1"},
		{Name: "llama", URL: "http://127.0.0.1:8080/v1"},
	}
}

// UsualNames is the names of Usual.
func UsualNames() (names []string) {
	for _, usual := range Usual() {
		names = append(names, usual.Name)
	}
	return names
}

// Complete fills in what a new backend's name implies. One with an address of
// its own gets nothing, since a service's key must go to no other server.
func Complete(backend config.Backend) (config.Backend, error) {
	all := Usual()
	i := slices.IndexFunc(all, func(usual config.Backend) bool { return usual.Is(backend.Name) && !backend.Kind.IsLibreChat() })
	switch {
	case i >= 0 && backend.Is(azure):
		return completeAzure(backend, all[i])
	case backend.URL != "" && backend.Name != "":
		return backend, nil
	case i < 0:
		return backend, fault.Invalid("USAGE", "a backend needs a name and an address").
			Next("For example: multichat backend add local http://127.0.0.1:8080/v1\nThese need only their name: %s.", strings.Join(slices.DeleteFunc(UsualNames(), func(name string) bool { return name == azure }), ", "))
	}
	usual := all[i]
	if usual.Params != nil {
		maps.Copy(usual.Params, backend.Params)
		backend.Params = usual.Params
	}
	backend.URL, backend.KeyEnv = usual.URL, cmp.Or(backend.KeyEnv, usual.KeyEnv)
	return backend, nil
}

func completeAzure(backend, usual config.Backend) (config.Backend, error) {
	if backend.URL == "" {
		return backend, fault.Invalid("USAGE", "azure needs the address of your resource").
			Next("For example: multichat backend add azure https://RESOURCE.openai.azure.com --model DEPLOYMENT")
	}
	address, err := url.Parse(backend.URL)
	if err != nil || !strings.HasSuffix(strings.ToLower(address.Hostname()), ".azure.com") && !strings.HasPrefix(address.Path, "/openai/") {
		return backend, nil // Add says what is wrong with an address
	}
	if strings.Trim(address.Path, "/") == "" {
		address.Path = "/openai/v1"
		backend.URL = address.String()
	}
	if len(backend.Headers) == 0 { // or else one of them may hold the key
		backend.KeyEnv = cmp.Or(backend.KeyEnv, usual.KeyEnv)
	}
	return backend, nil
}
