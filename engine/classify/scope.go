package classify

const (
	serialVariable = "ANDROID_SERIAL"
	// Longer values count as unknown, or repeating a=$a$a would fill the memory.
	maxValueBytes = 4096
)

type variable struct {
	value    string
	exported bool
}

// A scope holds what one stretch of a command has done to the variables.
type scope struct {
	parent  *scope
	lookup  func(string) (string, bool) // only at the root
	changed map[string]variable
	// opaque hides all earlier values, after something that may have changed any.
	opaque bool
	// started hides the variables that were not exported, in a started program.
	started bool
	// assigned, if set at the root, gathers the names that the shell itself is given.
	assigned map[string]bool
}

func rootScope(ctx Context) *scope {
	s := &scope{lookup: ctx.Lookup}
	if ctx.Serial != "" {
		s.export(serialVariable, ctx.Serial)
	} else {
		s.put(serialVariable, variable{value: unknown})
	}
	return s
}

func (s *scope) get(name string) variable {
	inherited := false
	for ; s != nil; s = s.parent {
		v, ok := s.changed[name]
		if ok && (v.exported || !inherited) {
			return v
		}
		inherited = inherited || s.started
		if ok || s.opaque {
			break
		}
		if s.lookup != nil {
			v = variable{value: unknown}
			if value, ok := s.lookup(name); ok {
				v = variable{value, true}
			}
			s.put(name, v) // a lookup may be a round trip to the shell
			return s.changed[name]
		}
	}
	return variable{value: unknown}
}

// value is what $name expands to. An unknown value keeps the variable's name,
// from which programName can still tell what $ADB runs.
func (s *scope) value(name string) string {
	if value := s.get(name).value; value != unknown {
		return value
	}
	return unknown + name
}

// environment is the value that a started program sees.
func (s *scope) environment(name string) string {
	if v := s.get(name); v.exported {
		return v.value
	}
	return unknown
}

func (s *scope) put(name string, v variable) {
	if len(v.value) > maxValueBytes {
		v.value = unknown
	}
	if s.changed == nil {
		s.changed = map[string]variable{}
	}
	s.changed[name] = v
}

func (s *scope) assign(name string, v variable) {
	s.put(name, v)
	for ; s != nil && !s.started; s = s.parent {
		if s.assigned != nil {
			s.assigned[name] = true
		}
	}
}

func (s *scope) set(name, value string)    { s.assign(name, variable{value, s.get(name).exported}) }
func (s *scope) export(name, value string) { s.assign(name, variable{value, true}) }
func (s *scope) forget(name string)        { s.put(name, variable{value: unknown}) }
func (s *scope) forgetAll()                { s.changed, s.opaque = nil, true }

// doubt takes in a child scope that may or may not have run: what it changed is
// no longer known. It reports whether any knowledge was lost.
func (s *scope) doubt(child *scope) (lost bool) {
	if child.opaque {
		lost = !s.opaque || len(s.changed) > 0
		s.forgetAll()
		return lost
	}
	// Even a value that was put back is in doubt: a break may have come first.
	for name := range child.changed {
		if s.get(name).value != unknown {
			s.forget(name)
			lost = true
		}
	}
	return lost
}
