package api

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"time"

	"multichat/engine/fault"
	"multichat/engine/ops"
)

// UsualAddress is where the server listens unless told otherwise.
const UsualAddress = "127.0.0.1:4317"

// transferTime is how long a request or a response may take on the wire.
const transferTime = time.Minute

// A Server is both faces over HTTP.
type Server struct {
	// Warning is for the user, if it listens beyond loopback.
	Warning string

	home     *ops.Home
	options  Options
	token    ops.Token
	listener net.Listener
}

// Listen takes address, which must be on loopback unless allowNetwork is set.
func Listen(home *ops.Home, options Options, token ops.Token, address string, allowNetwork bool) (*Server, error) {
	warning, err := exposure(address, allowNetwork, options)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fault.Busy("LISTEN_FAILED", "%w", err).Next("If multichat serve already runs, use that one. Otherwise pass --listen with another address.")
	}
	forgetToken()
	return &Server{Warning: warning, home: home, options: options, token: token, listener: listener}, nil
}

func hostOf(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", fault.Invalid("USAGE", "%q is not a host and a port", address).Next("Write it like %s.", UsualAddress)
	}
	return host, nil
}

func exposure(address string, allowNetwork bool, options Options) (warning string, err error) {
	switch host, err := hostOf(address); {
	case err != nil || isLoopback(host):
		return "", err
	case !allowNetwork:
		return "", fault.Invalid("NETWORK_NOT_ALLOWED", "%s can be reached from other machines", address).
			Next("Listen on 127.0.0.1 and use an SSH tunnel, or pass --allow-network.")
	}
	power := "use your models and read your rooms and diffs"
	if options.AllowCommands {
		power = "run any command as you"
	}
	return address + " can be reached from other machines, without encryption. Whoever sees the token on its way can " + power + ".", nil
}

// URL is where it listens.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Serve answers requests until ctx ends. Sessions and rooms go on without it.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go s.home.RunChores(ctx)
	server := &http.Server{
		Handler: s.routes(), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: transferTime, WriteTimeout: longestWait + 2*transferTime,
		IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10, DisableGeneralOptionsHandler: true,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Each request's context has ended, so its last words are all that is waited for.
	patience, giveUp := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer giveUp()
	if err := server.Shutdown(patience); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func (s *Server) routes() http.Handler {
	table := operations(s.home, s.options)
	api := http.NewServeMux()
	for _, op := range table {
		api.Handle(op.method+" "+op.path, op)
	}
	api.Handle("/mcp", mcpHandler(table, s.options))
	api.HandleFunc("GET "+eventsPath, s.streamEvents)
	described := append([]operation{eventsRoute()}, table...)
	api.HandleFunc("GET "+openAPIPath, func(w http.ResponseWriter, r *http.Request) {
		respond(w, document("MultiChat", "Rooms of model chats, and sessions.", s.options.Version, "http://"+r.Host, described), nil)
	})
	api.Handle("/", unrouted(api))

	all := http.NewServeMux()
	all.Handle("/", s.gate(s.authorize, api))
	s.routeActions(all)
	return all
}
