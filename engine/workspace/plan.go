package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/gitops"
)

// Request is the workspace that a user asked for, in their words.
type Request struct {
	Project      string
	InPlace      bool
	BaseRef      string
	BaseSHA      string
	From         string
	CanonicalRef string
}

// Parent finds the earlier workspace that has this root folder or this branch.
// One of the two is empty.
type Parent func(path string, branch gitops.Branch) (Workspace, bool)

// Plan is a request that has been checked against the repository. Making one
// changes nothing.
type Plan struct {
	Workspace
	Notes    []string // what the user should know about it
	Progress Progress
	// LeftOut is where the worktree would have had a Python environment that its list names.
	LeftOut string

	location     gitops.Location
	branchPrefix string
}

// NewPlan settles the project, the base and the canonical ref.
func NewPlan(ctx context.Context, request Request, parent Parent) (Plan, error) {
	if err := request.check(); err != nil {
		return Plan{}, err
	}
	project, err := findProject(request.Project)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Workspace: Workspace{Project: project, Path: project, Origin: project}}
	git := gitops.At(project)
	plan.location, err = git.Locate(ctx)
	switch {
	case errors.Is(err, gitops.ErrNoRepository):
		return plan.withoutBase(request, "the project is not a Git repository")
	case errors.Is(err, gitops.ErrNoGit):
		return plan.withoutBase(request, "git is not on the PATH")
	case err != nil:
		return Plan{}, fault.Failed("REPOSITORY_UNREADABLE", "%s: %w", project, err).Next("Mend what Git names, then start again.")
	}
	plan.Repository, plan.Checkout = plan.location.CommonDir, plan.location.Top

	plan.Base, err = resolveBase(ctx, git, request)
	if errors.Is(err, errNoCommits) {
		return plan.withoutBase(request, "the repository has no commits yet")
	}
	if err != nil {
		return Plan{}, err
	}
	if host, ok := parent(plan.Checkout, ""); ok {
		plan.Origin, plan.Checkout = filepath.Join(cmp.Or(host.Checkout, host.Origin), plan.location.Prefix), host.Checkout
	}
	if err := plan.settleCanonical(ctx, git, request.CanonicalRef, parent); err != nil {
		return Plan{}, err
	}
	if plan.CanonicalRef, err = git.Spelled(ctx, plan.Repository, plan.CanonicalRef); err != nil {
		return Plan{}, err
	}
	if request.InPlace {
		return plan, plan.settleInPlace(ctx, git, request)
	}
	plan.Worktree, plan.branchPrefix = true, "chat"
	if plan.location.Prefix != "." {
		plan.Subfolder = plan.location.Prefix
	}
	// Git cannot keep chat/1/… beside a branch called chat, and most disks would file it under a Chat/ that is there.
	ours := gitops.Branch(plan.branchPrefix).Ref()
	alike, _ := git.Alike(ctx, ours) // if it fails, making the branch does too
	if slices.ContainsFunc(alike, func(ref gitops.Ref) bool { return !strings.HasPrefix(string(ref), string(ours)+"/") }) {
		plan.branchPrefix = "multichat"
	}
	return plan, nil
}

func (r Request) check() error {
	const hint = "Pass --base-ref REF with --base-sha SHA, or only --from REF."
	switch {
	case r.From != "" && r.BaseRef+r.BaseSHA != "":
		return fault.Invalid("BASE_CONFLICT", "--from cannot be used with --base-ref or --base-sha").Next(hint)
	case (r.BaseRef == "") != (r.BaseSHA == ""):
		return fault.Invalid("BASE_INCOMPLETE", "--base-ref and --base-sha only come together").Next(hint)
	}
	if _, full := gitops.ParseSHA(r.BaseSHA); r.BaseSHA != "" && !full {
		return fault.Invalid("BASE_SHA_INVALID", "--base-sha must be a full commit ID of 40 or 64 hex digits, not %q", r.BaseSHA).
			Next("git rev-parse REF prints it.")
	}
	return nil
}

func findProject(dir string) (string, error) {
	hint := "Pass --project with the project's folder."
	if strings.Contains(dir, `" `) {
		hint = `A backslash before the closing quote makes that quote, and all that follows, part of the path. Write "C:\my shop" and not "C:\my shop\".`
	}
	path, err := filepath.Abs(state.TypedPath(dir))
	if err == nil {
		path, err = state.RealPath(path)
	}
	if err != nil {
		return "", fault.Invalid("PROJECT_NOT_FOUND", "cannot open the project: %w", err).Next("%s", hint)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fault.Invalid("PROJECT_NOT_FOUND", "%s is not a folder", path).Next("%s", hint)
	}
	if _, usable := workingFolder(path); !usable {
		return "", fault.Invalid("PROJECT_NOT_FOUND", "Windows starts no program in a folder with a path as long as %s", path).Next("Pass --project with a folder above it.")
	}
	return path, nil
}

// withoutBase is the plan for a project that can have no worktree.
func (p Plan) withoutBase(request Request, why string) (Plan, error) {
	if name := cmp.Or(request.BaseRef, request.From, request.CanonicalRef); name != "" {
		return Plan{}, fault.Invalid("BASE_UNRESOLVED", "cannot find %q: %s", name, why).Next("Check --project, or start without naming a ref.")
	}
	if !request.InPlace {
		p.Notes = append(p.Notes, "No worktree: "+why+", so this session works in the project itself.")
	}
	p.AdminDir = p.location.AdminDir
	return p, nil
}

func (p *Plan) settleInPlace(ctx context.Context, git gitops.Git, request Request) error {
	head := gitops.Revision{SHA: p.Base.SHA, Ref: p.Base.Ref}
	if request.From+request.BaseRef != "" {
		var err error
		if head, err = git.Resolve(ctx, "HEAD"); err != nil && !errors.Is(err, gitops.ErrUnknownRevision) {
			return err
		}
	}
	if head.SHA != p.Base.SHA {
		return fault.Invalid("BASE_MISMATCH", "the project is not at %s (%s), and --no-worktree never changes your checkout", p.Base.Name, p.Base.SHA.Short()).
			Next("Leave out --no-worktree, or check that commit out yourself.")
	}
	p.AdminDir = p.location.AdminDir
	if branch, ok := head.Ref.Branch(); ok {
		p.Branch, p.FirstBranch = branch, branch
	}
	return nil
}
