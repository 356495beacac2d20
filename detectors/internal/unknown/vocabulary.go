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
	// isAnyProgramsWord does not say whose arguments a key has, as in "extraArgs".
	isAnyProgramsWord = oneOf(`extra additional default custom cli command cmd line run exec launch start startup program`)
	// isRunnerWord is a deed that is done by a program.
	isRunnerWord = oneOf(`process helper wrapper runner formatter linter checker compiler generator editor pager viewer terminal tool daemon`)
	isProseWord  = oneOf(`description desc summary help comment comments note notes documentation example examples usage
		hint tooltip placeholder about details readme reason explanation tip tips synopsis epilog epilogue descriptions usages hints tooltips`)
	isHelpWord  = oneOf(`help usage`)
	isLabelWord = oneOf(`name names id title label labels message msg caption heading header footer subject body type kind tag tags keywords
		category categories group author pattern patterns regex regexp regexes match matcher matches glob globs search replace
		event stage stages language languages dir directory folder cwd root url words prompt mode icon family color scope scopes
		depends needs requires os platform platforms timeout image shortcut branch branches status level`)
	isFileSetWord = oneOf(`ignore ignores ignored exclude excludes excluded exclusions include includes files paths sources inputs outputs
		output skip omit assets src dest dst allowlist whitelist`)
	// isModuleWord ends a key whose values, or whose entries' values, are the project's own source.
	isModuleWord = oneOf(`alias aliases imports exports paths mapper entry entries entrypoints points`)
	// isPageWord makes the scripts after it a web page's, as in "content_scripts".
	isPageWord   = oneOf(`background content user`)
	isLoadedWord = oneOf(`plugin plugins extension extensions middleware loader loaders preload server servers agent agents tools`)
	isSourceWord = oneOf(`main module modules source input out index js types context watch`)
	isLookWord   = oneOf(`theme themes color colors colour colours colorscheme palette icon icons symbols highlight highlights appearance`)
	// isShownWord makes a format after it a way to show something, and not a formatter.
	isShownWord = oneOf(`date time datetime timestamp log display output number status title prompt message line name`)
	// isStageWord ends a key that is a table of commands, or else takes a stage or the name of an event.
	isStageWord   = oneOf(`lifecycle events`)
	isPackageWord = oneOf(`dependency dependencies deps ignores`)
	isRefusalWord = oneOf(`deny denied denylist block blocked blocklist blacklist forbid forbidden disallow disallowed banned`)
)

// Words in values.
var (
	// isOrdinaryWord has the names of programs that mostly mean something else, and so tell nothing.
	isOrdinaryWord = oneOf(`. [ type builtin call start arch command unset shell su ash nu expect read file diff cut zip stat which hash install set exit
		return strip patch od rev strings fetch http https host drill mail ftp nice retry tr typos chronic dotenv`)
	// isAlsoWord has those that are as often a word, and isLanguage those that are as often a topic.
	isAlsoWord = oneOf(`just task cat touch find open test source eval exec env export cd ls kill sleep say watch time timeout black code vim
		nvim emacs less tail head sort date dig ping`)
	isLanguage   = oneOf(`python node nodejs ruby perl php lua java bash powershell julia groovy elixir kotlin`)
	isSubcommand = oneOf(`run run-script exec x dlx install i ci add remove update upgrade sync build test start dev lint fmt format check vet
		generate mod tool get publish push pull fetch clone checkout commit config status diff log reset clean submodule rev-parse describe
		compose up down apply init deploy restore auth read login delete clippy tag stash rebase merge develop`)
	isScriptExtension = oneOf(`.sh .bash .zsh .fish .ksh .ps1 .bat .cmd .exe .command .vbs .nu`)
	isCodeExtension   = oneOf(`.js .mjs .cjs .jsx .ts .mts .cts .tsx .py .rb .pl .php .lua .groovy .kts .el .vim .tcl .r .exs .jar .wasm .so .dll .dylib`)
	isModuleExtension = oneOf(`.js .mjs .cjs .jsx .ts .mts .cts .tsx .wasm`)
	isUsualFolder     = oneOf(`src source lib libs dist out output target public static assets docs tests packages components pages styles
		config data tmp cache coverage vendor node_modules templates`)
	isSourceFolder = oneOf(`@ src source app lib components pages hooks utils`)
	isToolFolder   = oneOf(`tools tool scripts script bin ci hack`)
	isStyleWord    = oneOf(`black red green yellow blue magenta cyan white gray grey orange purple pink brown bright dark light bold dim dimmed
		teal navy olive maroon silver gold violet indigo crimson mauve peach lavender
		italic underline underlined blink reverse reversed inverted normal fg bg on`)
	// isChoice has the words that pick a behaviour and name no program.
	isChoice = oneOf(`true false yes no on off none null nil auto automatic default always never manual enabled disabled enable disable
		inherit system builtin built-in internal native all any once ask prompt warn warning error fail ignore skip continue abort stop
		retry allow deny strict silent quiet verbose info debug log notify reload restart refresh rebuild format save close keep nothing
		noop parallel sequential serial async sync background lazy eager daily weekly monthly hourly nightly local remote latest required
		optional explicit module commonjs latin cyrillic arabic before after first last completed
		production staging development experimental deprecated stable beta alpha cascade restrict`)
	isFunctionWord = oneOf(`a an the and or but to of for with without from in into on at by is are was be been it its this that these those you
		your we our not no if when then than as will should must can may do does has have every each before after only please sure`)
)
