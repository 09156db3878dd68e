/* A Model Context Protocol server for the tools of tool.h: JSON-RPC, one message to a line. */
#pragma once

#include "agent/tool.h"

/* The latest revision that opens with `initialize`, and the one that has no handshake. Both are served at once. */
#define MCP_HANDSHAKE_VERSION "2025-11-25"
#define MCP_STATELESS_VERSION "2026-07-28"

struct mcp_options {
	struct tool_options tools;
	size_t workers; /* calls at once */
	int in_fd, out_fd;
	int stop_fd; /* once it is readable, every call is cancelled */
};

/* Serves until the input ends and the last call is answered, or until it is stopped. */
int mcp_serve(const struct mcp_options *options, struct error *err);
