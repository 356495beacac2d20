package setup

import (
	"strings"
	"testing"
)

func TestAnswers(t *testing.T) {
	t.Parallel()
	const public = "https://example.invalid"
	for given, want := range map[answers]string{
		{"", "gate", public + "/"}:                      public,
		{"Acme-1", "gate", public + "/webhook/"}:        public,
		{"", "gate", public + "/gate"}:                  public + "/gate",
		{"", "gate", public + "/gate/setup/"}:           public + "/gate",
		{"", "gate", "https://" + public}:               "// twice",
		{"", "gate", "https://http//example.invalid"}:   "// twice",
		{"", "gate", "https://me:word@example.invalid"}: "user name",
		{"acme/widgets", "gate", public}:                "login",
		{"..", "gate", public}:                          "login",
		{"", "", public}:                                "34 characters",
		{"", strings.Repeat("n", 35), public}:           "34 characters",
		{"", "gate", "example.invalid"}:                 "not an address",
		{"", "gate", public + "?a=b"}:                   "not an address",
		{"", "gate", "http://LocalHost.:8080"}:          "start a tunnel",
		{"", "gate", "http://gate.localhost"}:           "start a tunnel",
		{"", "gate", "http://127.0.0.2/webhook"}:        "start a tunnel",
		{"", "gate", "https://[::1]:8080"}:              "start a tunnel",
		{"", "gate", "http://0.0.0.0:8080"}:             "start a tunnel",
	} {
		if got, err := given.check(); err == nil && got.String() != want || err != nil && (strings.HasPrefix(want, public) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%+v: got %v, %v; want %s", given, got, err, want)
		}
	}
}
