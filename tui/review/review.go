// Package review is the diff page and the dialogs that act on a session's work, which any pane can open.
package review
