package adb

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/environ"
)

const (
	portVariable    = "ANDROID_ADB_SERVER_PORT" // the only one that Gradle's ddmlib reads
	addressVariable = "ANDROID_ADB_SERVER_ADDRESS"
	socketVariable  = "ADB_SERVER_SOCKET" // adb prefers it to the other two

	// RouteVariable holds the Route that an environment was given.
	RouteVariable = "MULTICHAT_ADB_ROUTE"

	loopback = "127.0.0.1"
)

// A Route is a proxy's port, and the server behind it.
type Route struct {
	Port   int
	Server Server
}

func (r Route) String() string { return strconv.Itoa(r.Port) + "," + string(r.Server) }

// ParseRoute undoes String.
func ParseRoute(text string) (Route, bool) {
	digits, server, _ := strings.Cut(text, ",")
	port, err := strconv.Atoi(digits)
	return Route{port, Server(server)}, err == nil && Server(server).Known()
}

// Env is env for clients that are to take the route. The address is spelled in numbers: adb then
// takes the server for another machine's, and starts none on this port when the proxy has gone.
func (r Route) Env(env []string) []string {
	return append(withoutServer(env), portVariable+"="+strconv.Itoa(r.Port), addressVariable+"="+loopback, RouteVariable+"="+r.String())
}

// Env is env for clients that are to go straight to the server.
func (s Server) Env(env []string) []string {
	if port, isTCP := strings.CutPrefix(string(s), "tcp:"); isTCP && !strings.Contains(port, ":") {
		return append(withoutServer(env), portVariable+"="+port)
	}
	return append(withoutServer(env), socketVariable+"="+string(s))
}

// ServerOf is the real server that env leads to, past a proxy.
func ServerOf(env []string) Server {
	port, address := cmp.Or(environ.Get(env, portVariable), "5037"), environ.Get(env, addressVariable)
	route, routed := ParseRoute(environ.Get(env, RouteVariable))
	switch socket := environ.Get(env, socketVariable); {
	case socket != "":
		return Server(socket)
	case routed && port == strconv.Itoa(route.Port):
		return route.Server
	case address == "" || routed && address == loopback: // the route's, beside a port of the user's
		return Server("tcp:" + port)
	}
	return Server("tcp:" + address + ":" + port)
}

// Direct is env without the route that it may have been given.
func Direct(env []string) []string {
	if environ.Get(env, RouteVariable) == "" {
		return env
	}
	return ServerOf(env).Env(env)
}

// ForCall is env for one call of adb. A call that is a server, or chooses one, is left to do so.
func ForCall(args, env []string) []string {
	route, routed := ParseRoute(environ.Get(env, RouteVariable))
	options := leadingOptions(args)
	port, chosen := options["-P"]
	if !chosen {
		port = environ.Get(env, portVariable)
	}
	_, serves := options["server"]
	if routed && (serves || port != strconv.Itoa(route.Port)) {
		return Direct(env)
	}
	return env
}

// RouteIsOpen reports whether anything still listens where env's route leads.
func RouteIsOpen(ctx context.Context, env []string) bool {
	route, routed := ParseRoute(environ.Get(env, RouteVariable))
	if !routed {
		return false
	}
	conn, err := Server("tcp:" + strconv.Itoa(route.Port)).dial(ctx)
	return err == nil && conn.Close() == nil
}

// leadingOptions is adb's own options, which end at its command.
func leadingOptions(args []string) map[string]string {
	options := map[string]string{}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-s", "-t", "-H", "-P", "-L", "--one-device"}, arg) && i+1 < len(args):
			i++
			options[arg] = args[i]
		case strings.HasPrefix(arg, "-P"):
			options["-P"] = arg[2:]
		case strings.HasPrefix(arg, "-"), arg == "server", arg == "nodaemon":
			options[arg] = ""
		default:
			return options
		}
	}
	return options
}

func withoutServer(env []string) []string {
	return environ.Without(slices.Clone(env), portVariable, addressVariable, socketVariable, RouteVariable)
}
