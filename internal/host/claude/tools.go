package claude

// readsOnly lists the client's tools that change no file of the project. A
// subagent's calls and a skill's inline commands fire hooks of their own.
func readsOnly(tool string) bool {
	switch tool {
	case "Read", "Grep", "Glob", "WebFetch", "WebSearch", "ToolSearch", "ListMcpResourcesTool", "ReadMcpResourceTool",
		"TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "CronList",
		"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "StructuredOutput",
		"Agent", "Task", "Skill", "TaskOutput", "BashOutput":
		return true
	}
	return false
}
