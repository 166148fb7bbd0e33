// Command droid stands for the programs that reach adb's server by themselves, as Gradle's ddmlib does.
//
//	droid SERIAL STEP...          does the steps
//	droid start JAVA FILE         starts a copy as a Gradle daemon, which keeps its first port. It writes its address to FILE
//	droid build FILE SERIAL STEP… has that daemon do them
//
// A step is a command for the device's shell, or @FILE to wait for that file. Under any
// other name it is an agent, which runs each line of its input as a program.
package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	switch name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"); {
	case name == "java":
		daemon(os.Args[2])
	case name != "droid":
		agent()
	case os.Args[1] == "start":
		cmd := exec.Command(os.Args[2], "org.gradle.launcher.daemon.bootstrap.GradleDaemon", os.Args[3])
		cmd.SysProcAttr = apart()
		check(cmd.Start())
	case os.Args[1] == "build":
		address, err := os.ReadFile(os.Args[2])
		check(err)
		conn, err := net.Dial("tcp", string(address))
		check(err)
		fmt.Fprintln(conn, strings.Join(os.Args[3:], " "))
		_, _ = io.Copy(os.Stdout, conn)
	default:
		check(steps(os.Stdout, os.Args[1], os.Args[2:]))
	}
}

func check(err error) {
	if err != nil {
		fmt.Println("failed:", err)
		os.Exit(1)
	}
}

func steps(out io.Writer, serial string, all []string) error {
	for _, step := range all {
		if gate, waits := strings.CutPrefix(step, "@"); waits {
			for _, err := os.Stat(gate); err != nil; _, err = os.Stat(gate) {
				time.Sleep(20 * time.Millisecond)
			}
		} else if err := shell(out, serial, step); err != nil {
			return err
		}
	}
	return nil
}

func shell(out io.Writer, serial, command string) error {
	conn, err := net.Dial("tcp", "127.0.0.1:"+os.Getenv("ANDROID_ADB_SERVER_PORT"))
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, request := range []string{"host:transport:" + serial, "shell:" + command} {
		fmt.Fprintf(conn, "%04x%s", len(request), request)
		status := make([]byte, 4)
		if _, _ = io.ReadFull(conn, status); string(status) != "OKAY" {
			why, _ := io.ReadAll(conn)
			return fmt.Errorf("%s %s", status, why)
		}
	}
	_, err = io.Copy(out, conn)
	return err
}

func daemon(file string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(os.WriteFile(file+".new", []byte(listener.Addr().String()), 0o600))
	check(os.Rename(file+".new", file))
	for {
		conn, err := listener.Accept()
		check(err)
		line, _ := bufio.NewReader(conn).ReadString('\n')
		words := strings.Fields(line)
		if len(words) < 2 {
			return
		}
		fmt.Fprintln(conn, "build over:", steps(conn, words[0], words[1:]))
		conn.Close()
	}
}

func agent() {
	fmt.Println("agent is ready")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		fmt.Println("tool call over:", cmd.Run())
	}
}
