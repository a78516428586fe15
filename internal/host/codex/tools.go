package codex

// readsOnly lists the client's tools that change no file of the project. A
// subagent's calls fire hooks of their own.
func readsOnly(tool string) bool {
	switch tool {
	case "view_image", "web_search", "tool_search", "update_plan", "request_user_input",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
		"spawn_agent", "wait_agent", "collaborationspawn_agent", "collaborationwait_agent":
		return true
	}
	return false
}
