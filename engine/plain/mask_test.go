package plain

import "testing"

func TestMask(t *testing.T) {
	for line, want := range map[string]string{
		"deploy --password=abc --now":                   "deploy --password=*** --now",
		"deploy --password abc; ls":                     "deploy --password ***; ls",
		"deploy --password 'a b' -v":                    "deploy --password *** -v",
		"deploy '--password=a b' -v":                    "deploy '--password=***' -v",
		"deploy --password=a&b;c -v":                    "deploy --password=*** -v",
		"API_KEY=abc DB_PASSWORD=\"a b\" make":          "API_KEY=*** DB_PASSWORD=*** make",
		"cd x&&TOKEN=abc make":                          "cd x&&TOKEN=*** make",
		"export AWS_SECRET_ACCESS_KEY='cut sho…":        "export AWS_SECRET_ACCESS_KEY=***",
		"$env:ApiKey = 'abc'; deploy -Token abc":        "$env:ApiKey = ***; deploy -Token ***",
		`set "API_KEY=a b" & signtool /password:abc`:    `set "API_KEY=***" & signtool /password:***`,
		"setx OPENAI_API_KEY abc":                       "setx OPENAI_API_KEY ***",
		"gradle -Pandroid.store.password=abc build":     "gradle -Pandroid.store.password=*** build",
		`curl -H "Authorization: Bearer abc" -u me:abc`: `curl -H "Authorization:***" -u me:***`,
		`curl -H 'x-api-key: abc' -d '{"token": "a"}'`:  `curl -H 'x-api-key:***' -d '{"token": ***}'`,
		"psql postgres://me:a@b@db/shop":                "psql postgres://me:***@db/shop",
		"git push https://abc@host/repo":                "git push https://***@host/repo",
		"http://127.0.0.1:1/v1?key=abc&v=2&api-key=abc": "http://127.0.0.1:1/v1?key=***&v=2&api-key=***",
		"mysql -u me -pabc shop":                        "mysql -u me -p*** shop",
		"docker login -u me -p abc":                     "docker login -u me -p ***",
		"use sk-proj-0000000000000000":                  "use ***",
	} {
		if got := Mask(line); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
	for _, line := range []string{
		"ANDROID_SERIAL=A adb shell input keyevent 3", "git commit --author=me -m 'fix the key handler'", "mkdir -p a && docker run -p 80:80 x",
		"ssh://git@host/repo", "docker login --password-stdin --username me", "echo $API_KEY now", "llm --max-tokens 5", "go test -run Token ./...",
	} {
		if got := Mask(line); got != line {
			t.Errorf("%s became %s", line, got)
		}
	}
}
