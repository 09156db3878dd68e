#include "agent/mcp.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

#include "agent/progress.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "config.h"
#include "service/lines.h"
#include "service/workers.h"

#define MOST_CALLS 256 /* that wait at once, and of the messages in a batch */
#define META "io.modelcontextprotocol/"
#define FIRST_WITHOUT_BATCHES "2025-06-18"

enum rpc_error {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_METHOD_NOT_FOUND = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_INTERNAL_ERROR = -32603,
	RPC_UNSUPPORTED_VERSION = -32022,
};

/* A client of these revisions opens with `initialize`. One of MCP_STATELESS_VERSION names that in every request. */
static const char *const handshake_versions[] = { MCP_HANDSHAKE_VERSION, "2025-06-18", "2025-03-26", "2024-11-05",
						  NULL };

/* The answers to an array of requests, which are sent as one array. */
struct rpc_batch {
	json_t *answers;	/* under the output lock */
	_Atomic size_t holders; /* the reader, and each call that has not ended */
};

struct request {
	json_t *id, *params;
	bool stateless;
	struct rpc_batch *batch; /* or NULL */
};

struct rpc_call {
	struct server *server;
	struct request request;
	int cancel_fd;
	LIST_ENTRY(rpc_call) link;
};

struct server {
	const struct mcp_options *options;
	struct tool_options tools; /* those of the options, with the sessions */
	struct workers *workers;
	int ended_fd;	      /* counts calls that have ended */
	bool refuses_batches; /* the revision that `initialize` settled on has none */

	pthread_mutex_t calls_lock;
	LIST_HEAD(, rpc_call) calls;
	size_t call_count;

	pthread_mutex_t output_lock;
	int output_error;
};

/* Cancels the call with this id, or all of them if it is NULL. */
static void cancel(struct server *server, const json_t *id)
{
	pthread_mutex_lock(&server->calls_lock);
	for (const struct rpc_call *call = LIST_FIRST(&server->calls); call; call = LIST_NEXT(call, link))
		if (!id || json_equal(id, call->request.id))
			eventfd_write(call->cancel_fd, 1);
	pthread_mutex_unlock(&server->calls_lock);
}

static void send_message(struct server *server, const json_t *message)
{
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

/* The last holder sends it. A batch of notifications or of cancelled calls gets no answer. */
static void release_batch(struct server *server, struct rpc_batch *batch)
{
	if (!batch || --batch->holders > 0)
		return;
	if (json_array_size(batch->answers) > 0)
		send_message(server, batch->answers);
	json_decref(batch->answers);
	free(batch);
}

/* Takes `value`. */
static void respond(struct server *server, const struct request *request, const char *key, json_t *value)
{
	json_auto_t *message = json_pack("{ss sO? so}", "jsonrpc", "2.0", "id", request->id, key, value);

	if (!request->batch)
		return send_message(server, message);
	pthread_mutex_lock(&server->output_lock);
	json_array_append(request->batch->answers, message);
	pthread_mutex_unlock(&server->output_lock);
}

static json_t *server_info(void)
{
	return json_pack("{ss ss}", "name", "sandproof", "version", SANDPROOF_VERSION);
}

/* Takes `result`. */
static void answer(struct server *server, const struct request *request, json_t *result)
{
	if (request->stateless)
		json_object_update_new(result, json_pack("{ss s{so}}", "resultType", "complete", "_meta",
							 META "serverInfo", server_info()));
	respond(server, request, "result", result);
}

static void refuse(struct server *server, const struct request *request, enum rpc_error code, const char *message)
{
	respond(server, request, "error", json_pack("{si so}", "code", code, "message", json_from_text(message)));
}

static bool is_cancelled(const struct rpc_call *call)
{
	return fd_readable(call->cancel_fd, 0);
}

/* The protocol asks a server to tell of progress only if the call came with a token for that. */
static json_t *progress_token(const struct request *request)
{
	json_t *token = json_object_get(json_object_get(request->params, "_meta"), "progressToken");

	return json_is_string(token) || json_is_number(token) ? token : NULL;
}

static void send_progress(void *context, json_t *text, size_t bytes)
{
	const struct rpc_call *call = context;
	json_auto_t *message = json_pack("{ss ss s{sO sI sO}}", "jsonrpc", "2.0", "method", "notifications/progress",
					 "params", "progressToken", progress_token(&call->request), "progress",
					 (json_int_t)bytes, "message", text);

	if (!is_cancelled(call))
		send_message(call->server, message);
}

static json_t *perform(struct rpc_call *call, struct executor *executor)
{
	const struct tool_options *tools = &call->server->tools;
	const struct request *request = &call->request;
	const json_t *arguments = json_object_get(request->params, "arguments");
	json_auto_t *none = json_object();
	struct exec_io io = EXEC_IO_INIT;
	struct progress *progress =
		progress_token(request) ? progress_start(&io, tools->longest_text, send_progress, call) : NULL;

	io.cancel_fd = call->cancel_fd;

	json_t *result = tool_call(tools, executor, json_get_text(request->params, "name", NULL),
				   json_is_object(arguments) ? arguments : none, request->id, &io);
	progress_finish(progress);
	return result;
}

/* The protocol wants no answer to a call that was cancelled. */
static void work(void *context, struct executor *executor, size_t worker, void *item)
{
	struct server *server = context;
	AUTO_FREE struct rpc_call *call = item;
	const struct request *request = &call->request;
	json_auto_t *result = is_cancelled(call) ? NULL : perform(call, executor);

	if (!is_cancelled(call))
		answer(server, request, TAKE(result));
	release_batch(server, request->batch);

	pthread_mutex_lock(&server->calls_lock);
	LIST_REMOVE(call, link);
	server->call_count--;
	pthread_mutex_unlock(&server->calls_lock);
	eventfd_write(server->ended_fd, 1);
	fd_close(&call->cancel_fd);
	json_decref(request->id);
	json_decref(request->params);
}

static size_t count_calls(struct server *server)
{
	pthread_mutex_lock(&server->calls_lock);
	size_t count = server->call_count;
	pthread_mutex_unlock(&server->calls_lock);
	return count;
}

static void call_tool(struct server *server, const struct request *request)
{
	const json_t *arguments = json_object_get(request->params, "arguments");
	const char *name = json_get_text(request->params, "name", "");
	struct error err;

	if (!text_in(name, tool_names)) {
		text_unknown(&err, "tool", name, tool_names);
		return refuse(server, request, RPC_INVALID_PARAMS, err.message);
	}
	if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
		return refuse(server, request, RPC_INVALID_PARAMS, "'arguments' must be an object");

	/* Refused rather than held up, since reading must go on for a cancellation to be heard. */
	int cancel_fd = count_calls(server) < MOST_CALLS ? eventfd(0, EFD_CLOEXEC) : -1;
	if (cancel_fd < 0)
		return refuse(server, request, RPC_INTERNAL_ERROR, "too many calls are waiting; try again later");

	struct rpc_call *call = xmalloc(sizeof *call);
	*call = (struct rpc_call){ .server = server, .request = *request, .cancel_fd = cancel_fd };
	json_incref(request->id);
	json_incref(request->params);
	if (request->batch)
		request->batch->holders++;
	pthread_mutex_lock(&server->calls_lock);
	LIST_INSERT_HEAD(&server->calls, call, link);
	server->call_count++;
	pthread_mutex_unlock(&server->calls_lock);
	workers_add(server->workers, json_get_text(arguments, "session", NULL), call);
}

static json_t *capabilities(void)
{
	return json_pack("{s{}}", "tools");
}

static json_t *supported_versions(void)
{
	json_t *versions = json_pack("[s]", MCP_STATELESS_VERSION);

	for (const char *const *version = handshake_versions; *version; version++)
		json_array_append_new(versions, json_string(*version));
	return versions;
}

/* The answer holds for this process, but the next may have other flags and so other tools. */
static json_t *uncached(json_t *result)
{
	json_object_update_new(result, json_pack("{si ss}", "ttlMs", 0, "cacheScope", "private"));
	return result;
}

static void initialize(struct server *server, const struct request *request)
{
	const char *asked = json_get_text(request->params, "protocolVersion", "");
	const char *version = text_in(asked, handshake_versions) ? asked : MCP_HANDSHAKE_VERSION;

	if (request->batch)
		return refuse(server, request, RPC_INVALID_REQUEST, "'initialize' must not be part of a batch");
	server->refuses_batches = strcmp(version, FIRST_WITHOUT_BATCHES) >= 0;
	answer(server, request,
	       json_pack("{ss so so}", "protocolVersion", version, "capabilities", capabilities(), "serverInfo",
			 server_info()));
}

static void discover(struct server *server, const struct request *request)
{
	answer(server, request,
	       uncached(json_pack("{so so}", "supportedVersions", supported_versions(), "capabilities",
				  capabilities())));
}

static void ping(struct server *server, const struct request *request)
{
	answer(server, request, json_object());
}

static void list_tools(struct server *server, const struct request *request)
{
	json_t *listing = tool_list(&server->tools);

	answer(server, request, request->stateless ? uncached(listing) : listing);
}

static const struct {
	const char *name;
	void (*handle)(struct server *server, const struct request *request);
} methods[] = {
	{ "initialize", initialize }, { "server/discover", discover }, { "ping", ping },
	{ "tools/list", list_tools }, { "tools/call", call_tool },
};

/* Sets `stateless` by the revision that the request names. Returns false if the request has been refused. */
static bool read_revision(struct server *server, struct request *request, const char *method)
{
	const json_t *meta = json_object_get(request->params, "_meta");
	json_t *named = json_object_get(meta, META "protocolVersion");
	const char *version = json_string_value(named);
	bool is_handshake = version ? text_in(version, handshake_versions) : !named;

	request->stateless =
		!text_equal(method, "initialize") && (!is_handshake || text_equal(method, "server/discover"));
	if (!request->stateless)
		return true;
	if (version && !is_handshake && !text_equal(version, MCP_STATELESS_VERSION))
		respond(server, request, "error",
			json_pack("{si ss s{so sO}}", "code", RPC_UNSUPPORTED_VERSION, "message",
				  "unsupported protocol version", "data", "supported", supported_versions(),
				  "requested", named));
	else if (!version || !json_is_object(json_object_get(meta, META "clientCapabilities")))
		refuse(server, request, RPC_INVALID_PARAMS,
		       "'_meta' must hold " META "protocolVersion and " META "clientCapabilities");
	else if (request->batch)
		refuse(server, request, RPC_INVALID_REQUEST, "revision " MCP_STATELESS_VERSION " has no batches");
	else
		return true;
	return false;
}

static void take_message(struct server *server, const json_t *message, struct rpc_batch *batch)
{
	json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
	struct request request = { json_is_string(id) || json_is_number(id) ? id : NULL, params, .batch = batch };
	const char *method = json_get_text(message, "method", NULL);
	const json_t *cancelled = json_object_get(params, "requestId");

	if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
		return; /* an answer, though we ask nothing */
	if (!method || id != request.id || !text_equal(json_get_text(message, "jsonrpc", NULL), "2.0"))
		return refuse(server, &request, RPC_INVALID_REQUEST, "expected one JSON-RPC 2.0 request");
	if (!id && cancelled && text_equal(method, "notifications/cancelled"))
		cancel(server, cancelled);
	if (!id || !read_revision(server, &request, method))
		return;
	for (size_t i = 0; i < COUNT_OF(methods); i++)
		if (text_equal(method, methods[i].name))
			return methods[i].handle(server, &request);

	AUTO_FREE char *complaint = xasprintf("unknown method '%.100s'", method);
	refuse(server, &request, RPC_METHOD_NOT_FOUND, complaint);
}

static const struct request unreadable = { 0 };

static void take_batch(struct server *server, const json_t *messages)
{
	if (server->refuses_batches)
		return refuse(server, &unreadable, RPC_INVALID_REQUEST,
			      "revisions from " FIRST_WITHOUT_BATCHES " on have no batches");
	if (json_array_size(messages) > MOST_CALLS)
		return refuse(server, &unreadable, RPC_INVALID_REQUEST, "the batch holds too many messages");

	struct rpc_batch *batch = xmalloc(sizeof *batch);
	*batch = (struct rpc_batch){ json_array(), 1 };
	for (size_t i = 0; i < json_array_size(messages); i++)
		take_message(server, json_array_get(messages, i), batch);
	release_batch(server, batch);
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
			refuse(server, &unreadable, RPC_INVALID_REQUEST, "the message is too long");
		else if (lines_parse(line, length, &message, err) < 0)
			refuse(server, &unreadable, RPC_PARSE_ERROR, err->message);
		else if (json_array_size(message) > 0)
			take_batch(server, message);
		else
			take_message(server, message, NULL);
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
				 .tools = options->tools,
				 .ended_fd = ended_fd,
				 .calls_lock = PTHREAD_MUTEX_INITIALIZER,
				 .output_lock = PTHREAD_MUTEX_INITIALIZER };

	if (ended_fd < 0)
		return error_set(err, errno, "cannot start the server");
	server.tools.execution.sessions = sessions_new(&options->tools.sessions);
	server.tools.execution.judges_on_request = true;

	int r = workers_start(options->workers, &server.tools.execution, work, &server, &server.workers, err);
	if (r == 0) {
		r = read_messages(&server, err);
		await_calls(&server);
	}
	sessions_free(&server.tools.execution.sessions);
	return server.output_error ? error_set(err, server.output_error, "cannot write to the client") : r;
}
