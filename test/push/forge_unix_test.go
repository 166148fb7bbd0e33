//go:build unix

package push_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"multichat/test/rig"
)

// forgeURL has the one host to which gh speaks plain HTTP.
const forgeURL = "http://github.localhost"

// A forge plays GitHub's API. It is gh's proxy for everything, so it sees whatever else gh tries to reach.
type forge struct {
	t        testing.TB
	mu       sync.Mutex
	requests []pullRequest
}

type pullRequest struct{ RepositoryID, Title, Body, BaseRefName, HeadRefName string }

// onForge makes origin acme/shop there. Git still pushes to the bare repository.
func (s shop) onForge() (shop, *forge) {
	rig.Need(s.T, "gh")
	f := &forge{t: s.T}
	server := httptest.NewServer(f)
	s.T.Cleanup(server.Close)
	s.host("origin", "acme")
	s.World = s.With("GH_HOST=github.localhost", "GH_TOKEN=valid", "GH_ENTERPRISE_TOKEN=valid", "HTTP_PROXY="+server.URL, "HTTPS_PROXY="+server.URL,
		"GH_TELEMETRY=false", "DO_NOT_TRACK=1", "GH_NO_EXTENSION_UPDATE_NOTIFIER=1")
	return s, f
}

func (s shop) host(remote, owner string) {
	s.Git(s.repo, "remote", "set-url", remote, forgeURL+"/"+owner+"/shop.git")
	s.Git(s.repo, "remote", "set-url", "--push", remote, s.Path(remote+".git"))
}

func (f *forge) only() pullRequest {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.requests) != 1 {
		f.t.Fatalf("the pull requests are %+v, want one", f.requests)
	}
	return f.requests[0]
}

type object = map[string]any

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var call struct {
		Query     string
		Variables struct {
			Owner, HeadRefName string
			Input              pullRequest
		}
	}
	if r.Host != "api.github.localhost" || json.NewDecoder(r.Body).Decode(&call) != nil {
		f.t.Errorf("gh asked for %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	answer := object{}
	switch owner := call.Variables.Owner; {
	case !strings.HasSuffix(r.Header.Get("Authorization"), " valid"):
		w.WriteHeader(http.StatusUnauthorized)
		answer["message"] = "Bad credentials"
	case strings.Contains(call.Query, "createPullRequest") && call.Variables.Input.BaseRefName != "main":
		answer["errors"] = []object{{"message": "Base ref must be a branch"}}
	case strings.Contains(call.Query, "createPullRequest"):
		f.requests = append(f.requests, call.Variables.Input)
		answer["data"] = object{"createPullRequest": object{"pullRequest": f.node(len(f.requests) - 1)}}
	case strings.Contains(call.Query, "pullRequests("):
		nodes := []object{}
		for i := range f.requests {
			if node := f.node(i); node["headRefName"] == call.Variables.HeadRefName {
				nodes = append(nodes, node)
			}
		}
		answer["data"] = object{"repository": object{"pullRequests": object{"nodes": nodes}, "defaultBranchRef": object{"name": "elsewhere"}}}
	case strings.Contains(call.Query, "query RepositoryInfo"):
		answer["data"] = object{"repository": object{
			"id": owner, "name": "shop", "owner": object{"login": owner}, "viewerPermission": "WRITE", "defaultBranchRef": object{"name": "elsewhere"},
		}}
	default:
		f.t.Errorf("gh asked for %s", call.Query)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (f *forge) node(i int) object {
	r := f.requests[i]
	owner, branch, isFork := strings.Cut(r.HeadRefName, ":")
	if !isFork {
		owner, branch = r.RepositoryID, r.HeadRefName
	}
	return object{
		"id": fmt.Sprint(i), "number": i + 1, "url": fmt.Sprintf("%s/%s/shop/pull/%d", forgeURL, r.RepositoryID, i+1), "state": "OPEN",
		"baseRefName": r.BaseRefName, "headRefName": branch, "isCrossRepository": isFork, "headRepositoryOwner": object{"login": owner},
	}
}
