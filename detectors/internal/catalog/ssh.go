package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var sshRule = rule{
	ID: "ssh/config", Tool: "ssh", When: surface.Connect,
	Doc: "ssh, and so git, runs the commands in its config on connecting, and follows it to other hosts with the " +
		"user's keys. Every option holds unless it is known to be harmless, as keep-alives, user names and ports are. " +
		"Any change to `.ssh/rc` or `authorized_keys` beyond comments holds.",
}

var ssh = []*surface.Surface{
	{
		Rule: sshRule, Paths: "**/.ssh/config{,.local} **/.ssh/{config,conf}.d/* **/etc/ssh/ssh_config", Format: sshConfig, Refine: refineSSH,
		Keys: []key{
			{
				Match: "*/{ServerAlive*,TCPKeepAlive,Connect{Timeout,ionAttempts},Compression,LogLevel,VisualHostKey,HashKnownHosts,AddressFamily," +
					"IPQoS,User,Port,IdentityFile,IdentitiesOnly,AddKeysToAgent,UseKeychain,Control{Master,Persist},PreferredAuthentications}",
				Role: harmless,
			},
			{Match: "*/HostName", Role: notice, If: isSSHAlias},
			{Match: "*/{*Command,exec}", Role: command},
			{Match: "*/*Command", Role: controls, Overlay: true, If: isOneOf("none", "yes", "no")},
			{Match: "*/{Include,*Provider}", Role: loads},
			{Match: "*/*", Role: controls},
		},
	},
	{Rule: sshRule, Paths: "**/.ssh/rc", Format: tree.Shell, Default: command},
	{Rule: sshRule, Paths: "**/.ssh/{authorized_keys,authorized_keys2,environment}", Format: tree.Lines, Default: controls},
}

// isSSHAlias reports whether a host name is that of a short alias, and so redirects no real host.
func isSSHAlias(hostName *surface.Item) bool {
	block := hostName.Parent.Node.Key
	return strings.HasPrefix(block, "Host ") && !strings.ContainsAny(block, ".*?!")
}

func refineSSH(c *surface.Change) {
	// An alias that people already use now leads elsewhere.
	c.Hold = c.Hold || c.Old != nil && c.New != nil
	if item := c.Item(); item.Node.Key == "" && len(item.Kids) == 1 {
		c.Action = strings.NewReplacer("the file is set to", "the file gains", "the file is removed", "a block is removed").Replace(c.Action)
	}
}

// sshConfig is a list, in the order that ssh tries them, of each Host or Match line with its
// options. What a Match line executes is its option "exec".
var sshConfig = tree.NewFormat("ssh config", func(text string) (*tree.Node, error) {
	lines, err := tree.Lines.Parse("", []byte(text))
	if err != nil {
		return nil, err
	}
	root := &tree.Node{Kind: tree.List, Line: 1}
	open := func(name string, line int) *tree.Node {
		block := &tree.Node{Kind: tree.Map, Line: line, Key: name}
		root.Kids = append(root.Kids, &tree.Node{Kind: tree.Map, Line: line, Kids: []*tree.Node{block}})
		return block
	}
	block := open("Host *", 1)
	for _, line := range lines.Kids {
		end := strings.IndexAny(line.Text+" ", " =")
		option := &tree.Node{Kind: tree.String, Line: line.Line, Key: strings.ToLower(line.Text[:end]), Text: strings.TrimLeft(line.Text[end:], " =")}
		switch option.Key {
		case "host":
			block = open("Host "+option.Text, line.Line)
		case "match":
			block = open("Match "+option.Text, line.Line)
			if strings.Contains(strings.ToLower(strings.NewReplacer(`"`, "", "'", "").Replace(option.Text)), "exec") {
				option.Key = "exec"
				if _, run, ok := strings.Cut(option.Text, "exec "); ok {
					option.Text = strings.Trim(run, `"`)
				}
				block.Kids = append(block.Kids, option)
			}
		default:
			block.Kids = append(block.Kids, option)
		}
	}
	return root, nil
})
