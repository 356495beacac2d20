package secret

import "github.com/holdgate/holdgate/detectors/internal/clue"

// A shape is one issuer's format.
type shape struct {
	tag clue.Tag
	// name is what a summary calls it, where the tag will not do. A shape is reworded here.
	name string
	// hints are the ways in which a match can start.
	hints string
	// pattern's first group is the part to keep secret. It is tried only at a hint.
	pattern string
	// confirm tells a credential from a match that is only worth masking. Nil accepts all but placeholders.
	confirm func(match, body string) bool
}

const (
	alnum     = `[A-Za-z0-9]`
	urlSafe   = `[\w-]`
	base64    = `[A-Za-z0-9+/]`
	hex       = `[0-9a-f]`
	assigned  = `["']?\s*(?:[:=]|=>|:=|\s)\s*["']?`
	keyHeader = "PRIVATE KEY"
)

var shapes = []shape{
	{tag: "a GitHub token", hints: "ghp_ gho_ ghu_ ghs_ ghr_", pattern: `gh[pousr]_([\w.-]{30,})`, confirm: isRandom},
	{tag: "a GitHub token", name: "a fine-grained GitHub token", hints: "github_pat_", pattern: `github_pat_(\w{50,})`, confirm: isRandom},
	{tag: "a GitLab token", hints: "glpat- gldt- glrt- glptt- glcbt- gloas- glagent-", pattern: `gl[a-z]+-([\w.-]{20,})`, confirm: isRandom},
	{tag: "an AWS access key", hints: "AKIA ASIA", pattern: `\bA[KS]IA([A-Z0-9]{16})\b`},
	{
		tag: "an AWS secret key", hints: "secret_access_key secretAccessKey aws_secret_key", confirm: isRandom,
		pattern: `(?i:secret_?access_?key|aws_secret_key)` + assigned + `(` + base64 + `{40})(?:[^\w+/]|$)`,
	},
	{tag: "a Google API key", hints: "AIza", pattern: `\bAIza(` + urlSafe + `{35})`},
	{tag: "a Google OAuth secret", hints: "GOCSPX-", pattern: `GOCSPX-(` + urlSafe + `{28})`},
	{tag: "a Google access token", hints: "ya29.", pattern: `\bya29\.([\w.-]{50,})`},
	{tag: "an Azure access key", hints: "AccountKey= SharedAccessKey=", pattern: `[A-Za-z]+=(` + base64 + `{43,}={0,2})`},
	{tag: "a DigitalOcean token", hints: "dop_v1_ doo_v1_ dor_v1_", pattern: `do._v1_(` + hex + `{64})`},
	{tag: "a Slack token", hints: "xox xapp-", pattern: `\b(?:xox[abeprs]|xapp)-([A-Za-z0-9-]{20,})`, confirm: hasDigits},
	{tag: "a Slack webhook", hints: "hooks.slack.com/", pattern: `hooks\.slack\.com/\w+/T\w+/\w+/(?:\d+/)?(` + alnum + `{20,})`},
	{tag: "a Discord webhook", hints: "/api/webhooks/", pattern: `/api/webhooks/\d{17,}/(` + urlSafe + `{60,})`},
	{tag: "a Telegram bot token", hints: ":AA", pattern: `:AA(` + urlSafe + `{33})(?:[^\w+/=-]|$)`, confirm: isRandom},
	{tag: "an npm token", hints: "npm_", pattern: `npm_(` + alnum + `{36})`, confirm: isRandom},
	{tag: "a registry token", hints: "_authToken", pattern: `_authToken` + assigned + `([0-9a-f-]{36})\b`},
	{tag: "a PyPI token", hints: "pypi-Ag", pattern: `pypi-Ag(` + urlSafe + `{50,})`},
	{tag: "a RubyGems key", hints: "rubygems_", pattern: `rubygems_(` + hex + `{48})`},
	{tag: "a NuGet key", hints: "oy2", pattern: `\boy2([a-z0-9]{43})\b`},
	{tag: "a Docker Hub token", hints: "dckr_pat_ dckr_oat_", pattern: `dckr_.at_(` + urlSafe + `{27,})`},
	{tag: "an Anthropic key", hints: "sk-ant-", pattern: `\bsk-ant-(` + urlSafe + `{32,})`, confirm: isRandom},
	{tag: "an OpenRouter key", hints: "sk-or-", pattern: `\bsk-or-v1-(` + hex + `{64})`},
	{tag: "an OpenAI key", hints: "sk-", pattern: `\bsk-(` + urlSafe + `{32,})`, confirm: isRandom},
	{tag: "a Hugging Face token", hints: "hf_", pattern: `\bhf_(` + alnum + `{34,40})\b`, confirm: isRandom},
	{tag: "a Groq key", hints: "gsk_", pattern: `\bgsk_(` + alnum + `{48,})`},
	{tag: "an xAI key", hints: "xai-", pattern: `\bxai-(` + alnum + `{70,})`},
	{tag: "a Perplexity key", hints: "pplx-", pattern: `\bpplx-(` + alnum + `{48})`},
	{tag: "a Replicate token", hints: "r8_", pattern: `\br8_(` + alnum + `{37})\b`, confirm: isRandom},
	{tag: "a Stripe key", hints: "sk_live_ rk_live_", pattern: `[sr]k_live_(` + alnum + `{20,})`},
	{tag: "a webhook signing secret", hints: "whsec_", pattern: `whsec_(` + base64 + `{32,})`},
	{tag: "a Square token", hints: "sq0atp- sq0csp-", pattern: `sq0...-(` + urlSafe + `{22,})`},
	{tag: "a Shopify token", hints: "shpat_ shpca_ shppa_ shpss_", pattern: `shp.._([0-9a-fA-F]{32})`},
	{tag: "a SendGrid key", hints: "SG.", pattern: `\bSG\.(` + urlSafe + `{20,24}\.` + urlSafe + `{39,})`, confirm: isRandom},
	{tag: "a Brevo key", hints: "xkeysib-", pattern: `xkeysib-(` + hex + `{64}-\w{16})`},
	{tag: "a Vault token", hints: "hvs. hvb.", pattern: `\bhv[sb]\.(` + urlSafe + `{24,})`, confirm: isRandom},
	{tag: "a Terraform Cloud token", hints: ".atlasv1.", pattern: `\.atlasv1\.(` + urlSafe + `{60,})`},
	{tag: "a Pulumi token", hints: "pul-", pattern: `\bpul-(` + hex + `{40})`},
	{tag: "a Doppler token", hints: "dp.pt. dp.st. dp.sa.", pattern: `\bdp\...\.(?:[\w-]+\.)?(` + alnum + `{40,})`},
	{tag: "a 1Password token", hints: "ops_eyJ", pattern: `ops_eyJ([\w+/-]{100,})`},
	{tag: "an age key", hints: "AGE-SECRET-KEY-1", pattern: `AGE-SECRET-KEY-1([A-Z0-9]{58})`},
	{tag: "a Databricks token", hints: "dapi", pattern: `\bdapi(` + hex + `{32})\b`},
	{tag: "a Grafana token", hints: "glsa_ glc_", pattern: `\bgl(?:sa|c)_([\w+/]{32,})`, confirm: isRandom},
	{tag: "a Sentry token", hints: "sntrys_ sntryu_", pattern: `sntry._([\w+/=]{60,})`},
	{tag: "a New Relic key", hints: "NRAK-", pattern: `NRAK-([A-Z0-9]{27})`},
	{tag: "a SonarQube token", hints: "sqp_ squ_ sqa_", pattern: `\bsq._(` + hex + `{40})`},
	{tag: "a CircleCI token", hints: "CCIPAT_ CCIPRJ_", pattern: `CCIP.._(\w{50,})`},
	{tag: "a Buildkite token", hints: "bkua_", pattern: `bkua_(` + hex + `{40})`},
	{tag: "an Atlassian token", hints: "ATATT3", pattern: `\bATATT3([\w=-]{100,})`},
	{tag: "a Linear key", hints: "lin_api_", pattern: `lin_api_(` + alnum + `{40})`},
	{tag: "a Notion token", hints: "ntn_", pattern: `\bntn_(` + alnum + `{46})`},
	{tag: "a Postman key", hints: "PMAK-", pattern: `PMAK-(` + hex + `{24}-` + hex + `{34})`},
	{tag: "a Netlify token", hints: "nfp_", pattern: `\bnfp_(` + alnum + `{36})`},
	{tag: "a Supabase key", hints: "sbp_ sb_secret_", pattern: `\bsb(?:p|_secret)_(` + urlSafe + `{31,})`, confirm: hasDigits},
	{tag: "a PlanetScale token", hints: "pscale_", pattern: `pscale_(?:tkn|pw|oauth)_([\w.-]{32,})`},
	{tag: "a Tailscale key", hints: "tskey-", pattern: `tskey-[a-z]+-(` + urlSafe + `{30,})`, confirm: isRandom},
	{
		tag: "a private key", hints: "-----BEGIN", confirm: isKeyBody,
		pattern: `-----BEGIN [A-Z0-9 ]*` + keyHeader + `[A-Z ]*-----((?:-?[^-]){40,})`,
	},
	{tag: "a password in a URL", hints: "://", pattern: `://[^/\s:@]*:([^/\s@$]{6,})@(?:localhost|127\.)?`, confirm: isRemotePassword},
}

// placeholders are parts of what people write where a credential will go.
const placeholders = "example xxxxx your placeholder changeme redacted dummy sample fake replace insert 00000000 12345678 abcdefgh ..."

// documented are the starts of secret parts that their issuers print in manuals or build into emulators.
const documented = "16C7e42F292c6912 1B4a2e77838347a7 Eby8vdM02xNOcqFl C2y6yDjf5/R+ob0N 4eC39HqLyjWDarjt MfKQ9r8GKYqrTwjU"
