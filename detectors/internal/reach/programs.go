package reach

// A wrapper starts the command that follows its own arguments.
type wrapper struct {
	valued   string // flags that take a value
	dirFlags string
	operands int // how many of its own it has
}

// wrappers is keyed by program, or by program and subcommand.
var wrappers = map[string]wrapper{
	"exec": {valued: "-a"}, "command": {}, "builtin": {}, "nohup": {}, "time": {valued: "-f -o"}, "call": {}, "start": {},
	"sudo": {valued: "-u -g -p -D", dirFlags: "-D"}, "doas": {valued: "-u"}, "gosu": {operands: 1}, "su-exec": {operands: 1},
	"env": {valued: "-u -C --chdir", dirFlags: "-C --chdir"}, "cross-env": {}, "dotenv": {valued: "-e -c -v -f"}, "env-cmd": {valued: "-f -e"},
	"timeout": {valued: "-k -s", operands: 1}, "nice": {valued: "-n"}, "ionice": {valued: "-c -n"}, "stdbuf": {valued: "-o -e -i"},
	"flock": {valued: "-w", operands: 1}, "setsid": {}, "taskset": {operands: 1}, "xargs": {valued: "-n -I -P -L -d -a"},
	"xvfb-run": {valued: "-s -n -e -f --server-args"}, "dbus-run-session": {}, "caffeinate": {}, "arch": {}, "valgrind": {},
	"travis_retry": {}, "retry": {valued: "-t -n -d"}, "corepack": {}, "nyc": {valued: "--reporter -r"}, "c8": {valued: "--reporter -r -o"},
	"npx": {valued: "-p --package"}, "bunx": {valued: "-p"}, "pnpx": {}, "uvx": {valued: "--from --with --python -p"},
	"uv run": {
		valued:   "--with --with-requirements --python -p --directory --project --package --extra --group --only-group --no-group --env-file --index",
		dirFlags: "--directory",
	},
	"poetry run": {}, "pipenv run": {}, "pdm run": {valued: "-p"}, "hatch run": {}, "rye run": {}, "pipx run": {valued: "--spec --python"},
	"pixi run": {valued: "-e --environment"}, "conda run": {valued: "-n -p --name"}, "micromamba run": {valued: "-n -p"},
	"bundle exec": {}, "composer exec": {}, "direnv exec": {operands: 1}, "devbox run": {}, "asdf exec": {}, "rustup run": {operands: 1},
	"op run": {valued: "--env-file"}, "doppler run": {}, "aws-vault exec": {operands: 1},
}

// globalFlags are those that may stand before a program's subcommand.
var globalFlags = map[string]wrapper{
	"uv":     {valued: "--directory --project --config-file --cache-dir --color", dirFlags: "--directory"},
	"poetry": {valued: "-C --directory -P --project", dirFlags: "-C --directory"},
	"go":     {valued: "-C", dirFlags: "-C"},
}

// An interpreter runs its first operand.
type interpreter struct {
	valued string // flags that take a value
	inline string // flags whose value is the program
	loads  string // flags whose value is code to load first
	// inert flags make it check or test its operands rather than run one.
	inert string
	// shell is set if the program, inline or on standard input, is shell.
	shell bool
	// extensions are tried on an operand that has none.
	extensions string
}

var (
	posixShell = interpreter{valued: "-o -O --rcfile", inline: "-c", loads: "--rcfile", inert: "-n", shell: true}
	powerShell = interpreter{valued: "-executionpolicy -ep -workingdirectory", inline: "-c -command", shell: true}
	node       = interpreter{
		valued: "-r --require --import --loader --experimental-loader --env-file --tsconfig -P --project -C --conditions",
		inline: "-e --eval -p --print", loads: "-r --require --import --loader --experimental-loader --env-file", inert: "--test --check -c",
		extensions: ".js .mjs .cjs .ts /index.js /index.ts",
	}
	python = interpreter{valued: "-W -X", inline: "-c", extensions: "/__main__.py"}
)

// interpreters is keyed like wrappers. Versions are dropped from program names, so python3.13 is python.
var interpreters = map[string]interpreter{
	"sh": posixShell, "bash": posixShell, "zsh": posixShell, "dash": posixShell, "ksh": posixShell, "ash": posixShell, "fish": posixShell,
	"source": posixShell, ".": posixShell, "source_env": {shell: true, extensions: "/.envrc"}, "source_env_if_exists": posixShell,
	"dotenv_if_exists": posixShell, "cross-env-shell": {shell: true}, "pwsh": powerShell, "powershell": powerShell, "import-module": {shell: true},
	"node": node, "nodejs": node, "tsx": node, "ts-node": node, "ts-node-esm": node, "babel-node": node, "esno": node, "jiti": node,
	"vite-node": node, "zx": node, "deno run": {valued: "-c --config --import-map", inline: "-e"}, "nodemon": node,
	"tsx watch": node, "deno": {valued: "-c --config --import-map"},
	"python": python, "pypy": python, "py": python, "coverage run": {valued: "--source --rcfile --omit --include"},
	"ruby": {valued: "-I -r", inline: "-e", loads: "-r", inert: "-c"}, "rails runner": {}, "perl": {valued: "-I -M", inline: "-e -E -pe -ne -lne -pie", inert: "-c -cw -wc"},
	"php": {valued: "-d -c", inline: "-r", inert: "-l"}, "lua": {inline: "-e"}, "rscript": {inline: "-e"}, "julia": {inline: "-e"},
	"groovy": {inline: "-e"}, "kotlin": {}, "jbang": {}, "java": {valued: "-cp -classpath --class-path --source -p"}, "elixir": {inline: "-e"},
	"mix run": {inline: "-e"}, "swift": {}, "dart": {}, "dart run": {}, "dotnet script": {}, "dotnet fsi": {}, "tclsh": {}, "expect": {inline: "-c"},
	"nu": {inline: "-c"}, "osascript": {inline: "-e"}, "ansible-playbook": {valued: "-i -e -l -t -u"},
}

// fileFlags are, for each program, the flags that name a file which it obeys.
var fileFlags = map[string]string{
	"awk": "-f", "gawk": "-f", "sed": "-f", "jq": "-f --from-file", "cmake": "-P -C", "psql": "-f --file", "rake": "-f --rakefile",
	"docker": "-f --file", "podman": "-f --file", "buildah": "-f --file", "docker-compose": "-f --file", "nox": "-f --noxfile",
	"gradle": "-I --init-script -b --build-file", "gradlew": "-I --init-script -b --build-file", "mocha": "-r --require",
}

const (
	// configFlags name code that any program loads.
	configFlags = "-c --config --config-file --configuration --require --import --plugin --preload --bootstrap"
	// readers take files and words as data.
	readers = `echo printf cat ls cp mv rm ln mkdir touch chmod chown test [ grep egrep rg diff cmp wc head tail sort uniq tee cut tr tar zip
		unzip gzip sha256sum shasum md5sum stat file dirname basename realpath readlink which type hash git gh curl wget scp rsync install
		bashate checkbashisms prettier codespell typos apt apt-get apk yum dnf zypper pacman brew choco scoop winget snap
		conda mamba gem export unset read set exit return write-host write-output ldd strip patch aws gsutil cosign gpg`
	// linters check or rewrite the scripts among their arguments. Their own configs may be code.
	linters = "shellcheck shfmt shellharden beautysh eslint biome dprint cspell editorconfig-checker dos2unix unix2dos sed awk gawk pre-commit"
	// agents take a prompt as an argument or on standard input.
	agents = "claude claude-code codex gemini gemini-cli copilot cursor-agent opencode aider goose amp droid qwen crush kiro-cli cline llm auggie"
	// promptFlags name a file of instructions.
	promptFlags = "--prompt-file --message-file --system-prompt-file --append-system-prompt-file --instructions --recipe --read --file -f -i"
)
