package program

// A row adds to what other rows say of its names. "+" joins a program and its subcommand.
type row struct {
	names string
	Program
}

// The names of two runners of npm scripts.
const (
	ServerAndTest  = "start-server-and-test server-test start-test"
	ScriptBySystem = "run-script-os run-os"
)

var table = []row{
	// Wrappers.
	{`builtin nohup call start setsid busybox cross-env cross-env-shell caffeinate arch valgrind dbus-run-session travis_retry travis_wait corepack chronic
		unbuffer pnpx poetry+run pipenv+run hatch+run rye+run bundle+exec composer+exec devbox+run asdf+exec`, Program{Traits: Wrapper}},
	{"gosu su-exec taskset chroot direnv+exec rustup+run scl+enable", Program{Traits: Wrapper, Operands: 1}},
	{"command", Program{Traits: Wrapper, Inert: "-v -V"}},
	{"exec", Program{Traits: Wrapper, Valued: "-a"}},
	{"time", Program{Traits: Wrapper, Valued: "-f -o"}},
	{"sudo doas", Program{Traits: Wrapper, Valued: "-u -g -p --user --group", DirFlags: "-D --chdir", OnInput: "-i -s --login --shell"}},
	{"env", Program{Traits: Wrapper, Valued: "-u --unset", DirFlags: "-C --chdir"}},
	{"dotenv env-cmd", Program{Traits: Wrapper, Valued: "-e -c -v -f"}},
	{"timeout gtimeout", Program{Traits: Wrapper, Valued: "-k -s --kill-after --signal", Operands: 1}},
	{"nice ionice", Program{Traits: Wrapper, Valued: "-c -n"}},
	{"stdbuf", Program{Traits: Wrapper, Valued: "-o -e -i"}},
	{"flock", Program{Traits: Wrapper, Valued: "-w", Operands: 1, Inline: "-c --command"}},
	{"xargs", Program{Traits: Wrapper, Valued: "-n -I -P -L -d -a"}},
	{"xvfb-run", Program{Traits: Wrapper, Valued: "-s -n -e -f --server-args"}},
	{"retry", Program{Traits: Wrapper, Valued: "-t -n -d"}},
	{"nyc c8", Program{Traits: Wrapper, Valued: "--reporter -r -o"}},
	{"npx bunx bun+x npm+exec npm+x pnpm+exec pnpm+dlx yarn+exec yarn+dlx", Program{
		Traits: Wrapper, Valued: "-p --package -w --workspace --filter", DirFlags: "--prefix -C --dir --cwd", Inline: "-c --call",
	}},
	{"uvx pipx+run", Program{Traits: Wrapper, Valued: "--from --with --spec --python -p"}},
	{"uv+run", Program{
		Traits: Wrapper, DirFlags: "--directory", Module: "-m --module", Extensions: "/__main__.py",
		Valued: "--with --with-requirements --python -p --project --package --extra --group --only-group --no-group --env-file --index",
	}},
	{"pdm+run pixi+run conda+run micromamba+run", Program{Traits: Wrapper, Valued: "-e --environment -n -p --name"}},
	{"op+run doppler+run", Program{Traits: Wrapper, Valued: "--env-file -p --project -c --config"}},
	{"aws-vault+exec", Program{Traits: Wrapper, Valued: "-d --duration --region -t --mfa-token", Operands: 1}},

	// Flags that may stand before a subcommand.
	{"uv", Program{Valued: "--project --config-file --cache-dir --color", DirFlags: "--directory"}},
	{"poetry", Program{Valued: "-P --project", DirFlags: "-C --directory"}},
	{"go", Program{DirFlags: "-C"}},
	{"mise", Program{Valued: "-E --env -j --jobs", DirFlags: "-C --cd"}},
	{"aws-vault", Program{Valued: "--backend --prompt"}},

	// Interpreters.
	{"sh bash zsh dash ksh ash fish csh tcsh shell su", Program{
		Traits: Interpreter | Shell, Valued: "-o -O", Inline: "-c --command", Loads: "--rcfile", OnInput: "-s", Inert: "-n",
	}},
	{"source . source_env_if_exists dotenv_if_exists", Program{Traits: Interpreter | Shell}},
	{"source_env", Program{Traits: Interpreter | Shell, Extensions: "/.envrc"}},
	{"pwsh powershell", Program{
		Traits: Interpreter | PowerShell, Valued: "-executionpolicy -ep -windowstyle", DirFlags: "-workingdirectory -wd", Inline: "-c -command", Extensions: ".ps1",
	}},
	{"import-module", Program{Traits: Interpreter | PowerShell, Extensions: ".psm1"}},
	{"cmd", Program{Traits: Interpreter | Batch, Inline: "-c -k"}},
	{"node nodejs tsx tsx+watch ts-node ts-node-esm babel-node esno jiti vite-node zx nodemon bun bun+run", Program{
		Traits: Interpreter, Valued: "--tsconfig -P --project -C --conditions --input-type", Inline: "-e --eval -p --print", Inert: "--test --check -c",
		Loads: "-r --require --import --loader --experimental-loader --env-file", Extensions: ".js .mjs .cjs .ts /index.js /index.ts",
	}},
	{"deno deno+run", Program{Traits: Interpreter, Valued: "-c --config --import-map", Inline: "-e"}},
	{"python pypy py coverage+run", Program{Traits: Interpreter, Module: "-m"}},
	{"python pypy py", Program{Valued: "-W -X", Inline: "-c", Extensions: "/__main__.py"}},
	{"coverage+run", Program{Valued: "--source --rcfile --omit --include"}},
	{"ruby", Program{Traits: Interpreter, Valued: "-I", Inline: "-e", Loads: "-r", Inert: "-c", Extensions: ".rb"}},
	{"perl", Program{Traits: Interpreter, Valued: "-I -M", Inline: "-e -E", Inert: "-c -cw -wc"}},
	{"php", Program{Traits: Interpreter, Valued: "-d -c", Inline: "-r", OnInput: "--", Inert: "-l"}},
	{"java", Program{Traits: Interpreter, Valued: "-cp -classpath --class-path --source -p", Inert: "-version"}},
	{"lua rscript julia groovy elixir mix+run osascript", Program{Traits: Interpreter, Inline: "-e"}},
	{"rscript", Program{Extensions: ".R .r"}},
	{"julia", Program{Extensions: ".jl"}},
	{"expect nu", Program{Traits: Interpreter, Inline: "-c"}},
	{"ansible-playbook", Program{Traits: Interpreter, Valued: "-i -e -l -t -u"}},
	{"kotlin jbang swift dart dart+run dotnet+script dotnet+fsi tclsh rails+runner iex invoke-expression", Program{Traits: Interpreter}},

	// Programs that run what their arguments name.
	{"sh bash zsh pwsh node tsx ts-node python ruby php perl npx npm yarn pnpm bun make just uv poetry bundle", Program{Traits: Launcher}},
	{"docker podman kubectl ssh", Program{Traits: Remote}},
	{"npm yarn pnpm bun bun+run", Program{Traits: PackageManager}},
	{"run-s run-p npm-run-all npm-run-all2 concurrently turbo lerna nx " + ServerAndTest + " " + ScriptBySystem, Program{Traits: ScriptRunner}},
	{"make gmake mingw32-make", Program{Traits: Make}},
	{"claude claude-code codex gemini gemini-cli copilot cursor-agent opencode aider goose amp droid qwen crush kiro-cli cline llm auggie", Program{
		Traits: Agent, Obeys: "--prompt-file --message-file --system-prompt-file --append-system-prompt-file --instructions --recipe --read --file -f -i",
	}},
	{"pip uv+pip", Program{Obeys: "-r --requirement -c --constraint"}},
	{"go+run", Program{Valued: "-tags -ldflags -gcflags -mod -modfile -exec -p", DirFlags: "-C"}},
	{"awk gawk sed", Program{Obeys: "-f"}},
	{"psql docker podman buildah docker-compose", Program{Obeys: "-f --file"}},
	{"gradle gradlew", Program{Obeys: "-I --init-script -b --build-file"}},
	{"jq", Program{Obeys: "-f --from-file"}},
	{"cmake", Program{Obeys: "-P -C"}},
	{"rake", Program{Obeys: "-f --rakefile"}},
	{"nox", Program{Obeys: "-f --noxfile"}},
	{"mise+run mise+r deno+task cargo+make poetry+poe", Program{}},
	{"parallel", Program{Valued: "-j --jobs --halt --delay --timeout --joblog"}},
	{"mocha", Program{Obeys: "-r --require"}},

	// Programs that handle data.
	{`echo printf cat ls cp mv rm ln mkdir touch chmod chown test [ grep egrep rg diff cmp wc head tail sort uniq tee cut tr tar zip
		unzip gzip sha256sum shasum md5sum stat file dirname basename realpath readlink which type hash git gh curl wget scp rsync install
		bashate checkbashisms prettier codespell typos apt apt-get apk yum dnf zypper pacman brew choco scoop winget snap conda mamba gem
		export unset read set exit return write-host write-output ldd strip patch aws gsutil cosign gpg
		join-path split-path resolve-path convert-path test-path get-filehash remove-item
		get-authenticodesignature set-authenticodesignature signtool unblock-file`, Program{Traits: Passive}},
	{"shellcheck shfmt shellharden beautysh eslint biome dprint cspell editorconfig-checker dos2unix unix2dos sed awk gawk pre-commit", Program{Traits: Linter}},
	{"cat head tail grep sed awk jq tr cut sort tar zip od strings cp mv install", Program{Traits: Filter}},
	{"sha1sum sha256sum sha512sum shasum md5sum wc", Program{Traits: Digest}},
	{"cp mv ln install", Program{Traits: Copier}},
	{"base64 base32 basenc xxd openssl uudecode gunzip gzip zcat bunzip2 xzcat rev certutil", Program{Traits: Decoder | Filter}},
	{"curl wget fetch aria2c http https iwr irm invoke-webrequest invoke-restmethod nc ncat netcat socat lwp-request", Program{Traits: Downloader}},
	{"dig nslookup host drill ping getent traceroute whois telnet scp sftp rsync ftp sendmail mail", Program{Traits: Sender}},
	{"psql mysql mariadb sqlite3 sqlcmd mongo mongosh cqlsh clickhouse-client cockroach", Program{Traits: Database}},

	// Programs that are known mostly so that a config's value can be seen to be a command.
	{`npm pnpm yarn bun deno pip uv poetry pdm hatch pipenv conda go cargo rustup git gh docker podman docker-compose kubectl helm terraform
		tofu dotnet bundle gem composer mix swift flutter dart brew apt apt-get apk yum dnf choco scoop winget snap mamba nix mise aws gcloud
		az op vault systemctl launchctl turbo lerna nx`, Program{Traits: Subcommanded}},
	{`pythonw pipx ninja bazel mvn mvnw pytest tox tsc jest vitest ruff mypy black gofmt goimports golangci-lint rustfmt clang-format gcc clang task
		printenv pkill kill xdg-open open notify-send say mshta rundll32 wscript cscript start-process crontab whoami find eval cd sleep watch date
		code vim nvim emacs less`, Program{}},
}
