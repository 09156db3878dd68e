#include "validator/interpreter.h"

#include <sys/socket.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "runner/validator/checkers.h"
#include "sandbox/sandbox.h"
#include "sandbox/toolchain.h"

#define WORDS(...) ((char *const[]){ __VA_ARGS__, NULL })
#define CODE_PATH SANDBOX_CODE "/code"

/*
 * A server greets, and then answers each message of channel.h with nothing, or with "LINE COLUMN MESSAGE". A language
 * without one has its `syntax_check` run once for each file.
 */
static const struct server {
	const char *language;
	char *const *arguments;
	const char *script;
} servers[] = {
	{ "python", WORDS("-I", "-S", "-c"), checker_py },
	{ "javascript", WORDS("--experimental-vm-modules", "--expose-internals", "--no-warnings", "-e"), checker_cjs },
};

struct interpreter {
	const struct language *language;
	const struct server *server;
	struct toolchain toolchain;
	struct sandbox *sandbox;
	int fd;
};

int interpreter_open(const struct language *language, struct interpreter **interpreter, struct error *err)
{
	struct interpreter found = { .language = language, .fd = -1 };

	if (toolchain_for_language(language, &found.toolchain, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < COUNT_OF(servers); i++)
		if (text_equal(servers[i].language, language->name))
			found.server = &servers[i];
	*interpreter = xmalloc(sizeof found);
	**interpreter = found;
	return 0;
}

static struct sandbox_spec make_spec(const struct interpreter *interpreter, char *const *arguments, const char *last,
				     struct strv *argv)
{
	struct sandbox_spec spec = { .read_only = strv_array(&interpreter->toolchain.paths),
				     .limits = limits_default,
				     .reserved_bytes = interpreter->language->reserved_bytes };

	strv_add(argv, interpreter->toolchain.program);
	strv_extend(argv, arguments);
	strv_add(argv, last);
	spec.argv = strv_array(argv);
	/* Python takes some 150 bytes for each one that it compiles. */
	spec.limits.of[LIMIT_MEMORY] = (double)(4 * GIB);
	return spec;
}

static void stop_server(struct interpreter *interpreter)
{
	fd_close(&interpreter->fd);
	sandbox_destroy(TAKE(interpreter->sandbox), NULL);
}

static int cannot_start(struct error *err)
{
	error_prefix(err, "the interpreter cannot be started in the sandbox");
	err->code = ENOEXEC;
	return -ENOEXEC;
}

static int explain_failure(struct interpreter *interpreter, struct error *err)
{
	stop_server(interpreter);
	if (err->code == ECANCELED)
		return error_fail(err, "the check was interrupted");
	return error_fail(err, "the interpreter's syntax check %s",
			  err->code == ETIMEDOUT ? "ran out of time" : "crashed");
}

static int start_server(struct interpreter *interpreter, const struct patience *patience, struct error *err)
{
	AUTO_STRV struct strv argv = { 0 };
	AUTO_BUF struct buf greeting = { 0 };
	struct sandbox_spec spec =
		make_spec(interpreter, interpreter->server->arguments, interpreter->server->script, &argv);
	int ends[2];
	char letter;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket for the interpreter");
	interpreter->fd = ends[0];
	spec.channel_fd = ends[1];

	int r = sandbox_start(&spec, &interpreter->sandbox, err);
	fd_close(&ends[1]);
	if (r == 0 && channel_receive(interpreter->fd, &letter, &greeting, patience, err) == 0)
		return 0;
	if (r == 0 && err->code != EPIPE)
		return explain_failure(interpreter, err);
	if (r == 0)
		error_record(err, 0, "%s ended at once", interpreter->toolchain.program);
	stop_server(interpreter);
	return cannot_start(err);
}

static json_t *make_mistake(long line, long column, const char *message, size_t length)
{
	return json_pack("{sI sI so}", "line", (json_int_t)line, "column", (json_int_t)column, "message",
			 json_from_bytes(message, length));
}

static int ask_server(struct interpreter *interpreter, const char *path, const char *code, size_t length,
		      const struct patience *patience, json_t **mistake, struct error *err)
{
	/* Node goes by the extension: a module, a script, or else either. */
	char letter = (char)(text_ends_with(path, ".mjs") ? 'm' : text_ends_with(path, ".cjs") ? 's' : 'e');
	AUTO_BUF struct buf reply = { 0 };
	char *rest;

	if (!interpreter->sandbox && start_server(interpreter, patience, err) < 0)
		return error_result(err);
	if (channel_send(interpreter->fd, letter, code, length, patience, err) < 0 ||
	    channel_receive(interpreter->fd, &letter, &reply, patience, err) < 0)
		return explain_failure(interpreter, err);
	if (reply.length == 0)
		return 0;

	long line = strtol(reply.data, &rest, 10), column = strtol(rest, &rest, 10);
	rest += *rest == ' ';
	*mistake = make_mistake(line, column, rest, strlen(rest));
	return 0;
}

/* The first line of the form "PATH: line N: MESSAGE" that is not a warning. */
static json_t *read_complaint(const char *text)
{
	static const char lead[] = CODE_PATH ": line ";

	for (const char *at = text; (at = strstr(at, lead));) {
		char *message;
		long line = strtol(at + strlen(lead), &message, 10);

		message += strspn(message, ": ");
		if (!text_starts_with(message, "warning:"))
			return make_mistake(line, 0, message, strcspn(message, "\n"));
		at = message;
	}
	return make_mistake(0, 0, text, strcspn(text, "\n"));
}

static int run_once(struct interpreter *interpreter, const char *code, size_t length, const struct patience *patience,
		    json_t **mistake, struct error *err)
{
	AUTO_STRV struct strv argv = { 0 };
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	struct sandbox_spec spec =
		make_spec(interpreter, (char *const *)interpreter->language->syntax_check, CODE_PATH, &argv);
	struct sandbox_file file = { CODE_PATH, code, length, 0444 };
	struct exec_io io = EXEC_IO_INIT;

	spec.files = &file;
	spec.file_count = 1;
	spec.limits.of[LIMIT_TIMEOUT] = (clock_timeout(patience->deadline_ms) + 1) / 1e3;
	io.cancel_fd = patience->cancel_fd;
	if (sandbox_run(&spec, &io, &result, err) < 0)
		return cannot_start(err);
	if (result.cancelled || result.status == EXEC_TIMEOUT || result.exit_code < 0) {
		err->code = result.cancelled ? ECANCELED : result.status == EXEC_TIMEOUT ? ETIMEDOUT : EPIPE;
		return explain_failure(interpreter, err);
	}
	if (result.exit_code != 0)
		*mistake = read_complaint(buf_text(&result.err));
	return 0;
}

int interpreter_check(struct interpreter *interpreter, const char *path, const char *code, size_t length,
		      const struct patience *patience, json_t **mistake, struct error *err)
{
	*mistake = NULL;
	if (interpreter->server)
		return ask_server(interpreter, path ?: "", code, length, patience, mistake, err);
	return run_once(interpreter, code, length, patience, mistake, err);
}

void interpreter_close(struct interpreter *interpreter)
{
	if (!interpreter)
		return;
	stop_server(interpreter);
	toolchain_free(&interpreter->toolchain);
	free(interpreter);
}
