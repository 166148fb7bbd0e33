package mock

import "encoding/json"

// gemini is Google's Gemini API.
type gemini struct {
	streamed bool

	Tools            []struct{ FunctionDeclarations []struct{ Name string } }
	GenerationConfig struct{ ResponseMimeType string }
	Contents         []struct {
		Role  string
		Parts []struct {
			Text             string
			FunctionResponse *struct{}
		}
	}
}

func (g *gemini) read(body []byte) (c conversation, err error) {
	err = json.Unmarshal(body, g)
	for _, tool := range g.Tools {
		for _, function := range tool.FunctionDeclarations {
			c.tools = append(c.tools, function.Name)
		}
	}
	for _, content := range g.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				c.results++
			} else if content.Role == "user" {
				c.user(part.Text)
			}
		}
	}
	return c, err
}

func (g *gemini) write(s stream, r Reply) {
	part := object{"text": r.Text}
	switch {
	case r.Call != nil:
		part = object{"functionCall": object{"id": r.Call.ID, "name": r.Call.Name, "args": r.Call.Arguments}}
	case g.GenerationConfig.ResponseMimeType == "application/json":
		// One answer for the choice of a model and for the check of who speaks next.
		part["text"] = encode(object{"reasoning": "-", "next_speaker": "user", "model_choice": "flash", "complexity_reasoning": "-", "complexity_score": 1})
	}
	reply := object{
		"candidates":    []object{{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": []object{part}}}},
		"usageMetadata": object{"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
	}
	if g.streamed {
		s.data(encode(reply))
	} else {
		s.whole(reply)
	}
}
