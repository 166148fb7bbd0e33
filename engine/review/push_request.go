package review

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/gitops"
)

// PullRequest is the one that is open for a session's branch.
type PullRequest struct {
	URL     string `json:"url"`
	Created bool   `json:"created"` // false if it was there already
}

func (p PullRequest) String() string {
	if p.Created {
		return "Opened a pull request: " + p.URL
	}
	return "Its pull request is open already: " + p.URL
}

func ghTokens() []string {
	return []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
}

// propose has the user's gh open a pull request. With --head, gh neither pushes nor forks.
func (o *outgoing) propose(ctx context.Context, env []string) (*PullRequest, error) {
	if _, err := proc.Find("", "gh"); err != nil {
		return nil, fault.Refused("GH_MISSING", "GitHub's command, gh, is not on the PATH").Next("Install it from https://cli.github.com, run gh auth login, then ask for the pull request again.")
	}
	title, body, err := o.describe(ctx)
	if err != nil {
		return nil, err
	}
	args := append([]string{"pr", "create", "--title=" + title, "--body-file=-"}, o.addressed(ctx)...)
	if o.plan.Base != "" {
		args = append(args, "--base="+string(o.plan.Base))
	}
	cmd := proc.CommandIn(ctx, o.Workspace.Path, "gh", args...)
	cmd.Env = append(environ.Without(env, "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	var out, said strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(body), &out, &said
	code, err := runWhole(ctx, cmd, false)
	if err != nil {
		return nil, err
	}
	return readAnswer(code, out.String(), said.String())
}

func readAnswer(code int, out, said string) (*PullRequest, error) {
	const signedOut = 4 // gh help exit-codes
	link := regexp.MustCompile(`https?://[!-~]+`)
	_, existing, _ := strings.Cut(said, "already exists:")
	switch {
	case code == 0 && link.MatchString(out):
		return &PullRequest{URL: link.FindString(out), Created: true}, nil
	case link.MatchString(existing):
		return &PullRequest{URL: link.FindString(existing)}, nil
	case code == signedOut || strings.Contains(said, "HTTP 401"):
		return nil, fault.Refused("GH_SIGNED_OUT", "gh is not signed in").Next("Run gh auth login, or renew GH_TOKEN if you set that. Then ask for the pull request again.")
	}
	return nil, fault.Failed("PULL_REQUEST_FAILED", "gh failed%s", lastWords(said)).Next("Mend that, then ask for the pull request again.")
}

// describe is a pull request's words: the task, and the commits.
func (o *outgoing) describe(ctx context.Context) (title, body string, _ error) {
	const longestTitle, longestBody = 120, 60000 // GitHub takes 256 and 65,536 characters
	git := o.Workspace.Git()
	subjects, err := git.Subjects(ctx, o.head, o.theirs...)
	if err != nil {
		return "", "", err
	}
	task := strings.Join(strings.Fields(o.Task), " ")
	if title = cmp.Or(task, string(o.plan.Branch)); task == "" && len(subjects) == 1 {
		title = subjects[0]
	}
	if title = plain.Clip(title, longestTitle); task != "" && title != plain.Line(task) {
		body = o.Task + "\n\n"
	}
	for _, subject := range subjects {
		body += "* " + subject + "\n"
	}
	body = plain.Text(body)
	return title, strings.ToValidUTF8(body[:min(len(body), longestBody)], ""), nil
}

// addressed is gh's flags for the two ends. Among several remotes, gh by itself would take
// one called upstream, which may be a stranger's project, and look for the branch there.
func (o *outgoing) addressed(ctx context.Context) []string {
	git, head := o.Workspace.Git(), string(o.plan.Branch)
	if len(o.remotes.Names) == 1 && o.remotes.Names[0] == o.remote && o.remotes.Setting(o.remote, "gh-resolved") == "" {
		return []string{"--head=" + head}
	}
	upstream, _ := o.remotes.Upstream(o.Workspace.CanonicalRef)
	base := hostedAt(git.URL(ctx, cmp.Or(upstream, o.remote), false))
	var flags []string
	if chosen, ok := o.ghDefault(ctx); ok {
		base = chosen
	} else if base.owner != "" {
		flags = append(flags, "--repo="+base.host+"/"+base.owner+"/"+base.name)
	}
	ours := cmp.Or(hostedAt(o.url), hostedAt(git.URL(ctx, o.remote, false)))
	if ours.owner != "" && base.owner != "" && !strings.EqualFold(ours.owner, base.owner) {
		head = ours.owner + ":" + head
	}
	return append(flags, "--head="+head)
}

// ghDefault is the repository that the user chose with gh repo set-default.
func (o *outgoing) ghDefault(ctx context.Context) (hosted, bool) {
	for _, remote := range o.remotes.Names {
		if choice := o.remotes.Setting(remote, "gh-resolved"); choice != "" {
			return o.resolved(ctx, remote, choice), true
		}
	}
	return hosted{}, false
}

// resolved reads gh's choice, which is OWNER/NAME, or "base" for the remote's own.
func (o *outgoing) resolved(ctx context.Context, remote gitops.Remote, choice string) hosted {
	if parts := strings.Split(choice, "/"); len(parts) > 1 {
		return hosted{owner: parts[len(parts)-2], name: parts[len(parts)-1]}
	}
	return hostedAt(o.Workspace.Git().URL(ctx, remote, false))
}

// hosted is a repository on a forge.
type hosted struct{ host, owner, name string }

// hostedAt is zero for a URL that is not a host's, with an owner and a name.
func hostedAt(url string) hosted {
	form := regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^/]*@)?([\w-]+\.[\w.-]+|[\w-]{2,})(?::\d+/|:/?|/)([^/]+)/([^/]+?)(?:\.git)?/?$`)
	if match := form.FindStringSubmatch(url); match != nil && strings.Contains(url, ":") {
		return hosted{match[1], match[2], match[3]}
	}
	return hosted{}
}
