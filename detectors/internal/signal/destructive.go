package signal

import (
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// destroyers has a hint for each program below but those of two letters.
const destroyers = "aws gcloud gsutil terraform tofu terragrunt pulumi cdk serverless sls sam kubectl helm eksctl doctl fly heroku wrangler firebase supabase vercel " +
	"drop redis-cli valkey-cli db: prisma migrate: flyway liquibase flush remove-"

// destructive has, for each program, the arguments that destroy what cannot be made again.
var destructive = []struct {
	programs  string
	arguments pattern
}{
	{"aws aws-cli", clue.Pattern(`(?:^| )(?:delete-(?:db-|table|bucket|stack|cluster|volume|snapshot|secret|file-system|hosted-zone|repository|function|user|queue|vpc|cache-|replication-|domain|backup|stream|log-group|objects)` +
		`|terminate-|schedule-key-deletion|purge-queue|close-account|s3 rb |s3 rm .*--recursive|s3 rm --recursive)`)},
	{"gcloud az doctl eksctl", clue.Pattern(`(?:^| )(?:delete|delete-batch|purge|storage rm .*(?:-r|--recursive)|storage rm (?:-r|--recursive))(?: |$)`)},
	{"gsutil bq", clue.Pattern(`(?:^| )(?:rb|rm (?:.* )?-[a-z]*[rRf][a-z]*)(?: |$)`)},
	{"terraform tofu terragrunt pulumi cdk aws-cdk cdktf fly flyctl", clue.Pattern(`(?:^| )(?:destroy|apply (?:.* )?-destroy)(?: |$)`)},
	{"serverless sls sam vercel", clue.Pattern(`^(?:remove|delete|rm)(?: |$)`)},
	{"kubectl oc", clue.Pattern(`(?:^| )delete (?:.* )?(?:ns|namespaces?|project|pvc?|persistentvolume\w*|statefulsets?|sts|crds?|--all|-A)(?:[ /,]|$)`)},
	{"helm", clue.Pattern(`^(?:uninstall|delete) `)},
	{"heroku", clue.Pattern(`:(?:destroy|reset)\b|^destroy`)},
	{"gh wrangler firebase firebase-tools supabase", clue.Pattern(`^(?:repo|d1|r2 bucket|projects) delete|^(?:firestore:delete|database:remove)|^db reset .*--(?:linked|db-url)`)},
	{"dropdb remove-azresourcegroup remove-rdsdbinstance remove-s3bucket remove-azsqldatabase", clue.Pattern(`^`)},
	{"mysqladmin", clue.Pattern(`\bdrop\b`)},
	{"redis-cli valkey-cli", clue.Pattern(`(?i)\bflush(?:all|db)\b`)},
	{"rails rake mix prisma artisan flyway liquibase", clue.Pattern(`\b(?:db:(?:drop|reset|purge|wipe)|ecto\.(?:drop|reset)|migrate reset|--force-reset|migrate:fresh|drop-?[aA]ll)\b|^clean\b.*-url`)},
}

var (
	destructiveStatement = clue.Pattern(`(?i)\bdrop\s+(?:table|database|schema|keyspace|column)\b|\btruncate\s+\S|\bdelete\s+from\s+[\w."]+\s*(?:;|$)|\.drop(?:Database)?\(`)
	destructiveArguments = sync.OnceValue(func() map[string]pattern {
		byProgram := map[string]pattern{}
		for _, d := range destructive {
			for name := range strings.FieldsSeq(d.programs) {
				byProgram[name] = d.arguments
			}
		}
		return byProgram
	})
)

func isDestructive(c *command.Call) bool {
	name, args := c.Name, c.Args
	// These start a dependency's program by its name.
	if operands := command.LeadingFlags(args, "").Operands; c.Is(program.PackageManager) && len(operands) > 0 {
		name, args = operands[0], operands[1:]
	}
	destroys, inputs := destructiveArguments()[name], []string{""}
	if c.Is(program.Database) {
		destroys, inputs = destructiveStatement, append(inputs, c.Input.Texts...)
	}
	return destroys != nil && slices.ContainsFunc(inputs, func(input string) bool {
		line := strings.TrimSuffix(strings.Join(append(slices.Clip(args), input), " "), " ")
		return destroys().MatchString(line) && !strings.Contains(line, "--dry") && !strings.Contains(line, "--help")
	})
}
