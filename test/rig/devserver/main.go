// Command devserver plays a project's dev server in the tests. It serves its
// working folder on the loopback port $PORT, and its own PID at /pid. An argument
// is another port, such as 3001 or $PORT_API.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
)

func main() {
	http.Handle("/", http.FileServer(http.Dir(".")))
	http.HandleFunc("/pid", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Getpid()) })
	port := "$PORT"
	if len(os.Args) > 1 {
		port = os.Args[1]
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.ExpandEnv(port), nil))
}
