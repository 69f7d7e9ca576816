//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is how long a whole session may take, on a machine that is busy with other tests.
const patience = 3 * time.Minute

// chromium is one tab of a headless browser. It speaks the DevTools protocol over a pipe, where a
// message is JSON and a zero byte. A client library would take longer to compile than the page.
type chromium struct {
	t        *testing.T
	requests *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	console  []string // everything that the page logged or threw
}

type params map[string]any

type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  params          `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

func startChromium(t *testing.T, program string) *chromium {
	theirInput, requests, err := os.Pipe()
	require.NoError(t, err)
	replies, theirOutput, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, replies.SetReadDeadline(time.Now().Add(patience)))
	// Its helpers may still write to the profile as it ends, which would fail a t.TempDir.
	profile, err := os.MkdirTemp("", "chromium")
	require.NoError(t, err)
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it does not start as root otherwise
	}
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	require.NoError(t, cmd.Start())
	theirInput.Close()
	theirOutput.Close()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		requests.Close()
		replies.Close()
		os.RemoveAll(profile)
	})

	c := &chromium{t: t, requests: requests, replies: bufio.NewReader(replies)}
	tab := call[struct{ TargetID string }](c, "Target.createTarget", params{"url": "about:blank"})
	c.session = call[struct{ SessionID string }](c, "Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}).SessionID
	c.do("Runtime.enable", nil)
	c.do("Log.enable", nil)
	return c
}

// call runs a command, and notes the console's events that arrive before its result.
func call[R any](c *chromium, method string, p params) (result R) {
	c.t.Helper()
	c.lastID++
	request, err := json.Marshal(message{ID: c.lastID, Session: c.session, Method: method, Params: p})
	require.NoError(c.t, err)
	_, err = c.requests.Write(append(request, 0))
	require.NoError(c.t, err)
	var reply message
	for reply.ID != c.lastID {
		text, err := c.replies.ReadBytes(0)
		require.NoError(c.t, err, "%s %v; the console has %v", method, p, c.console)
		reply = message{}
		require.NoError(c.t, json.Unmarshal(text[:len(text)-1], &reply))
		switch reply.Method {
		case "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded":
			c.console = append(c.console, string(text))
		}
	}
	require.Empty(c.t, string(reply.Error), method)
	require.NoError(c.t, json.Unmarshal(reply.Result, &result))
	return result
}

func (c *chromium) do(method string, p params) { call[struct{}](c, method, p) }

// evaluate returns the value of some JavaScript, once it has settled if it is a promise.
func evaluate[R any](c *chromium, expression string) R {
	c.t.Helper()
	outcome := call[struct {
		Result           struct{ Value R }
		ExceptionDetails json.RawMessage
	}](c, "Runtime.evaluate", params{"expression": expression, "returnByValue": true, "awaitPromise": true})
	require.Empty(c.t, string(outcome.ExceptionDetails), expression)
	return outcome.Result.Value
}
