"""What is learned from tool calls: lessons from recoveries, and playbooks from tasks that went well."""
