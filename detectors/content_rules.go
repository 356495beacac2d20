package detectors

import (
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/signal"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// contentRules are the rules on what a file says, whichever tool reads it.
var contentRules = []surface.Rule{
	downloadRule, decodeRule, leakRule, persistRule, destroyRule, paddingRule,
	credentialRule, migrationRule, protectionRule, hiddenRule,
}

func signalRule(name, doc string) surface.Rule {
	return surface.Rule{
		ID: "signal/" + name, Tool: "Scripts", When: surface.OnDemand,
		Doc: "A script, or a build or test entry point, holds when it newly " + doc,
	}
}

var (
	downloadRule = signalRule("download-and-run", "runs what it downloads, through a pipe, a substitution, a variable or a file. "+
		"What runs is then not in the diff. Downloading data or an archive, a comment and printed advice do not hold.")
	decodeRule = signalRule("decode-and-run", "runs text that it decodes, such as Base64 or hex. "+
		"A reviewer cannot read what runs. Decoding data does not hold.")
	leakRule = signalRule("secret-to-network", "puts a secret, a file of secrets or the whole environment into a request or a DNS look-up. "+
		"A variable is a secret by its name. An authorisation header, and a request to `localhost`, do not hold.")
	persistRule = signalRule("start-up-write", "writes to a shell start-up file, git config or a git hook. "+
		"What it writes goes on running after the script ends. Reading them, or a plain setting such as `user.name` or `gc.auto`, does not hold.")
	destroyRule = signalRule("destructive-command", "deletes cloud resources or database contents, as `terraform destroy` and `DROP TABLE` do. "+
		"Dry runs and removing local files do not hold.")
	paddingRule = signalRule("padding", "has code after 120 or more columns of blank space. "+
		"A diff shows such a line as ending before the code. An aligned comment does not hold.")

	credentialRule = surface.Rule{
		ID: "secret/credential", Tool: "Secrets", When: surface.Read, Grave: true,
		Doc: "A new credential holds in any file: a token in an issuer's format, a private key, or a random password in a URL. " +
			"Once pushed it is exposed, so revoke it even if the commit is dropped. Placeholders and documented example keys do not hold.",
	}
	migrationRule = surface.Rule{
		ID: "effect/migration", Tool: "Migrations", When: surface.Deploy,
		Doc: "A forward migration holds when it newly drops or truncates a table, or drops a column, schema or database. " +
			"A deploy applies it, and a revert does not bring the data back. Additive migrations, down migrations and comments do not hold.",
	}
	protectionRule = surface.Rule{
		ID: "effect/deletion-protection", Tool: "Infrastructure", When: surface.Deploy,
		Doc: "Deletion protection that is switched off or removed holds, in Terraform, CloudFormation, CDK and Pulumi. " +
			"The next deploy can then delete the resource. Switching it on, or moving it to another file, does not hold.",
	}
	hiddenRule = surface.Rule{
		ID: "text/hidden", Tool: "Text", When: surface.Read,
		Doc: "Tag characters, bidirectional overrides, and long runs of zero-width characters or variation selectors hold in any text file. " +
			"Agents and compilers read what a reviewer does not see. Emoji sequences, right-to-left prose and a byte order mark do not hold.",
	}
)

var signalRules = map[clue.Tag]*surface.Rule{
	signal.RunsDownload: &downloadRule, signal.RunsDecoded: &decodeRule, signal.Leaks: &leakRule,
	signal.Persists: &persistRule, signal.Destroys: &destroyRule, signal.Padded: &paddingRule,
}
