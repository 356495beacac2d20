package unknown

import (
	"strings"
	"sync"
)

// oneOf returns a test for the words of a list. The set is built on first use.
func oneOf(list string) func(word string) bool {
	set := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
	return func(word string) bool { return set()[word] }
}

// Words in keys.
var (
	isCommandWord = oneOf(`command cmd cmdline commandline exec execute run script shell sh bash powershell pwsh program prog
		executable exe binary bin entrypoint argv interpreter spawn eval invoke hook askpass subprocess`)
	isTableWord = oneOf(`commands cmds scripts hooks tasks lifecycle events execs programs executables binaries runs`)
	isDeedWord  = oneOf(`start stop restart build test lint format fmt install
		prepare provision deploy generate compile serve launch open opener call callback handler action
		actions task job jobs step steps do then entry process helper wrapper runner formatter formatters linter linters checker
		compiler generator editor pager browser viewer terminal tool driver filter preprocessor postprocessor processor transform
		notify notifier check healthcheck probe trigger triggers on watch server daemon agent provider resolver fetcher
		plugin plugins loader preload require extension extensions middleware reload sync update args arguments alias aliases`)
	isStartWord  = oneOf(`setup init bootstrap startup shutdown teardown cleanup launcher autostart autorun warmup preflight`)
	isEventStart = oneOf(`on pre post before after upon at when`)
	// isMoment names the events whose value is a program more often than a choice such as "warn".
	isMoment = oneOf(`start startup open load enter leave exit stop save change init install build commit push checkout merge
		sync run launch boot login attach create connect deploy release test up down ready setup update`)
	// isVariantWord ends a key that takes its meaning from what comes before: "commandPath", "run/windows".
	isVariantWord = oneOf(`path file line lines string str text value val override default custom inline windows win linux mac macos
		osx darwin unix posix item li list always once`)
	isArgumentsKey = oneOf(`args arg arguments argument argv params parameters flags options opts switches`)
	isProseWord    = oneOf(`description desc summary help comment comments note notes documentation example examples usage
		hint tooltip placeholder about details readme reason explanation tip tips`)
	isLabelWord = oneOf(`name names id title label labels message msg caption heading header footer subject body type kind tag tags keywords
		category categories group author pattern patterns regex regexp regexes match matcher matches glob globs search replace
		event stage stages language languages dir directory folder cwd root url words prompt mode icon color scope scopes
		depends needs requires os platform platforms timeout image shortcut branch branches status level`)
	isFileSetWord = oneOf(`ignore ignores ignored exclude excludes excluded exclusions include includes files paths sources inputs outputs
		output skip omit assets src dest dst allowlist whitelist`)
	isPackageWord = oneOf(`dependency dependencies deps ignores`)
	isRefusalWord = oneOf(`deny denied denylist block blocked blocklist blacklist forbid forbidden disallow disallowed banned`)
)

// Words in values.
var (
	// isProgram has the programs whose names are not also common words.
	isProgram = oneOf(`sh bash zsh dash ksh fish pwsh powershell cmd python pythonw py node nodejs deno ruby perl php lua rscript osascript
		java npx bunx pnpx uvx pipx tsx ts-node curl wget nc ncat netcat socat ssh scp rsync sudo doas nohup xargs rm cp mv ln chmod chown
		mkdir tee sed awk grep jq tar unzip base64 openssl printf printenv pkill xdg-open notify-send cmake ninja bazel gradle gradlew mvn
		mvnw rake pytest tox nox eslint prettier tsc jest vitest ruff mypy gofmt goimports golangci-lint rustfmt clang-format shellcheck
		shfmt gcc clang psql mysql sqlite3 ansible-playbook mshta rundll32 certutil wscript cscript iex iwr invoke-webrequest
		invoke-expression start-process crontab whoami nslookup`)
	isCommonProgram = oneOf(`make just task echo cat touch find open test source eval exec env export cd ls kill sleep say watch time
		timeout black code vim nvim emacs less tail head sort date dig ping`)
	isLanguage = oneOf(`python node nodejs ruby perl php lua java bash powershell`)
	// isMultiTool has the programs that take a subcommand.
	isMultiTool = oneOf(`npm pnpm yarn bun deno pip uv poetry pdm hatch pipenv conda go cargo rustup git gh docker podman docker-compose kubectl
		helm terraform tofu dotnet bundle gem composer mix swift flutter dart brew apt apt-get apk nix mise aws gcloud az op vault systemctl launchctl`)
	isSubcommand = oneOf(`run run-script exec x dlx install i ci add remove update upgrade sync build test start dev lint fmt format check vet
		generate mod tool get publish push pull fetch clone checkout commit config status diff log reset clean submodule rev-parse describe
		compose up down apply init deploy restore auth read login delete clippy tag stash rebase merge develop`)
	isScriptExtension = oneOf(`.sh .bash .zsh .fish .ksh .ps1 .bat .cmd .exe .command .vbs .nu`)
	isCodeExtension   = oneOf(`.js .mjs .cjs .jsx .ts .mts .cts .tsx .py .rb .pl .php .lua .groovy .kts .el .vim .tcl .r .exs .jar .wasm .so .dll .dylib`)
	// isChoice has the words that pick a behaviour and name no program.
	isChoice = oneOf(`true false yes no on off none null nil auto automatic default always never manual enabled disabled enable disable
		inherit system builtin built-in internal native all any once ask prompt warn warning error fail ignore skip continue abort stop
		retry allow deny strict silent quiet verbose info debug log notify reload restart refresh rebuild format save close keep nothing
		noop parallel sequential serial async sync background lazy eager daily weekly monthly hourly nightly local remote latest required
		optional explicit module commonjs latin cyrillic arabic before after first last completed`)
	isFunctionWord = oneOf(`a an the and or but to of for with without from in into on at by is are was be been it its this that these those you
		your we our not no if when then than as will should must can may do does has have every each before after only please sure`)
)
