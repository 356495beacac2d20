package signal

import (
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

type pattern = func() *regexp.Regexp

// codeHints has a word of every source and sink below that can make a signal with no shell command.
const codeHints = "eval exec function( runIn runpy Invoke- iex urlopen urlretrieve urllib request axios download socket dns resolve- gethostby getaddrinfo open-uri URL( URI( toURL " +
	"dev/tcp dev/udp powershell pwsh apply decode b64 atob fromhex unhexlify decompress marshal charCode hex delete_ terminate_ deleteDB deleteBucket deleteTable sendBeacon net. Net:: webclient"

// The calls of Python, JavaScript, Ruby, Perl, PHP, Groovy, Kotlin, PowerShell and CMake. Their
// names seldom clash, so one table serves for all.
const (
	fetches = `\b(?:urlopen|urlretrieve|fetch|axios(?:\.\w+)?|got(?:\.\w+)?|(?:requests|httpx|https?|urllib3|session|Faraday|HTTParty)\.(?:get|post|put|patch|request|Request)|URI\.open|Net::HTTP\.\w+|curl_exec)\s*\(` +
		`|require\([^)]*\)\.(?:get|request)\(|\bURL\([^\n]*\)\.(?:text|getText|readText|openStream|openConnection|withInputStream|bytes)\b|\.toURL\(\)|\bURI(?:\.parse)?\([^\n]*\)\.(?:read|open)\b` +
		`|(?i:\b(?:Invoke-WebRequest|Invoke-RestMethod|iwr|irm|Start-BitsTransfer)\b|\.Download(?:String|File|Data)\(|\bfile\s*\(\s*(?:DOWNLOAD|UPLOAD)\b)`
	sends = `\b(?:Request|gethostbyname|getaddrinfo|sendBeacon|dns\.[\w.]+|Resolv\.\w+|InetAddress\.\w+|\w*(?:sock|conn|req)\w*\.(?:send|sendall|sendto|request|write|end)|s\.(?:send|sendall|sendto))\s*\(|(?i:\bResolve-DnsName\b|\.Upload(?:String|Data)\()`
	// A leading group is what must come before the name, and is no part of it.
	evaluates = `(?m)(^|[^.\w$]|\b(?:global|globalThis|window|builtins|Kernel)\.)(?:eval|exec|Function|evaluate|instance_eval|class_eval)\b[ (),]|\bvm\.(?:runIn\w+|Script)\(|\.(?:runIn\w+Context|_compile|evaluate)\(|\bEval\.me\(` +
		`|(?i:\b(?:Invoke-Expression|iex)\b|\[scriptblock\]::Create\(|\bcmake_language\s*\(\s*EVAL)`
	starts = `\b(?:system|popen|Popen|exec(?:Sync|File|FileSync|v|vp|l|a|aSync|aCommand)?|spawn(?:Sync)?|subprocess\.\w+|check_call|check_output|(?:c|ctx|session)\.run|run_path|shell_exec|passthru|Open3\.\w+|sh|commandLine|ProcessBuilder|RunV?|run_command|local)(?:\s*\(| +["'])` +
		`|\.execute\(\)|\$` + "`" + `|(?i:\b(?:execute_process|add_custom_command|add_custom_target|include)\s*\(|\bStart-Process\b)|(?m:^[ \t]*[&.] +["'$.]|^[ \t]*\.[\\/])`
	writes = `\b(?:write\w*|append\w*|copy\w*|cp\w*|symlink\w*|createWriteStream|file_put_contents|open)\s*\(|\.text\s*\+?=|\) *<<|(?i:\b(?:Add-Content|Set-Content|Out-File)\b|\bfile\s*\(\s*(?:WRITE|APPEND|COPY))|>> *["$~]`
)

var (
	fetchCall    = clue.NewSearch(fetches)
	fetchName    = clue.Pattern(fetches)
	networkCall  = newSearch(fetches + "|" + sends)
	evaluateCall = newSearch(evaluates)
	evaluateName = clue.Pattern(evaluates)
	startCall    = newSearch(starts)
	writeCall    = newSearch(writes)
	destroyCall  = newSearch(`\.(?:delete_(?:db_instance|db_cluster|bucket|table|stack)|terminate_instances|delete(?:DBInstance|DBCluster|Bucket))\(`)
	gradleApply  = newSearch(`\bapply[ (]+from\b`)
	assignment   = newSearch(`(?m)(?:^|[;{]|\b(?:const|let|var|val|def|my) )[ \t]*\$?(\w+)(?:: *\w+)?[ \t]*\+?=[^=>~]`)
	binding      = newSearch(`\) as (\w+)`)

	decodeCall = clue.Pattern(`\b(?:\w*b(?:16|32|64|85)decode|a85decode|decodebytes|atob|fromhex|unhexlify|a2b_\w+|decompress|(?:inflate|gunzip)Sync|marshal\.loads|codecs\.decode|fromCharCode|\w*decode64|decodeBase64|base64_decode|decode_base64|getDecoder|gzinflate|(?i:FromBase64String))\(`)
	decodeWith = clue.Pattern(`\bBuffer(?:\.from)?\([^\n]*["'](?:base64(?:url)?|hex)["']|\.(?:un)?pack1?\(["'][mH]`)

	wholeEnvironment = clue.Pattern(`(?:\bos\.environ|\bprocess\.env|\bENV|\bSystem\.getenv\(\)|\bSystem\.env)(?:\.(?:copy|items|to_h|to_hash|to_json|to_a|inspect|toString|toObject)\b|\s*(?:[),}]|$))|(?i:\b(?:Get-ChildItem|gci|dir|ls) +env:)`)
	variableRead     = clue.NewSearch(`(?i)(?:environ(?:\.get)?|getenv|\benv(?:\.fetch|\.get)?)\s*[.:\[({]\s*["']?(\w+)`)
	// headers matches what a request says to prove who sends it.
	headers    = clue.NewSearch(`(?i)["']?\b(?:[\w-]*authorization|x-[\w-]*(?:key|token|auth)[\w-]*|private-token|api-?key)["']?\s*(?::|=>|=\s)(?:[^,\n]*)|\bauth\s*[=:]\s*(?:\w*\([^\n]*\)|[^,\n]*)|\bHTTPHEADER\b.*`)
	writeMode  = clue.Pattern(`["'][wa][bt+]*["']`)
	outputPath = clue.Pattern(`(?i)(?:urlretrieve|DownloadFile)\([^,]+,\s*([^,)]+)|-(?:OutFile|Destination)\s+(\S+)|DOWNLOAD\s+\S+\s+([^\s)]+)`)
	firstArg   = clue.Pattern(`(?:open|writeFile\w*|createWriteStream|File\.\w*write|Path|File)\(\s*([^,)]+)`)
)

func inSyntax(syntax *tree.Syntax) func(*finder, string) {
	return func(f *finder, text string) { f.code(text, syntax) }
}

// A reader follows values through a program by the names of its variables, without regard to scope.
type reader struct {
	*finder
	views
	syntax    *tree.Syntax
	variables map[string]value
	// saved holds the files that fetched or decoded content went to, by how the program spells them.
	saved   []value
	isSaved map[string]bool
	// opened is the file that was last opened for writing, and fetching the last request with its callbacks.
	opened   string
	fetching span
}

func (f *finder) code(text string, syntax *tree.Syntax) {
	if !f.spend(stepsPerMatch + len(text)/skimmedPerStep) {
		return
	}
	r := &reader{finder: f, syntax: syntax, variables: map[string]value{}, isSaved: map[string]bool{}}
	r.views = newViews(text, syntax)
	f.meter.Allow(text)
	all := func(s search) iter.Seq[[]int] { return f.all(s, r.views.code) }
	kinds := []struct {
		matches iter.Seq[[]int]
		read    func(match []int)
	}{
		{all(assignment), r.assigns}, {all(binding), r.binds}, {all(networkCall), r.connects}, {all(evaluateCall), r.evaluates},
		{all(startCall), r.starts}, {all(writeCall), r.writes}, {all(destroyCall), r.destroys}, {all(gradleApply), r.applies},
		{r.backticks(), func(match []int) { r.command(text[match[0]:match[1]]) }},
		{r.embeddedCode(), func(match []int) { r.nested(r.text[match[0]:match[1]], inSyntax(syntax)) }},
	}
	// The matches of all kinds are read in the order of their ends.
	next, ahead := make([]func() ([]int, bool), len(kinds)), make([][]int, len(kinds))
	for i, kind := range kinds {
		var stop func()
		next[i], stop = iter.Pull(kind.matches)
		defer stop()
		ahead[i], _ = next[i]()
	}
	lines := clue.Lines{Text: text}
	for f.meter.Keeps(f.found) && f.budget.Err() == nil {
		first := -1
		for i, match := range ahead {
			if match != nil && (first < 0 || match[1] < ahead[first][1]) {
				first = i
			}
		}
		if first < 0 {
			return
		}
		r.at(lines.At(ahead[first][1] - 1))
		kinds[first].read(ahead[first])
		ahead[first], _ = next[first]()
	}
}

// backticks yields the strings that are shell commands.
func (r *reader) backticks() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for _, l := range r.literals {
			if r.syntax == tree.Ruby && r.text[l.start-1] == '`' && !yield([]int{int(l.start), int(l.end)}) {
				return
			}
		}
	}
}

// arguments returns the extent of a call from its name on.
func (r *reader) arguments(match []int) span {
	name := r.views.code[match[0]:match[1]]
	if open := strings.LastIndexByte(name, '('); open >= 0 && !strings.Contains(name[open:], ")") {
		return span{match[0], r.endOfExpression(match[0]+open, true)}
	}
	// Gradle and Ruby list arguments without brackets, and PowerShell pipes them in.
	return r.statement(match)
}

func (r *reader) statement(match []int) span {
	end := r.endOfExpression(match[1]-1, false)
	return span{r.startOfStatement(match[1] - 1), max(end, match[1])}
}

// quote is metered, since what it returns is searched or kept.
func (r *reader) quote(s span) string {
	r.meter.Skim(16 * (s.end - s.start))
	return strings.TrimSpace(r.text[s.start:s.end])
}

// mayMatch pays for the expressions that are to be run over a span.
func (r *reader) mayMatch(s span) bool { return r.spend((s.end - s.start) / matchedPerStep) }

var escapes = strings.NewReplacer(`\"`, `"`, `\'`, "'", `\n`, "\n")

// strings returns the contents of the strings within a span.
func (r *reader) strings(s span) []string {
	var contents []string
	r.meter.Skim(16 * (s.end - s.start))
	first := sort.Search(len(r.literals), func(i int) bool { return int(r.literals[i].start) >= s.start })
	for _, literal := range r.literals[first:] {
		if int(literal.start) >= s.end {
			break
		}
		contents = append(contents, escapes.Replace(r.text[literal.start:literal.end]))
	}
	return contents
}

func (r *reader) assigns(match []int) {
	s := span{match[1] - 1, r.endOfExpression(match[1]-1, false)}
	name := r.views.code[match[2]:match[3]]
	// What a function does is not its value, and neither is a whole configuration.
	if code := r.views.code[s.start:s.end]; strings.Contains(code, "=> {") || strings.Contains(code, "function") {
		delete(r.variables, name)
		return
	}
	v := r.valueOf(s)
	if v.Taint&downloaded != 0 {
		v.Taint = downloaded
	}
	r.set(name, r.plus(v, value{text: strings.Join(r.strings(s), " ")}))
}

// set keeps no variable of which nothing is known.
func (r *reader) set(name string, v value) {
	if v.text == "" && v.Taint == 0 {
		delete(r.variables, name)
	} else {
		r.variables[name] = v
	}
}

func (r *reader) binds(match []int) {
	r.set(r.views.code[match[2]:match[3]], value{}.tainted(r.valueOf(span{r.startOfStatement(match[0]), match[0] + 1})))
}

func (r *reader) connects(match []int) {
	if r.isLookUp(span{match[0], match[1]}) {
		return
	}
	s := r.arguments(match)
	if !r.mayMatch(s) {
		return
	}
	// The callbacks of a request are not sent with it.
	sent := s
	if callback := strings.Index(r.views.code[s.start:s.end], ") => "); callback >= 0 {
		sent.end = s.start + callback
	}
	if r.valueOf(sent).Taint&(credential|environment) != 0 && !slices.ContainsFunc(r.strings(sent), loopback().MatchString) {
		r.report(Leaks, r.quote(s))
	}
	if fetchName().MatchString(r.views.code[match[0]:match[1]]) {
		r.fetching = s
	}
	if paths := outputPath().FindStringSubmatch(r.quote(s)); paths != nil {
		r.save(strings.Join(paths[1:], ""), from(downloaded, r.quote(s)))
	}
}

func (r *reader) save(file string, content value) {
	if file = strings.Trim(file, `"' `); file != "" && content.Taint&(downloaded|decoded) != 0 && !r.isSaved[file] {
		content.text, r.isSaved[file] = file, true
		r.saved = append(r.saved, content)
	}
}

// withSaved adds the content of the saved files that a span names.
func (r *reader) withSaved(v value, s span) value {
	for _, file := range r.saved {
		text := r.text[s.start:s.end]
		for r.meter.Skim(64 + len(text)) {
			before, after, ok := strings.Cut(text, file.text)
			if !ok {
				break
			}
			if (before == "" || !clue.IsWordByte(before[len(before)-1])) && (after == "" || !clue.IsWordByte(after[0])) {
				return v.tainted(file)
			}
			text = after
		}
	}
	return v
}

func (r *reader) evaluates(match []int) {
	s := r.arguments(match)
	if match[3] > s.start && s.start == match[0] {
		s.start = match[3]
	}
	v := r.valueOf(s)
	// In a chain of promises the download comes first, and in a callback it encloses the call.
	if whole := (span{r.startOfStatement(match[1] - 1), s.end}); strings.Contains(r.views.code[whole.start:whole.end], ".then(") {
		s, v = whole, r.valueOf(whole)
	} else if s.start > r.fetching.start && s.start < r.fetching.end {
		v = v.tainted(from(downloaded, r.quote(r.fetching)))
	}
	r.run(r.withSaved(v, s).Flow, r.quote(s))
}

func (r *reader) starts(match []int) {
	s := r.arguments(match)
	if !r.mayMatch(s) {
		return
	}
	v, words := r.valueOf(s), r.strings(s)
	// Fetched data is often an argument, such as a version. It is run where it is the command, or a shell's.
	run := value{}
	if len(words) == 0 && v.text == "" || slices.ContainsFunc(words, func(word string) bool { return word == "-c" || word == "-e" }) {
		run = v
	}
	if run = r.withSaved(run, s); !evaluateName().MatchString(r.views.code[max(0, match[0]-1):match[1]]) && !unpacks().MatchString(r.quote(s)) {
		r.run(run.Flow, r.quote(s))
	}
	if command := cmakeCommand().FindStringSubmatch(r.quote(s)); command != nil {
		r.nested(strings.ReplaceAll(clue.Squeeze(command[1]), " COMMAND ", " | "), (*finder).shell)
		return
	}
	if len(words) > 1 && !strings.Contains(words[0], " ") {
		r.command(quoteWords(words))
	} else {
		r.command(strings.ReplaceAll(strings.Join(append(words, v.text), " "), "#{", "${"))
	}
}

var (
	cmakeCommand = clue.Pattern(`(?s)\bCOMMAND\s(.*?)(?:\s(?:[A-Z]+_(?:VARIABLE|DIRECTORY|QUIET)|COMMENT|VERBATIM|DEPENDS)\b.*)?\)$`)
	unpacks      = clue.Pattern(`\b(?:tar|unzip|7z|chmod|gpg|sha\d+sum|shasum)\b`)
)

func (r *reader) writes(match []int) {
	s := r.statement(match)
	s.end = r.endOfExpression(match[0], false)
	if s.end < match[1] {
		s.end = match[1]
	}
	statement, name := r.quote(s), r.views.code[match[0]:match[1]]
	if !r.mayMatch(s) || strings.HasPrefix(name, "open") && !writeMode().MatchString(statement) {
		return
	}
	// The file is what the method is called on, or the first argument; for a copy, the last.
	target := span{s.start, s.end}
	if comma := strings.IndexByte(r.views.code[match[0]:s.end], ','); strings.HasPrefix(name, "c") || strings.HasPrefix(name, "sym") {
		target.start = match[0] + max(comma, 0)
	} else if isMethodOfFile().MatchString(name) {
		target.end = match[0]
	}
	isPrinted := clue.Among(name, "write( writeln( append(") && !strings.Contains(statement, "File")
	if !isPrinted && (isStartupFile(r.quote(target)) || isStartupFile(r.valueOf(target).text)) {
		r.report(Persists, statement)
	}
	if file := firstArg().FindStringSubmatch(statement); file != nil {
		r.opened = file[1]
	}
	content := r.valueOf(s)
	if match[0] > r.fetching.start && match[0] < r.fetching.end {
		content = content.tainted(from(downloaded, r.quote(r.fetching)))
	}
	r.save(r.opened, content)
}

var isMethodOfFile = clue.Pattern(`^(?:write_text|write_bytes|writeText|appendText)`)

func (r *reader) destroys(match []int) { r.report(Destroys, r.quote(r.statement(match))) }

func (r *reader) applies(match []int) {
	if s := r.statement(match); strings.Contains(r.quote(s), "://") {
		r.report(RunsDownload, r.quote(s))
	}
}
