package llm

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

const askEvery = 250 * time.Millisecond

// Progress is how far a start has come.
type Progress struct {
	Waited  time.Duration
	Loading bool   // it listens, and says that it is not ready
	Line    string // the last of its log
}

// Start returns once a backend is ready, and reports whether this call launched
// it. The server goes on if ctx ends, since others may be waiting for it too.
// progress may be nil.
func (b *Backends) Start(ctx context.Context, name string, progress func(Progress)) (launched bool, err error) {
	asked := time.Now()
	backend, err := b.Find(name)
	if err != nil {
		return false, err
	}
	s, server := b.service(backend.Name), server{Backend: backend}
	health := server.health(ctx)
	if health == nil || ctx.Err() != nil {
		return false, health
	}
	if !backend.Managed() {
		return false, fault.Invalid("SERVICE_NOT_MANAGED", "%s has no start command, and is not ready: %w", backend.Name, health).
			Next("Start it yourself, or give it a start in the settings.")
	}
	if launched, err = b.launchOnce(ctx, backend, asked); err != nil {
		return false, err
	}
	for {
		r, err := s.look()
		if health = server.health(ctx); health == nil {
			return launched, nil
		}
		switch {
		case err != nil:
			return launched, err
		case ctx.Err() != nil:
			return launched, context.Cause(ctx)
		case !r.alive && (launched || !fault.Is(health, notReady)):
			return launched, s.earlyEnd(r)
		case time.Since(asked) > backend.StartPatience():
			return launched, fault.Failed("SERVICE_NOT_READY", "%s is not ready after %s: %w%s", backend.Name, plain.Duration(backend.StartPatience()), health, s.lastWords()).
				Next("It was left running. Check that its url and its start command name the same port, or raise its startTimeoutSeconds.")
		case progress != nil:
			progress(Progress{time.Since(asked), fault.Is(health, notReady), strings.Join(s.tail(1), "")})
		}
		select {
		case <-ctx.Done():
		case <-time.After(askEvery):
		}
	}
}

// launchOnce starts a supervisor, unless there is a server to wait for or
// another caller has just tried.
func (b *Backends) launchOnce(ctx context.Context, backend config.Backend, asked time.Time) (bool, error) {
	s := b.service(backend.Name)
	release, err := s.control(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	r, err := s.look()
	if err != nil || r.supervised || r.failed() && r.Ended.After(asked) && r.Ended.Before(time.Now()) {
		return false, err
	}
	switch health := (server{Backend: backend}).health(ctx); {
	case health == nil || fault.Is(health, notReady):
		return false, nil
	case ctx.Err() != nil:
		return false, health
	case r.alive: // it has lost its supervisor and does not answer
		if err := s.end(ctx, r); err != nil {
			return false, err
		}
	case !fault.Is(health, noAnswer):
		return false, fault.Failed("SERVICE_PORT_TAKEN", "something else answers at the address of %s: %w", backend.Name, health).
			Next("Stop that, or choose another port in both the url and the start command.")
	}
	err = proc.Leave(context.WithoutCancel(ctx), proc.AgainFor(s.home, b.environment(backend), "backend", "supervise", "--", backend.Name), nil, nil)
	if err != nil {
		return false, fault.Failed("SERVICE_FAILED", "the supervisor of %s did not start: %w", backend.Name, err).Next("Try again.")
	}
	return true, nil
}

// environment leaves out other backends' keys, and all that belongs to a session
// in which the start was asked for: LibreChat would listen on its PORT.
func (b *Backends) environment(backend config.Backend) []string {
	var unwanted []string
	if os.Getenv("MULTICHAT_SESSION_ID") != "" {
		unwanted = []string{"PORT", "COMPOSE_PROJECT_NAME"}
	}
	unwanted = append(unwanted, b.settings.Current().KeyVariables()...)
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		is := func(other string) bool {
			return name == other || runtime.GOOS == "windows" && strings.EqualFold(name, other)
		}
		return name != "" && !slices.ContainsFunc(backend.Variables(), is) &&
			(slices.ContainsFunc(unwanted, is) || strings.HasPrefix(name, "MULTICHAT_") || strings.HasPrefix(name, "CHATGPT_"))
	})
}

func (s service) earlyEnd(r run) error {
	switch {
	case r.Exit == nil && r.Problem == "":
		return fault.Failed("SERVICE_STOPPED", "%s was stopped before it was ready", s.name).Next("Start it again: multichat backend start %s", s.name)
	case r.Exit == nil:
		return s.failure(r)
	}
	failure := fault.Failed("SERVICE_EXITED", "%s exited with code %d before it was ready%s", s.name, *r.Exit, s.lastWords())
	if *r.Exit == 0 {
		return failure.Next("Its start command must stay in the foreground: docker compose up, say, without -d.")
	}
	return failure.Next("Mend its start command, then retry. The whole log is %s", s.logFile())
}

// failure quotes no log, since a server that has been in use may have logged a prompt.
func (s service) failure(r run) error {
	if r.Exit == nil {
		return fault.Failed("SERVICE_FAILED", "cannot run the start command of %s: %s", s.name, r.Problem).Next("Check its start and startFolder in the settings, then retry.")
	}
	return fault.Failed("SERVICE_EXITED", "%s exited with code %d", s.name, *r.Exit).Next("See its log, then retry: multichat backend start %s", s.name)
}
