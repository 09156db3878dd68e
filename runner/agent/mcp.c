#include "agent/mcp.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config.h"
#include "service/lines.h"
#include "service/workers.h"

#define MOST_CALLS 256

enum rpc_error {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_METHOD_NOT_FOUND = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_INTERNAL_ERROR = -32603,
};

static const char *const protocol_versions[] = { MCP_LATEST_VERSION, "2025-06-18", "2025-03-26", "2024-11-05", NULL };

struct call {
	json_t *id, *params;
	int cancel_fd;
	LIST_ENTRY(call) link;
};

struct server {
	const struct mcp_options *options;
	struct workers *workers;
	int ended_fd; /* counts calls that have ended */

	pthread_mutex_t calls_lock;
	LIST_HEAD(, call) calls;
	size_t call_count;

	pthread_mutex_t output_lock;
	int output_error;
};

/* Cancels the call with this id, or all of them if it is NULL. */
static void cancel(struct server *server, const json_t *id)
{
	pthread_mutex_lock(&server->calls_lock);
	for (const struct call *call = LIST_FIRST(&server->calls); call; call = LIST_NEXT(call, link))
		if (!id || json_equal(id, call->id))
			eventfd_write(call->cancel_fd, 1);
	pthread_mutex_unlock(&server->calls_lock);
}

/* Takes `value`. */
static void respond(struct server *server, json_t *id, const char *key, json_t *value)
{
	json_auto_t *message = json_pack("{ss sO? so}", "jsonrpc", "2.0", "id", id, key, value);
	AUTO_BUF struct buf line = { 0 };

	json_append_line(&line, message);
	pthread_mutex_lock(&server->output_lock);
	if (!server->output_error &&
	    fd_write_until_stopped(server->options->out_fd, line.data, line.length, server->options->stop_fd) < 0)
		server->output_error = errno;
	if (server->output_error)
		cancel(server, NULL);
	pthread_mutex_unlock(&server->output_lock);
}

static void refuse(struct server *server, json_t *id, enum rpc_error code, const char *message)
{
	respond(server, id, "error", json_pack("{si so}", "code", code, "message", json_from_text(message)));
}

static bool is_cancelled(const struct call *call)
{
	return poll(&(struct pollfd){ call->cancel_fd, POLLIN }, 1, 0) > 0;
}

/* The protocol wants no answer to a call that was cancelled. */
static void work(void *context, struct executor *executor, size_t worker, void *item)
{
	struct server *server = context;
	AUTO_FREE struct call *call = item;
	json_auto_t *none = json_object(), *result = NULL;
	const json_t *arguments = json_object_get(call->params, "arguments");

	if (!is_cancelled(call))
		result = tool_call(&server->options->tools, executor, json_get_text(call->params, "name", NULL),
				   json_is_object(arguments) ? arguments : none, call->id, call->cancel_fd);
	if (!is_cancelled(call))
		respond(server, call->id, "result", TAKE(result));

	pthread_mutex_lock(&server->calls_lock);
	LIST_REMOVE(call, link);
	server->call_count--;
	pthread_mutex_unlock(&server->calls_lock);
	eventfd_write(server->ended_fd, 1);
	fd_close(&call->cancel_fd);
	json_decref(call->id);
	json_decref(call->params);
}

static size_t count_calls(struct server *server)
{
	pthread_mutex_lock(&server->calls_lock);
	size_t count = server->call_count;
	pthread_mutex_unlock(&server->calls_lock);
	return count;
}

static void call_tool(struct server *server, json_t *id, json_t *params)
{
	const json_t *arguments = json_object_get(params, "arguments");
	const char *name = json_get_text(params, "name", "");
	struct error err;

	if (!text_in(name, tool_names)) {
		text_unknown(&err, "tool", name, tool_names);
		return refuse(server, id, RPC_INVALID_PARAMS, err.message);
	}
	if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
		return refuse(server, id, RPC_INVALID_PARAMS, "'arguments' must be an object");

	/* Refused rather than held up, since reading must go on for a cancellation to be heard. */
	int cancel_fd = count_calls(server) < MOST_CALLS ? eventfd(0, EFD_CLOEXEC) : -1;
	if (cancel_fd < 0)
		return refuse(server, id, RPC_INTERNAL_ERROR, "too many calls are waiting; try again later");

	struct call *call = xmalloc(sizeof *call);
	*call = (struct call){ .id = json_incref(id), .params = json_incref(params), .cancel_fd = cancel_fd };
	pthread_mutex_lock(&server->calls_lock);
	LIST_INSERT_HEAD(&server->calls, call, link);
	server->call_count++;
	pthread_mutex_unlock(&server->calls_lock);
	workers_add(server->workers, call);
}

static void initialize(struct server *server, json_t *id, json_t *params)
{
	const char *asked = json_get_text(params, "protocolVersion", "");

	respond(server, id, "result",
		json_pack("{ss s{s{}} s{ss ss}}", "protocolVersion",
			  text_in(asked, protocol_versions) ? asked : MCP_LATEST_VERSION, "capabilities", "tools",
			  "serverInfo", "name", "sandproof", "version", SANDPROOF_VERSION));
}

static void ping(struct server *server, json_t *id, json_t *params)
{
	respond(server, id, "result", json_object());
}

static void list_tools(struct server *server, json_t *id, json_t *params)
{
	respond(server, id, "result", tool_list(&server->options->tools));
}

static const struct {
	const char *name;
	void (*handle)(struct server *server, json_t *id, json_t *params);
} methods[] = {
	{ "initialize", initialize },
	{ "ping", ping },
	{ "tools/list", list_tools },
	{ "tools/call", call_tool },
};

static void take_message(struct server *server, const json_t *message)
{
	json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
	const char *method = json_get_text(message, "method", NULL);
	const json_t *cancelled = json_object_get(params, "requestId");
	bool has_id = json_is_string(id) || json_is_number(id);

	if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
		return; /* an answer, though we ask nothing */
	if (!method || (id && !has_id) || !text_equal(json_get_text(message, "jsonrpc", NULL), "2.0"))
		return refuse(server, has_id ? id : NULL, RPC_INVALID_REQUEST, "expected one JSON-RPC 2.0 request");
	if (!id && cancelled && text_equal(method, "notifications/cancelled"))
		cancel(server, cancelled);
	if (!id)
		return;
	for (size_t i = 0; i < COUNT_OF(methods); i++)
		if (text_equal(method, methods[i].name))
			return methods[i].handle(server, id, params);

	AUTO_FREE char *complaint = xasprintf("unknown method '%.100s'", method);
	refuse(server, id, RPC_METHOD_NOT_FOUND, complaint);
}

static int read_messages(struct server *server, struct error *err)
{
	AUTO_LINES struct lines lines = LINES_INIT(server->options->in_fd, server->options->stop_fd);
	const char *line = NULL;
	size_t length = 0;
	int outcome;

	while ((outcome = lines_next(&lines, -1, &line, &length, err)) == LINE_READ || outcome == LINE_TOO_LONG) {
		json_auto_t *message = NULL;

		if (outcome == LINE_TOO_LONG)
			refuse(server, NULL, RPC_INVALID_REQUEST, "the message is too long");
		else if (lines_parse(line, length, &message, err) < 0)
			refuse(server, NULL, RPC_PARSE_ERROR, err->message);
		else
			take_message(server, message);
	}
	return outcome < 0 ? outcome : 0;
}

static void await_calls(struct server *server)
{
	struct pollfd events[] = { { server->ended_fd, POLLIN }, { server->options->stop_fd, POLLIN } };
	eventfd_t ended;

	workers_wind_down(server->workers);
	while (count_calls(server) > 0 && !events[1].revents) {
		poll(events, COUNT_OF(events), -1);
		eventfd_read(server->ended_fd, &ended);
	}
	cancel(server, NULL);
	workers_finish(&server->workers);
}

int mcp_serve(const struct mcp_options *options, struct error *err)
{
	AUTO_CLOSE int ended_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	struct server server = { .options = options,
				 .ended_fd = ended_fd,
				 .calls_lock = PTHREAD_MUTEX_INITIALIZER,
				 .output_lock = PTHREAD_MUTEX_INITIALIZER };

	if (ended_fd < 0)
		return error_set(err, errno, "cannot start the server");
	if (workers_start(options->workers, &options->tools.execution, work, &server, &server.workers, err) < 0)
		return error_result(err);

	int r = read_messages(&server, err);
	await_calls(&server);
	return server.output_error ? error_set(err, server.output_error, "cannot write to the client") : r;
}
