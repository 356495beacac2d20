package signal

import (
	"cmp"
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
)

var (
	authorisation = clue.Pattern(`(?i)(?:^|[\s=]|-H)["']?(?:[\w-]*(?:authorization|auth|token|api-?key|-key)[\w-]*|cookie)\s*:`)
	userInfo      = clue.Pattern(`://[^/]*@[^$…` + command.Unknown + `]*(?:/|$)`)
	loopback      = clue.Pattern(`^(?:\w+://)?(?:localhost|127\.0\.0\.1)(?::[\w${}]+)?(?:/|$)`)
)

// provesIdentity reports whether an argument is how a request says who sends it.
func provesIdentity(previous, arg string) bool {
	return clue.Among(previous, "-u --user --oauth2-bearer --password --http-password --proxy-user --key --cert -a --auth") ||
		strings.HasPrefix(arg, "--password=") || userInfo().MatchString(arg)
}

// transfers reads a program that talks to the network, and returns what it prints.
func (f *finder) transfers(c *command.Call) command.Flow {
	// Such as curl --version.
	if len(c.Args) == 1 && strings.HasPrefix(c.Args[0], "--") && !strings.Contains(c.Args[0], "/") {
		return command.Flow{}
	}
	sent, fetched := c.Input.Flow, command.Flow{Taint: downloaded, Origin: c.Pipeline}
	saves, copies := clue.Among(c.Name, "wget aria2c"), clue.Among(c.Name, "scp rsync")
	var address, target string
	isHeader := map[string]bool{} // by the whole value, whose words may be many
	for i, arg := range c.ArgWords() {
		previous := ""
		if i > 0 {
			previous = c.Args[i-1]
		}
		if file, ok := outputFile(c.Name, previous, arg.Text); ok {
			target = file
			continue
		}
		if arg.Taint&credential != 0 {
			whole := cmp.Or(arg.Whole, arg.Text)
			if _, known := isHeader[whole]; !known {
				isHeader[whole] = authorisation().MatchString(whole)
			}
			if isHeader[whole] || provesIdentity(previous, arg.Text) {
				arg.Taint &^= credential
			}
		}
		if copies && (previous == "-i" || previous == "-e" || previous == "--exclude" || strings.HasPrefix(arg.Text, "-") || i == len(c.Args)-1) {
			continue
		}
		sent = sent.With(arg.Flow)
		if at := strings.LastIndexAny(arg.Text, "@<"); at >= 0 || copies || clue.Among(previous, "-T --upload-file --post-file") || strings.HasPrefix(arg.Text, "--post-file=") {
			sent = sent.With(f.contentOf(command.Word{Text: strings.TrimPrefix(arg.Text[at+1:], "--post-file=")}))
		}
		if strings.Contains(arg.Text, "://") || address == "" && strings.Contains(arg.Text, "/") {
			address, _, _ = strings.Cut(arg.Text, "?")
		}
		saves = saves || c.Name == "curl" && (arg.Text == "--remote-name" || isShortOption(arg.Text) && strings.Contains(arg.Text, "O"))
	}
	if sent.Taint&(credential|environment) != 0 && !loopback().MatchString(address) {
		f.report(Leaks, c.Pipeline)
	}
	if target != "" && target != "-" && target != "/dev/stdout" {
		f.write(c, target, fetched)
	}
	if saves && (target == "" || c.Name == "curl") {
		f.write(c, path.Base(address), fetched)
	}
	if target == "-" || target == "/dev/stdout" || target == "" && !saves {
		return fetched
	}
	return command.Flow{}
}

func isShortOption(word string) bool { return len(word) > 1 && word[0] == '-' && word[1] != '-' }

// outputFile returns the file that an argument tells a downloader to write.
func outputFile(name, previous, arg string) (string, bool) {
	letter := "o"
	if name == "wget" {
		letter = "O"
	}
	if clue.Among(strings.ToLower(previous), "--output --output-document -outfile") || isShortOption(previous) && strings.HasSuffix(previous, letter) {
		return arg, true
	}
	if option, file, ok := strings.Cut(arg, "="); ok && clue.Among(option, "--output --output-document") {
		return file, true
	}
	_, file, _ := strings.Cut(arg, letter)
	return file, isShortOption(arg) && (file == "-" || strings.ContainsAny(file, "/.") && !strings.Contains(arg, ":"))
}
