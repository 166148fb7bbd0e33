package agent

// A Launch is what a session hosts. Its record keeps it, so that it can be started again.
type Launch struct {
	// Name is empty for a program that is no agent.
	Name string `json:"name,omitempty"`
	// Args is the program and its arguments, without a prompt. It is empty for the user's shell.
	Args []string `json:"args,omitempty"`
	// Conversation is the agent's own name for it, once it has one to resume.
	Conversation string `json:"conversation,omitempty"`
}
