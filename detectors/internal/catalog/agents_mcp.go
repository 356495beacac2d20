package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const mcpToolFiles = "**/.mcp.json **/.*/{,settings/,mcp/}mcp{,_config,-config,_settings,.local}.json **/.continue/mcpServers/*.json"

var (
	mcpRule = rule{
		ID: "agent/mcp", Tool: "MCP clients", When: surface.AgentStart,
		Doc: "An agent starts each MCP server outside its sandbox, or sends data to its address. A server's command, arguments, " +
			"environment, address, headers, switch and approved tools hold. Its description and timeouts do not, and " +
			"approving or offering fewer tools is a notice.",
	}
	agentMCP = []*surface.Surface{
		agentSettings(mcpRule, tree.JSON, mcpToolFiles, key{Match: "inputs/description", Role: harmless, If: isAgentValue}),
		agentSettings(mcpRule, tree.YAML, "**/.continue/mcpServers/*.{yaml,yml}",
			key{Match: "name schema mcpServers/name", Role: harmless, If: isAgentValue},
			key{Match: "mcpServers", Role: controls, Unit: "MCP server", Set: true, If: isList}),
		mcpElsewhere(),
	}
)

// mcpElsewhere is a file that an agent is pointed at. Its name could be anything's, so it counts only if it lists servers.
func mcpElsewhere() *surface.Surface {
	s := agentSettings(mcpRule, tree.JSON, "**/{mcp,mcp_config,mcp-config,mcp_servers,mcp-servers,mcp_settings,cline_mcp_settings,claude_desktop_config}.json")
	s.Except = mcpToolFiles
	s.Prepare = func(root *tree.Node) *tree.Node {
		if root.Get("mcpServers") == nil {
			return &tree.Node{}
		}
		return root
	}
	return s
}
