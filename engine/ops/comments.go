package ops

import (
	"context"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/review"
	"multichat/engine/session"
)

// ReadingRequest asks for a session's work as the diff page shows it.
type ReadingRequest struct {
	InSession
	// Before is the look to compare with, if not the session's latest.
	Before review.Look
}

// ReadWork does not count as a look: see MarkLooked.
var ReadWork = Define(Spec{}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in ReadingRequest) (review.Reading, error) {
	return e.Review.Read(ctx, id, in.Before)
}))

// LookedRequest is what the user has been shown.
type LookedRequest struct {
	InSession
	Look review.Look
}

// MarkLooked is for a face that has shown what ReadWork gave it.
var MarkLooked = Define(Spec{}, onSession(func(_ context.Context, e *engine.Engine, id session.ID, in LookedRequest) (Nothing, error) {
	return Nothing{}, e.Review.Remember(id, in.Look)
}))

// ListComments gives the prompt as its text.
var ListComments = Define(Spec{
	Name: "list_comments", Route: "GET /api/sessions/{session}/comments", Command: "comments [SESSION]", List: "comments",
	Summary: "Show the unsent comments on a session's diff. The user writes them on the dashboard's diff page.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (review.Comments, error) {
	return e.Review.PresentComments(ctx, id)
}))

// CommentRequest is a new comment, or a changed one.
type CommentRequest struct {
	InSession
	Comment review.Comment
}

// SaveComment gives all of the session's comments.
var SaveComment = Define(Spec{Effect: Adds}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in CommentRequest) (review.Comments, error) {
	return e.Review.SaveComment(ctx, id, in.Comment)
}))

// CommentsRequest is comments as the user has seen them.
type CommentsRequest struct {
	InSession
	Comments review.Comments
}

// DropComments gives those that are left.
var DropComments = Define(Spec{Effect: Destroys}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in CommentsRequest) (review.Comments, error) {
	return e.Review.DropComments(ctx, id, in.Comments)
}))

// SentComments is what became of the prompt, and the comments that are left.
type SentComments struct {
	Delivery Delivery
	Left     review.Comments
}

// SendComments gives them to the agent as one prompt, and drops them only once it has that. A shell would run it as a command.
var SendComments = Define(Spec{Effect: Executes}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in CommentsRequest) (sent SentComments, err error) {
	told := sendIfAgent(ctx, e, id, TellRequest{Text: in.Comments.Prompt()})
	if sent.Delivery = told.Delivery; told.Error != "" {
		return sent, fault.Failed(told.Code, "%s", told.Error).Next("Your comments are kept. Send them once the agent can take a prompt, or copy them.")
	}
	sent.Left, err = e.Review.DropComments(context.WithoutCancel(ctx), id, in.Comments)
	return sent, err
}))
