package evidence

import "strings"

// Tool is a tool that changes files, or that only shows content.
type Tool struct {
	Name   string
	Action Action
	// PathArgument, unless empty, is the only argument that names files. FromArgument has a move's old name.
	PathArgument, FromArgument string
}

// ToolSet holds the tools that a host has declared. They match after any prefix, and override the built-in ones.
type ToolSet []Tool

// exactTools match by their whole name. With a prefix, these names often belong to tools that change no local file.
var exactTools = ToolSet{
	{Name: "patch"},
	{Name: "create_file"},
	{Name: "delete_file", Action: Delete},
	{Name: "write"},
	{Name: "edit"},
	{Name: "multiedit"},
	{Name: "replace"},
}

// prefixableTools also match after a prefix, which hosts add for the tools of an MCP server.
var prefixableTools = ToolSet{
	{Name: "write_file"},
	{Name: "edit_file"},
	{Name: "move_file", Action: Move},
	{Name: "apply_patch"},
	{Name: "Write"},
	{Name: "Edit"},
	{Name: "MultiEdit"},
	{Name: "NotebookEdit"},
}

// displayTool stands for every built-in tool whose action is Read.
var displayTool = &Tool{Action: Read}

// shellPatchTool is Codex's apply_patch, called as a command of its shell tool.
var shellPatchTool = &Tool{Name: "apply_patch"}

// IsShell reports whether most of the tool's calls are commands that name no file.
func (t *Tool) IsShell() bool { return t == shellPatchTool }

// FindTool returns the tool of that name, or nil if it is not known. It keeps no reference to name.
func (declared ToolSet) FindTool(name string) *Tool {
	name = strings.TrimPrefix(name, "functions.")
	if tool := declared.findWithPrefix(name); tool != nil {
		return tool
	}
	if tool := prefixableTools.findWithPrefix(name); tool != nil {
		return tool
	}
	for i := range exactTools {
		if exactTools[i].Name == name {
			return &exactTools[i]
		}
	}
	switch {
	case name == "shell", name == "shell_command", name == "exec_command", name == "local_shell":
		return shellPatchTool
	case isDisplayTool(name):
		return displayTool
	}
	return nil
}

// findWithPrefix returns the tool with the longest name that ends name.
func (declared ToolSet) findWithPrefix(name string) *Tool {
	var longest *Tool
	for i := range declared {
		if tool := &declared[i]; hasToolName(name, tool.Name) && (longest == nil || len(tool.Name) > len(longest.Name)) {
			longest = tool
		}
	}
	if longest == nil || longest.Name == name {
		return longest
	}
	prefixed := *longest
	prefixed.Name = strings.Clone(name)
	return &prefixed
}

// hasToolName reports whether name is toolName, alone or after a prefix that ends in a separator.
func hasToolName(name, toolName string) bool {
	prefix, hasSuffix := strings.CutSuffix(name, toolName)
	return hasSuffix && (prefix == "" || strings.IndexByte("_-./:", prefix[len(prefix)-1]) >= 0)
}

var displayToolNames = []string{
	"read_file", "read_text_file", "read_multiple_files", "read_many_files", "Read", "read",
	"search_files", "search_file_content", "grep_search", "Grep", "grep",
	"web_search", "web_extract", "web_fetch", "WebSearch", "WebFetch", "webfetch", "fetch",
	"git_diff", "git_diff_staged", "git_diff_unstaged", "git_show",
}

func isDisplayTool(name string) bool {
	for _, toolName := range displayToolNames {
		if hasToolName(name, toolName) {
			return true
		}
	}
	return false
}
