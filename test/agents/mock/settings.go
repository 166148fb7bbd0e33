package mock

// Key is what every agent signs in with.
const Key = "mock-key"

// Settings is what a user would set to make an agent talk to the model, skip its
// welcome, and ask before it runs a command. Whether to trust a folder is left open.
type Settings struct {
	Files map[string]string // by their path in the home folder
	Env   map[string]string
}

// SettingsFor has the settings of each agent, by its program's name, for a model at url.
func SettingsFor(url string) map[string]Settings {
	return map[string]Settings{
		"claude": {
			Files: map[string]string{
				".claude.json":          `{"hasCompletedOnboarding":true,"hasSeenAutoDefaultNudge":true}`,
				".claude/settings.json": `{"permissions":{"defaultMode":"default"}}`,
			},
			Env: map[string]string{
				"ANTHROPIC_BASE_URL": url, "ANTHROPIC_AUTH_TOKEN": Key,
				"DISABLE_TELEMETRY": "1", "DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
			},
		},
		"codex": {
			Files: map[string]string{".codex/config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "Mock"
base_url = "` + url + `/v1"
wire_api = "responses"
env_key = "OPENAI_API_KEY"
`},
			Env: map[string]string{"OPENAI_API_KEY": Key},
		},
		"gemini": {
			Files: map[string]string{".gemini/settings.json": encode(object{
				"security": object{"auth": object{"selectedType": "gemini-api-key"}},
				"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
				"privacy":  object{"usageStatisticsEnabled": false},
			})},
			Env: map[string]string{"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": Key},
		},
		"opencode": {
			Files: map[string]string{".config/opencode/opencode.json": encode(object{
				"$schema":    "https://opencode.ai/config.json",
				"model":      "mock/mock",
				"autoupdate": false,
				"permission": object{"bash": "ask"},
				"provider": object{"mock": object{
					"npm":     "@ai-sdk/openai-compatible",
					"options": object{"baseURL": url + "/v1", "apiKey": Key},
					"models":  object{"mock": object{"name": "Mock"}},
				}},
			})},
			Env: map[string]string{"OPENCODE_DISABLE_MODELS_FETCH": "1"},
		},
		"qwen": {
			Files: map[string]string{".qwen/settings.json": encode(object{
				"security":    object{"auth": object{"selectedType": "openai"}},
				"general":     object{"enableAutoUpdate": false},
				"privacy":     object{"usageStatisticsEnabled": false},
				"tools":       object{"approvalMode": "default", "useRipgrep": false},
				"permissions": object{"allow": []string{"Agent"}},
				"$version":    4,
			})},
			Env: map[string]string{"OPENAI_BASE_URL": url + "/v1", "OPENAI_API_KEY": Key, "OPENAI_MODEL": "mock"},
		},
		"copilot": {
			Env: map[string]string{
				"COPILOT_PROVIDER_BASE_URL": url + "/v1", "COPILOT_PROVIDER_API_KEY": Key,
				"COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true",
			},
		},
	}
}
