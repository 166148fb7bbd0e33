package session

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"multichat/engine/environ"
	"multichat/engine/jsonc"
	"multichat/engine/proc"
)

// localScripts is the policy that PowerShell 7 and Windows Server come with.
const localScripts = "RemoteSigned"

// ForProgram is env as the program at a path gets it, without two of Windows'
// defaults: Python writes to a pipe in the ANSI code page, and PowerShell runs no
// script, not even npm. What the user or an administrator has chosen stays.
func ForProgram(env []string, program string) []string {
	isSet := func(name string) bool {
		value, _ := environ.Lookup(env)(name)
		return value != ""
	}
	env = slices.Clone(env)
	if !isSet("PYTHONIOENCODING") {
		env = environ.With(env, "PYTHONIOENCODING", "utf-8")
	}
	if !isSet(PolicyVariable) && !slices.ContainsFunc(localPolicies(program), isChosen) {
		env = environ.With(env, PolicyVariable, localScripts)
	}
	return env
}

func isChosen(policy string) bool {
	return policy != "" && !strings.EqualFold(policy, "Undefined") && !strings.EqualFold(policy, localScripts)
}

// localPolicies is the CurrentUser and LocalMachine scopes, which the variable
// would override. It has those of both PowerShells, since either may inherit it.
func localPolicies(program string) (policies []string) {
	for _, root := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		if key, err := registry.OpenKey(root, `SOFTWARE\Microsoft\PowerShell\1\ShellIds\Microsoft.PowerShell`, registry.QUERY_VALUE); err == nil {
			policy, _, _ := key.GetStringValue("ExecutionPolicy")
			policies = append(policies, policy)
			_ = key.Close()
		}
	}
	documents, _ := windows.KnownFolderPath(windows.FOLDERID_Documents, windows.KF_FLAG_DONT_VERIFY)
	folders := []string{filepath.Join(documents, "PowerShell"), filepath.Join(os.Getenv("ProgramFiles"), "PowerShell", "7")}
	onPath, _ := proc.Find("", "pwsh")
	for _, path := range []string{program, onPath} {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			folders = append(folders, filepath.Dir(target))
		}
	}
	for _, folder := range folders {
		if filepath.IsAbs(folder) {
			policies = append(policies, policyIn(filepath.Join(folder, "powershell.config.json")))
		}
	}
	return policies
}

// policyIn is empty for a file that is missing, or that PowerShell could not read either.
func policyIn(path string) string {
	var settings struct {
		Policy string `json:"Microsoft.PowerShell:ExecutionPolicy"`
	}
	text, _ := os.ReadFile(path)
	if document, err := jsonc.Parse(text); err == nil {
		_ = json.Unmarshal(jsonc.Standard(document.Root), &settings)
	}
	return settings.Policy
}
