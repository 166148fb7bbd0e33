package ops

import (
	"context"

	"multichat/engine"
	"multichat/engine/room"
)

// CheckAttachments says what would go with a prompt, or refuses as sending it would. It keeps nothing.
var CheckAttachments = Define(Spec{}, func(ctx context.Context, e *engine.Engine, in Attaching) (found []room.Attachment, _ error) {
	files, err := in.read(ctx, e)
	for _, file := range files {
		found = append(found, file.Attachment)
	}
	return found, err
})
