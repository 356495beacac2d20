package program

// Subcommanded takes a subcommand, as git does.
const Subcommanded Trait = 1 << 31

// tools has the programs that are known mostly so that a config's value can be seen to be a command.
var tools = []row{
	{`npm pnpm yarn bun deno pip uv poetry pdm hatch pipenv conda go cargo rustup git gh docker podman docker-compose kubectl helm terraform
		tofu dotnet bundle gem composer mix swift flutter dart brew apt apt-get apk yum dnf choco scoop winget snap mamba nix mise aws gcloud
		az op vault systemctl launchctl turbo lerna nx`, Program{Traits: Subcommanded}},
	{`pythonw pipx ninja bazel mvn mvnw pytest tox tsc jest vitest ruff mypy black gofmt goimports golangci-lint rustfmt clang-format gcc clang task
		printenv pkill kill xdg-open open notify-send say mshta rundll32 wscript cscript start-process crontab whoami find eval cd sleep watch date
		code vim nvim emacs less`, Program{}},
}
