/* Is a client of `sandproof mcp`: connects, lists its tools and makes calls, one after another. */
#include "agent/mcp.h"
#include "base/json.h"
#include "engine/actions/action.h"
#include "engine/actions/subcommand.h"
#include "validator/validator.h"

struct tool_input {
	const json_t *options, *replies, *calls;
};

struct tool_step {
	const char *name;
	const json_t *arguments;
};

static const struct field option_fields[] = {
	{ "no_validate", FIELD_BOOL, "run supplied code without validating it" },
	{ "max_text", FIELD_SIZE, "of each output stream in a result" },
	{ "retries", FIELD_INT, "times that a task's failure goes back to the model" },
	{ "limits", FIELD_MAP, "the most that a call can get", .fields = limit_fields },
	{ "policy", FIELD_MAP, "the validator's policy", .fields = policy_fields },
	{ 0 },
};

static const struct field call_fields[] = {
	{ "name", FIELD_TEXT, "of the tool: execute, unless given", INTO(tool_step, name) },
	{ "arguments", FIELD_ANY, "sent as they are, right or wrong", INTO(tool_step, arguments) },
	{ 0 },
};

static const struct field input_fields[] = {
	{ "options", FIELD_MAP, "the server's flags", .fields = option_fields, INTO(tool_input, options) },
	{ "replies", FIELD_LIST, "what a scripted model answers; without them the server has no model",
	  .item = &scripted_reply_field, INTO(tool_input, replies) },
	{ "calls", FIELD_LIST, "in order", .item = &(const struct field){ "", FIELD_MAP, .fields = call_fields },
	  INTO(tool_input, calls) },
	{ 0 },
};

static const struct field answer_fields[] = {
	{ "is_error", FIELD_BOOL },
	{ "text", FIELD_TEXT, "what a model would read" },
	{ "result", FIELD_ANY, "the structured content, or null" },
	{ "protocol_error", FIELD_INT, "the code of JSON-RPC, or null" },
	{ 0 },
};

static const struct field result_fields[] = {
	{ "server", FIELD_ANY, "the answer to initialize" },
	{ "tools", FIELD_ANY, "as they are listed, by name" },
	{ "calls", FIELD_LIST, .item = &(const struct field){ "", FIELD_MAP, .fields = answer_fields } },
	{ "scripted", FIELD_BOOL, "whether there was a model, which is always a scripted one" },
	{ "requests", FIELD_LIST, "those that the scripted model got", .item = &scripted_request_field },
	{ "exit_code", FIELD_INT },
	{ 0 },
};

struct mcp_client {
	struct subcommand *server;
	json_int_t last_id;
};

/* Takes `params`. */
static int ask(struct mcp_client *client, const char *method, json_t *params, json_t **answer, struct error *err)
{
	json_auto_t *request = json_pack("{ss sI ss so}", "jsonrpc", "2.0", "id", ++client->last_id, "method", method,
					 "params", params);

	if (subcommand_send(client->server, request, err) < 0 || subcommand_receive(client->server, answer, err) < 0)
		return error_result(err);
	if (!*answer)
		return subcommand_blame(client->server, "'sandproof mcp' gave no answer", err);
	return json_get_int(*answer, "id", 0) == client->last_id
		       ? 0
		       : error_fail(err, "%s was answered under another id", method);
}

static int handshake(struct mcp_client *client, json_t *result, struct error *err)
{
	json_auto_t *ready = json_pack("{ss ss}", "jsonrpc", "2.0", "method", "notifications/initialized");
	json_auto_t *greeting = NULL, *listing = NULL, *by_name = json_object();

	if (ask(client, "initialize",
		json_pack("{ss s{} s{ss ss}}", "protocolVersion", MCP_HANDSHAKE_VERSION, "capabilities", "clientInfo",
			  "name", "sandproof-suite", "version", "1"),
		&greeting, err) < 0 ||
	    subcommand_send(client->server, ready, err) < 0 ||
	    ask(client, "tools/list", json_object(), &listing, err) < 0)
		return error_result(err);

	const json_t *tools = json_object_get(json_object_get(listing, "result"), "tools");
	for (size_t i = 0; i < json_array_size(tools); i++)
		json_object_set(by_name, json_get_text(json_array_get(tools, i), "name", ""), json_array_get(tools, i));
	json_object_set(result, "server", json_object_get(greeting, "result"));
	json_object_set(result, "tools", by_name);
	return 0;
}

static int make_call(struct mcp_client *client, const json_t *normal, json_t *answers, struct error *err)
{
	struct tool_step call = { .name = "execute" };
	json_auto_t *answer = NULL;

	members_read(call_fields, normal, &call);
	if (ask(client, "tools/call", json_pack("{ss sO*}", "name", call.name, "arguments", call.arguments), &answer,
		err) < 0)
		return error_result(err);

	const json_t *given = json_object_get(answer, "result"), *error = json_object_get(answer, "error");
	const json_t *content = json_array_get(json_object_get(given, "content"), 0);
	json_array_append_new(answers,
			      json_pack("{sb sO? sO? sO?}", "is_error", error || json_get_bool(given, "isError", false),
					"text", json_object_get(content, "text") ?: json_object_get(error, "message"),
					"result", json_object_get(given, "structuredContent"), "protocol_error",
					json_object_get(error, "code")));
	return 0;
}

static int perform(const struct action_context *context, const struct test_case *test, json_t *record,
		   struct error *err)
{
	struct tool_input input = { 0 };
	AUTO_SCRIPTED_MODEL struct scripted_model *model = NULL;
	AUTO_SUBCOMMAND struct subcommand server = SUBCOMMAND_INIT(context->cancel_fd);
	AUTO_BUF struct buf errors = { 0 };
	json_auto_t *result = json_object(), *answers = json_array();
	struct mcp_client client = { &server };

	members_read(input_fields, test->input, &input);
	if (subcommand_add_flags(&server, input.options, err) < 0 ||
	    (input.replies && scripted_model_start(input.replies, &model, err) < 0) ||
	    subcommand_start(&server, "mcp", model, false, err) < 0 || handshake(&client, result, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(input.calls); i++)
		if (make_call(&client, json_array_get(input.calls, i), answers, err) < 0)
			return error_result(err);
	subcommand_close_input(&server);
	json_object_set(result, "calls", answers);
	json_object_set_new(result, "exit_code", json_integer(subcommand_finish(&server, &errors)));
	json_object_set_new(result, "scripted", json_boolean(model));
	json_object_set_new(result, "requests", model ? scripted_model_finish(model) : json_array());
	json_object_set(record, "result", result);
	return 0;
}

const struct action action_tool = {
	.schema = { "tool", input_fields, result_fields },
	.component = "tool",
	.perform = perform,
};
