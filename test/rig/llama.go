package rig

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// LlamaCommand runs a real llama-server on port, with a generated model called
// tiny. It answers with random letters, and real framing, usage and errors.
// Each of its four slots has a context of 2,048 tokens, which here are bytes.
func LlamaCommand(t testing.TB, port int) []string {
	model := filepath.Join(t.TempDir(), "tiny.gguf")
	Must(t, os.WriteFile(model, tinyModel(), 0o600))
	return []string{
		Need(t, "llama-server"), "--model", model, "--alias", "tiny", "--chat-template", "chatml",
		"--parallel", "4", "--ctx-size", "8192", "--n-predict", "64", "--threads", "1", "--host", "127.0.0.1", "--port", strconv.Itoa(port),
	}
}

// Llama starts LlamaCommand with more arguments, and returns its URL once it is ready.
func Llama(t testing.TB, args ...string) string {
	port := claimPorts(t)
	command := append(LlamaCommand(t, port), args...)
	server := exec.Command(command[0], command[1:]...)
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	Must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
		if t.Failed() {
			t.Logf("llama-server:\n%s", log.Bytes()[max(log.Len()-2000, 0):])
		}
	})
	url := "http://" + loopback(port)
	Eventually(t, "llama-server to be ready", func() bool {
		response, err := http.Get(url + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return url + "/v1"
}

// LlamaCalls is the flags with which tiny says its one long token, once: a call of the shell tool for "echo >> steps; seq 300".
func LlamaCalls() []string {
	return []string{"--param", "logit_bias=[[260,40],[2,10]]", "--param", "presence_penalty=100"}
}

// gguf writes llama.cpp's model format, which is little-endian throughout.
type gguf struct{ bytes.Buffer }

func (g *gguf) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			g.put(uint64(len(text)), []byte(text))
		} else {
			_ = binary.Write(g, binary.LittleEndian, value)
		}
	}
}

// tinyModel is one block that passes its input through, so the output layer
// alone decides: any letter, or a little more likely, the end. The end can only
// follow a letter or the call, so that no answer is empty.
func tinyModel() []byte {
	const (
		width, end, firstByte = 32, 2, 3

		isUint, isInt, isFloat, isText, isList = uint32(4), uint32(5), uint32(6), uint32(8), uint32(9)
	)
	tokens, kinds := []any{"<unk>", "<s>", "</s>"}, []int32{2, 3, 3}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, 6)
	}
	call := "<tool_call>\n" + `{"name": "shell", "arguments": {"command": "echo >> steps; seq 300"}}` + "\n</tool_call>"
	tokens, kinds = append(tokens, "▁", call), append(kinds, 1, 4)
	count := uint64(len(tokens))
	settings := [][]any{
		{"general.architecture", isText, "llama"},
		{"llama.context_length", isUint, uint32(8192)},
		{"llama.embedding_length", isUint, uint32(width)},
		{"llama.feed_forward_length", isUint, uint32(width)},
		{"llama.block_count", isUint, uint32(1)},
		{"llama.attention.head_count", isUint, uint32(1)},
		{"llama.attention.layer_norm_rms_epsilon", isFloat, float32(1e-5)},
		{"tokenizer.ggml.model", isText, "llama"},
		append([]any{"tokenizer.ggml.tokens", isList, isText, count}, tokens...),
		{"tokenizer.ggml.scores", isList, isFloat, count, make([]float32, count)},
		{"tokenizer.ggml.token_type", isList, isInt, count, kinds},
	}

	var index, weights gguf
	tensors := uint64(0)
	type row [2]float32 // the values at its even and its odd places
	add := func(name string, rows []row) {
		tensors++
		index.put(name+".weight", uint32(2), uint64(width), uint64(len(rows)), uint32(0), uint64(weights.Len()))
		for _, pair := range rows {
			weights.put(slices.Repeat(pair[:], width/2))
		}
	}
	output, input := make([]row, count), slices.Repeat([]row{{1, -1}}, len(tokens))
	for letter := 'a'; letter <= 'z'; letter++ {
		output[firstByte+letter], input[firstByte+letter] = row{1, 0}, row{1, 1}
	}
	output[end], input[count-1] = row{0, 1.06}, row{1, 1}
	add("output", output)
	add("token_embd", input)
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		add(name, []row{{1, 1}})
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		add("blk.0."+name, make([]row, width))
	}

	var file gguf
	file.put([]byte("GGUF"), uint32(3), tensors, uint64(len(settings)))
	file.put(slices.Concat(settings...)...)
	file.put(index.Bytes())
	file.put(make([]byte, -file.Len()&31), weights.Bytes())
	return file.Bytes()
}
