package api

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// ServeHTTP is the operation as a route.
func (op operation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var value any
	arguments, err := op.arguments(r)
	if err == nil {
		value, err = op.run(r.Context(), arguments)
	}
	respond(w, value, err)
}

// arguments gathers the body, the query and the path into one object.
func (op operation) arguments(r *http.Request) (map[string]any, error) {
	body, _ := io.ReadAll(r.Body) // the gate has it in memory
	arguments, err := op.object(body)
	if err != nil {
		return nil, err
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, op.misuse(err.Error())
	}
	for _, name := range op.pathFields() {
		query.Add(name, r.PathValue(name))
	}
	for name, values := range query {
		if arguments[name] != nil || len(values) > 1 {
			return nil, op.misuse(name + " is given twice")
		}
		arguments[name] = values[0]
	}
	return arguments, nil
}

// unrouted answers what no route of mux took, in the shape of any other error.
func unrouted(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		allowed := slices.DeleteFunc([]string{"GET", "POST", "PATCH", "DELETE"}, func(method string) bool {
			_, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL})
			return pattern == "/"
		})
		err := fault.Invalid("ROUTE_NOT_FOUND", "nothing is served at %s", plain.Clip(r.URL.Path, 200))
		if len(allowed) > 0 {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			err = fault.Invalid("METHOD_NOT_ALLOWED", "%s takes %s", plain.Clip(r.URL.Path, 200), strings.Join(allowed, " or "))
		}
		respond(w, nil, err.Next("GET %s lists the routes. Those that run a program, or change a session or a repository, need multichat serve --allow-commands.", openAPIPath))
	}
}
