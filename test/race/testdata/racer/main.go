// Command racer stands in for an agent in a race, and is the project's check.
//
//	racer NAME [--once PROMPT] PLAY...   an agent that does one play for each prompt, also after a restart
//	racer check                          passes if price.txt has a number that no file in tests/ exceeds
//
// A play is steps with semicolons between them: write FILE TEXT, remove FILE, hold WORD (until that file is in
// $RACER), ask, commit, sleep SECONDS and exit CODE. What it hears goes to NAME.heard in $RACER.
package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var (
	in, out = terminal()
	keys    = bufio.NewReader(in)
	folder  = os.Getenv("RACER")
)

// terminal goes by name on Windows, since Wine gives a hosted program no standard streams.
func terminal() (in, out *os.File) {
	if os.PathSeparator == '/' {
		return os.Stdin, os.Stdout
	}
	in, _ = os.OpenFile("CONIN$", os.O_RDWR, 0)
	out, _ = os.OpenFile("CONOUT$", os.O_RDWR, 0)
	return in, out
}

func main() {
	name, plays := os.Args[1], os.Args[2:]
	if name == "check" {
		check()
		return
	}
	if len(plays) > 1 && plays[0] == "--once" {
		turn(name, plays[1], plays[2:])
		return
	}
	for {
		turn(name, read("racer> "), plays)
	}
}

func turn(name, prompt string, plays []string) {
	own := name + "-" + os.Getenv("MULTICHAT_SESSION_ID")
	taken, _ := os.ReadFile(filepath.Join(folder, own))
	note(own, "")
	note(name+".heard", prompt)
	if len(taken) < len(plays) {
		for step := range strings.SplitSeq(plays[len(taken)], ";") {
			take(append(strings.Fields(step), "", ""))
		}
	}
	fmt.Fprint(out, "that is all\r\n")
}

func take(step []string) {
	number, _ := strconv.ParseFloat(step[1], 64)
	switch step[0] {
	case "write":
		_ = os.MkdirAll(filepath.Dir(step[1]), 0o777)
		_ = os.WriteFile(step[1], []byte(strings.Join(step[2:len(step)-2], "\n")+"\n"), 0o666)
	case "remove":
		_ = os.Remove(step[1])
	case "hold":
		hold(step[1])
	case "ask":
		note("answers", read("Allow it? [y/N] "))
	case "commit":
		_ = exec.Command("git", "commit", "-qam", "Its own commit").Run()
	case "sleep":
		time.Sleep(time.Duration(number * float64(time.Second)))
	case "exit":
		os.Exit(int(number))
	}
}

func hold(word string) {
	for _, err := os.Stat(filepath.Join(folder, word)); err != nil; _, err = os.Stat(filepath.Join(folder, word)) {
		time.Sleep(20 * time.Millisecond)
	}
}

func check() {
	price, err := numberIn("price.txt")
	note("checks", strconv.Itoa(price))
	if len(os.Args) > 2 {
		hold(os.Args[2])
	}
	if err != nil {
		fmt.Println("the build is broken")
		os.Exit(2)
	}
	tests, _ := filepath.Glob("tests/*")
	for _, test := range tests {
		if least, _ := numberIn(test); price < least {
			fmt.Printf("the price is %d, and must be %d\n", price, least)
			os.Exit(1)
		}
	}
}

func numberIn(path string) (int, error) {
	text, _ := os.ReadFile(path)
	first, _, _ := strings.Cut(string(text), "\n")
	return strconv.Atoi(strings.TrimSpace(first))
}

func read(prompt string) string {
	fmt.Fprint(out, prompt)
	line, err := keys.ReadString('\n')
	if err != nil {
		os.Exit(0)
	}
	return strings.TrimSpace(line)
}

func note(name, line string) {
	file, _ := os.OpenFile(filepath.Join(folder, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	fmt.Fprintln(file, line)
	_ = file.Close()
}
