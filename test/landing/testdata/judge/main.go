// Command judge is a project's check. Each word of a .use file must be a word of a .def file, as a call needs its function.
// It notes each run in the folder that JUDGE names: what it saw as it began, and then its verdict.
//
// It waits there for as long as a file "gate" is there. With an argument it only notes that word, as a setup or a teardown.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	head, _ := exec.Command("git", "rev-parse", "HEAD").Output()
	dir, _ := os.Getwd()
	files, _ := filepath.Glob("*")
	run := map[string]any{"commit": strings.TrimSpace(string(head)), "dir": dir, "files": files, "pid": os.Getpid(), "env": os.Environ()}
	if len(os.Args) > 1 {
		note(run, os.Args[1])
		_ = os.WriteFile(os.Args[1]+".out", []byte(time.Now().String()), 0o600)
		return
	}
	defined, used := words("*.def"), words("*.use")
	note(run, "began")
	for exists(filepath.Join(os.Getenv("JUDGE"), "gate")) {
		time.Sleep(20 * time.Millisecond)
	}
	for _, word := range used {
		if !slices.Contains(defined, word) {
			fmt.Println("undefined:", word)
			note(run, "failed")
			os.Exit(4)
		}
	}
	fmt.Println("all is defined")
	note(run, "passed")
}

func words(pattern string) (all []string) {
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		text, _ := os.ReadFile(file)
		all = append(all, strings.Fields(string(text))...)
	}
	return all
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func note(run map[string]any, event string) {
	run["event"] = event
	if file, err := os.OpenFile(filepath.Join(os.Getenv("JUDGE"), "runs"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(run)
		_ = file.Close()
	}
}
