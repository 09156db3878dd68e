#include "validator/interpreter.h"

#include <sys/socket.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "runner/validator/checkers.h"
#include "sandbox/sandbox.h"
#include "sandbox/toolchain.h"

#define WORDS(...) ((char *const[]){ __VA_ARGS__, NULL })

/* A server greets with its version, and answers each message of channel.h with nothing, or "LINE COLUMN MESSAGE". */
static const struct {
	const char *language;
	char *const *arguments;
} servers[] = {
	{ "python", WORDS("-I", "-S", "-c", (char *)checker_py) },
	{ "javascript",
	  WORDS("--experimental-vm-modules", "--expose-internals", "--no-warnings", "-e", (char *)checker_cjs) },
	{ "bash", WORDS("--norc", "-c", (char *)checker_sh) },
};

struct interpreter {
	struct interpreter *next;
	const struct language *language;
	struct toolchain toolchain;
	struct sandbox *sandbox;
	struct buf version;
	struct error failure; /* why it cannot be started, if its code is ENOEXEC; it is not tried again */
	int fd;
};

static void stop_server(struct interpreter *interpreter)
{
	fd_close(&interpreter->fd);
	sandbox_destroy(TAKE(interpreter->sandbox), NULL);
}

static int explain_failure(struct interpreter *interpreter, struct error *err)
{
	stop_server(interpreter);
	if (err->code == ECANCELED)
		return error_fail(err, "the check was interrupted");
	return error_fail(err, "the interpreter's syntax check %s",
			  err->code == ETIMEDOUT ? "ran out of time" : "crashed");
}

static int start_server(struct interpreter *interpreter, const struct deadline *deadline, struct error *err)
{
	AUTO_STRV struct strv argv = { 0 };
	struct sandbox_spec spec = { .read_only = strv_array(&interpreter->toolchain.paths),
				     .limits = limits_default,
				     .reserved_bytes = interpreter->language->reserved_bytes };
	int ends[2];
	char letter;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket for the interpreter");
	interpreter->fd = ends[0];
	spec.channel_fd = ends[1];
	strv_add(&argv, interpreter->toolchain.program);
	for (size_t i = 0; i < COUNT_OF(servers); i++)
		if (text_equal(servers[i].language, interpreter->language->name))
			strv_extend(&argv, servers[i].arguments);
	spec.argv = strv_array(&argv);
	/* Python takes some 150 bytes for each one that it compiles. */
	spec.limits.of[LIMIT_MEMORY] = (double)(4 * GIB);
	buf_truncate(&interpreter->version, 0);

	int r = sandbox_start(&spec, &interpreter->sandbox, err);
	fd_close(&ends[1]);
	if (r == 0 && channel_receive(interpreter->fd, &letter, &interpreter->version, deadline, err) == 0)
		return 0;
	if (r == 0 && err->code != EPIPE)
		return explain_failure(interpreter, err);
	if (r == 0)
		error_record(err, 0, "%s ended at once", interpreter->toolchain.program);
	stop_server(interpreter);
	err->code = ENOEXEC;
	error_prefix(err, "the interpreter cannot be started in the sandbox");
	interpreter->failure = *err;
	return -ENOEXEC;
}

static struct interpreter *find(struct interpreter **list, const struct language *language)
{
	while (*list && (*list)->language != language)
		list = &(*list)->next;
	if (!*list) {
		*list = xmalloc(sizeof **list);
		**list = (struct interpreter){ .language = language, .fd = -1 };
		(*list)->failure.code =
			toolchain_for_language(language, &(*list)->toolchain, &(*list)->failure) < 0 ? ENOEXEC : 0;
	}
	return *list;
}

int interpreter_check(struct interpreter **list, const struct language *language, const char *path, const char *code,
		      size_t length, const struct deadline *deadline, json_t **error, struct error *err)
{
	/* Node goes by the extension: a module, a script, or else either. */
	char letter = (char)(text_ends_with(path, ".mjs") ? 'm' : text_ends_with(path, ".cjs") ? 's' : 'e');
	struct interpreter *interpreter = find(list, language);
	AUTO_BUF struct buf reply = { 0 };
	char *rest;

	*err = interpreter->failure;
	if (err->code || (!interpreter->sandbox && start_server(interpreter, deadline, err) < 0))
		return error_result(err);
	if (channel_send(interpreter->fd, letter, code, length, deadline, err) < 0 ||
	    channel_receive(interpreter->fd, &letter, &reply, deadline, err) < 0)
		return explain_failure(interpreter, err);
	if (reply.length == 0)
		return 0;

	long line = strtol(reply.data, &rest, 10), column = strtol(rest, &rest, 10);
	*error = json_pack("{sI sI so}", "line", (json_int_t)line, "column", (json_int_t)column, "message",
			   json_from_format("%s (checked with %s; set %s to use another)", rest + (*rest == ' '),
					    buf_text(&interpreter->version), language->variable));
	return 0;
}

void interpreter_finish(struct interpreter *interpreter)
{
	for (; interpreter; interpreter = interpreter->next) {
		AUTO_RESULT struct exec_result unused = EXEC_RESULT_INIT;

		if (interpreter->sandbox && shutdown(interpreter->fd, SHUT_WR) == 0)
			sandbox_wait(interpreter->sandbox, &(struct exec_io)EXEC_IO_INIT, &unused);
		stop_server(interpreter);
	}
}

void interpreter_close(struct interpreter *interpreter)
{
	if (!interpreter)
		return;
	interpreter_close(interpreter->next);
	stop_server(interpreter);
	buf_free(&interpreter->version);
	toolchain_free(&interpreter->toolchain);
	free(interpreter);
}
