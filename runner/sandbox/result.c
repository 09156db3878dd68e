#include "sandbox/result.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/encoding.h"
#include "base/json.h"

static const char *const status_names[] = {
	[EXEC_OK] = "ok",
	[EXEC_FAILED] = "failed",
	[EXEC_TIMEOUT] = "timeout",
	[EXEC_OUT_OF_MEMORY] = "out_of_memory",
	[EXEC_CPU_LIMIT] = "cpu_limit",
	[EXEC_SANDBOX_ERROR] = "sandbox_error",
	NULL,
};

static const struct field image_fields[] = {
	{ "mime_type", FIELD_TEXT },
	{ "content_base64", FIELD_TEXT },
	{ 0 },
};

static const struct field time_fields[] = {
	{ "create_ms", FIELD_NUMBER, "making the sandbox" },
	{ "run_ms", FIELD_NUMBER, "from the program's start to its end" },
	{ "cleanup_ms", FIELD_NUMBER, "removing the sandbox" },
	{ "total_ms", FIELD_NUMBER, "the three together" },
	{ "warm_up_ms", FIELD_NUMBER, "a provider's call before its first sandbox" },
	{ "cpu_ms", FIELD_NUMBER, "processor time of all its processes" },
	{ 0 },
};

static const struct field enforcement_fields[] = {
	{ "timeout", FIELD_TEXT }, { "memory", FIELD_TEXT },   { "cpus", FIELD_TEXT },	 { "cpu_time", FIELD_TEXT },
	{ "pids", FIELD_TEXT },	   { "disk", FIELD_TEXT },     { "output", FIELD_TEXT }, { "open_files", FIELD_TEXT },
	{ "stack", FIELD_TEXT },   { "syscalls", FIELD_TEXT }, { "paths", FIELD_TEXT },	 { 0 },
};

static const struct field connection_fields[] = {
	{ "host", FIELD_TEXT, "a name or an address" },
	{ "port", FIELD_INT },
	{ "allowed", FIELD_BOOL },
	{ 0 },
};

const struct field exec_result_fields[] = {
	{ "status", FIELD_CHOICE, "how the run ended", .choices = status_names },
	{ "exit_code", FIELD_INT, "null unless the program exited" },
	{ "signal", FIELD_INT, "null unless a signal ended the program" },
	{ "stdout", FIELD_TEXT, "with U+FFFD for bytes that are not UTF-8" },
	{ "stdout_base64", FIELD_TEXT, "the exact bytes, if they are not UTF-8" },
	{ "stderr", FIELD_TEXT, "with U+FFFD for bytes that are not UTF-8" },
	{ "stderr_base64", FIELD_TEXT, "the exact bytes, if they are not UTF-8" },
	{ "truncated", FIELD_BOOL, "whether output was dropped at the limit" },
	{ "images", FIELD_LIST, "the figures that it drew",
	  .item = &(const struct field){ "image", FIELD_MAP, .fields = image_fields } },
	{ "images_truncated", FIELD_BOOL, "whether it drew more than may be returned" },
	{ "time", FIELD_MAP, "milliseconds", .fields = time_fields },
	{ "cpu_share", FIELD_NUMBER, "processor time over run time" },
	{ "peak_memory_bytes", FIELD_SIZE, "the most memory in use at once" },
	{ "disk_bytes", FIELD_SIZE, "bytes in the writable folders at the end" },
	{ "enforcement", FIELD_MAP, "the mechanism behind each limit", .fields = enforcement_fields },
	{ "connections", FIELD_LIST, "where it asked the proxy to connect; null if it had none",
	  .item = &(const struct field){ "connection", FIELD_MAP, .fields = connection_fields } },
	{ "retries", FIELD_INT, "requests to a provider that were repeated" },
	{ "error", FIELD_TEXT, "why the sandbox or the program could not start" },
	{ 0 },
};

enum exec_status exec_status_named(const char *name)
{
	enum exec_status status = 0;

	while (status_names[status] && strcmp(status_names[status], name) != 0)
		status++;
	return status_names[status] ? status : EXEC_SANDBOX_ERROR;
}

void exec_result_set_exit(struct exec_result *result, int wait_status)
{
	result->exit_code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -1;
	result->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	result->status = result->exit_code == 0 ? EXEC_OK : EXEC_FAILED;
}

void exec_result_set_fault(struct exec_result *result, const struct error *cause)
{
	result->status = EXEC_SANDBOX_ERROR;
	result->exit_code = -1;
	result->signal = 0;
	free(result->error);
	result->error = xstrdup(cause->message);
}

static json_t *count_or_null(int64_t count)
{
	return count < 0 ? json_null() : json_integer(count);
}

static json_t *images_to_json(const struct exec_result *result)
{
	json_t *list = json_array();

	for (size_t i = 0; i < result->image_count; i++) {
		const struct buf *image = &result->images[i];
		AUTO_BUF struct buf encoded = { 0 };

		base64_encode(&encoded, image->data, image->length);
		json_array_append_new(list, json_pack("{ss ss}", "mime_type", image_type(image->data, image->length),
						      "content_base64", encoded.data));
	}
	return list;
}

static json_t *enforcement_to_json(const struct exec_result *result)
{
	json_t *object = json_object();

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		json_set_text(object, limit_fields[limit].name, result->enforcement[limit] ?: "none");
	json_set_text(object, "syscalls", result->filter ?: "none");
	json_set_text(object, "paths", result->landlock ?: "none");
	return object;
}

static json_t *time_to_json(const struct exec_result *result)
{
	double total = result->run_ms;

	if (total >= 0)
		total += (result->create_ms > 0 ? result->create_ms : 0) +
			 (result->cleanup_ms > 0 ? result->cleanup_ms : 0);
	return json_pack("{so so so so so so}", "create_ms", json_from_measure(result->create_ms), "run_ms",
			 json_from_measure(result->run_ms), "cleanup_ms", json_from_measure(result->cleanup_ms),
			 "total_ms", json_from_measure(total), "cpu_ms", json_from_measure(result->cpu_ms),
			 "warm_up_ms", json_from_measure(result->warm_up_ms));
}

static json_t *connections_to_json(const struct exec_result *result)
{
	json_t *list = result->proxied ? json_array() : json_null();

	for (size_t i = 0; i < result->connection_count; i++) {
		const struct connection *connection = &result->connections[i];

		json_array_append_new(list, json_pack("{so si sb}", "host", json_from_text(connection->host), "port",
						      connection->port, "allowed", connection->allowed));
	}
	return list;
}

json_t *exec_result_to_json(const struct exec_result *result)
{
	json_t *object = json_object();

	json_set_text(object, "status", status_names[result->status]);
	json_object_set_new(object, "exit_code", count_or_null(result->exit_code));
	json_object_set_new(object, "signal", count_or_null(result->signal ? result->signal : -1));
	json_set_bytes(object, "stdout", buf_text(&result->out), result->out.length);
	json_set_bytes(object, "stderr", buf_text(&result->err), result->err.length);
	json_object_set_new(object, "truncated", json_boolean(result->truncated));
	json_object_set_new(object, "images", images_to_json(result));
	json_object_set_new(object, "images_truncated", json_boolean(result->images_truncated));
	json_object_set_new(object, "time", time_to_json(result));
	json_object_set_new(object, "cpu_share",
			    json_from_measure(result->run_ms > 0 ? result->cpu_ms / result->run_ms : -1));
	json_object_set_new(object, "peak_memory_bytes", count_or_null(result->peak_memory_bytes));
	json_object_set_new(object, "disk_bytes", count_or_null(result->disk_bytes));
	json_object_set_new(object, "enforcement", enforcement_to_json(result));
	json_object_set_new(object, "connections", connections_to_json(result));
	json_object_set_new(object, "retries", json_integer(result->retries));
	json_set_text(object, "error", result->error);
	return object;
}

void exec_result_from_json(struct exec_result *result, const json_t *object)
{
	const json_t *time = json_object_get(object, "time");
	const char *error = json_get_text(object, "error", NULL);

	result->status = exec_status_named(json_get_text(object, "status", ""));
	result->exit_code = (int)json_get_int(object, "exit_code", -1);
	result->signal = (int)json_get_int(object, "signal", 0);
	json_get_bytes(object, "stdout", &result->out);
	json_get_bytes(object, "stderr", &result->err);
	result->truncated = json_get_bool(object, "truncated", false);
	result->create_ms = json_get_number(time, "create_ms", -1);
	result->run_ms = json_get_number(time, "run_ms", -1);
	result->cleanup_ms = json_get_number(time, "cleanup_ms", -1);
	result->cpu_ms = json_get_number(time, "cpu_ms", -1);
	result->peak_memory_bytes = json_get_int(object, "peak_memory_bytes", -1);
	result->disk_bytes = json_get_int(object, "disk_bytes", -1);
	result->error = error ? xstrdup(error) : NULL;
}

int exec_result_exit_code(const struct exec_result *result)
{
	if (result->status == EXEC_TIMEOUT)
		return 124;
	if (result->status == EXEC_SANDBOX_ERROR)
		return 125;
	if (result->signal)
		return 128 + result->signal;
	/* A limit that ended only a child must not look like success either. */
	if (result->status != EXEC_OK && result->exit_code <= 0)
		return 128 + SIGKILL;
	return result->exit_code;
}

void exec_result_free(struct exec_result *result)
{
	for (size_t i = 0; i < result->connection_count; i++)
		free(result->connections[i].host);
	free(result->connections);
	buf_free(&result->out);
	buf_free(&result->err);
	for (size_t i = 0; i < result->image_count; i++)
		buf_free(&result->images[i]);
	free(result->images);
	free(result->error);
	*result = (struct exec_result)EXEC_RESULT_INIT;
}
