/* sandproof exec: one job. It behaves like the program itself, with the same streams and exit code. */
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/execution.h"

#define EXIT_FAULT 125
#define MOST_REFUSALS_NAMED 5

static const struct flag flags[] = {
	{ "code", "CODE", "the program, instead of a file", 'c' },
	{ "lang", "LANGUAGE", "such as python, bash or cpp; 'doctor' lists them (default: by extension or shebang)",
	  'l' },
	{ "compile-arg", "ARGUMENT", "one more for the compiler" },
	{ "validate", NULL, "refuse code that is invalid or of high risk, with exit code 126" },
	{ "json", NULL, "print the result, with the output in it" },
	{ 0 },
};

static int read_script(const char *path, struct job *job, struct error *err)
{
	if (cli_read(path, LARGEST_INPUT, &job->code, err) < 0)
		return error_result(err);
	if (!job->language)
		job->language = language_of_source(path, buf_text(&job->code));
	if (!job->language)
		return error_fail(err,
				  "cannot tell the language of %s; give --lang, or run a command with 'exec -- %s'",
				  path, path);
	/* Interpreters go by the extension too: Node runs .mjs as a module. */
	if (language_of_path(path) == job->language)
		job->name = xstrdup(path_name(path));
	return 0;
}

static int read_program(const struct args *args, struct job *job, struct error *err)
{
	const char *code = args_value(args, "code", NULL), *language = args_value(args, "lang", NULL);
	bool is_script = !code && args->before_dashes > 0;

	if (language && language_find(language, &job->language, err) < 0)
		return error_result(err);
	args_values(args, "compile-arg", NULL, &job->compile.args);
	strv_extend(&job->args, strv_array(&args->operands) + is_script);
	if (is_script)
		return read_script(args->operands.items[0], job, err);
	if (!code && job->args.count == 0)
		return error_fail(err, "nothing to run: give a FILE, -c CODE, or -- COMMAND");
	if (!code)
		return language ? error_fail(err, "--lang goes with a FILE or -c CODE, not with a command") : 0;
	buf_puts(&job->code, code);
	job->language = job->language ?: language_of_shebang(code);
	return job->language ? 0 : error_fail(err, "-c needs --lang");
}

/* A compiler's warnings would mix with the program's own output, so it is heard only when it fails. */
static void pass_on_diagnostics(const json_t *result)
{
	AUTO_BUF struct buf said = { 0 };

	if (!text_equal(json_get_text(result, "status", NULL), STATUS_COMPILE_ERROR))
		return;
	json_get_bytes(json_object_get(result, "compile"), "stdout", &said);
	json_get_bytes(json_object_get(result, "compile"), "stderr", &said);
	cli_write(STDERR_FILENO, said.data, said.length);
}

/* A program seldom says which host it was refused. */
static void explain_refusals(const json_t *connections)
{
	size_t refused = 0;

	for (size_t i = 0; i < json_array_size(connections); i++) {
		const json_t *connection = json_array_get(connections, i);

		if (!json_get_bool(connection, "allowed", false) && refused++ < MOST_REFUSALS_NAMED)
			cli_say("refused a connection to %s, port %d", json_get_text(connection, "host", ""),
				(int)json_get_int(connection, "port", 0));
	}
	if (refused > MOST_REFUSALS_NAMED)
		cli_say("refused %zu more; --json lists them", refused - MOST_REFUSALS_NAMED);
}

/* Without --json, this is the only place where the user learns that a limit was met. */
static void explain(const json_t *result, const struct limits *limits)
{
	const char *status = json_get_text(result, "status", NULL);

	pass_on_diagnostics(result);
	execution_say_lines(json_get_text(result, "error", ""));
	if (text_equal(status, "timeout"))
		cli_say("timed out after %s", units_duration(limits->of[LIMIT_TIMEOUT]).text);
	else if (text_equal(status, "out_of_memory"))
		cli_say("out of memory: the limit is %s", units_size((int64_t)limits->of[LIMIT_MEMORY]).text);
	else if (text_equal(status, "cpu_limit"))
		cli_say("used up its %s of processor time", units_duration(limits->of[LIMIT_CPU_TIME]).text);
	explain_refusals(json_object_get(result, "connections"));
	if (json_get_bool(result, "truncated", false))
		cli_say("output beyond %s was dropped", units_size((int64_t)limits->of[LIMIT_OUTPUT]).text);
}

static int run(const struct args *args)
{
	const struct setup_defaults defaults = { "exec", .passes_variables = true };
	AUTO_SETUP struct setup setup = { 0 };
	AUTO_SUBMISSION struct submission submission = { 0 };
	AUTO_EXECUTOR struct executor *executor = NULL;
	struct exec_io io = EXEC_IO_INIT;
	bool as_json = args_has(args, "json");
	struct error err;

	if (setup_open(args, &defaults, &setup, &err) < 0 ||
	    setup_read_submission(args, &setup, &submission, &err) < 0 ||
	    read_program(args, &submission.job, &err) < 0 || job_check_compile(&submission.job, &err) < 0 ||
	    executor_open(&setup.options, &executor, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	AUTO_CLOSE int signal_fd = cli_catch_signals(&err);
	submission.job.alone = true;
	io.cancel_fd = signal_fd;
	io.input_fd = STDIN_FILENO;
	if (!as_json) {
		io.out_fd = STDOUT_FILENO;
		io.err_fd = STDERR_FILENO;
	}

	json_auto_t *result = executor_run(executor, &submission, &io);
	int code = execution_exit_code(result);
	if (as_json)
		cli_print_json(result);
	/*
	 * A fault of the sandbox is said on stderr even with --json, so that it shows in a log.
	 */
	if (!as_json || text_equal(json_get_text(result, "status", NULL), "sandbox_error"))
		explain(result, &submission.job.limits);
	if (execution_save_files(args, result, &err) < 0 || audit_check(setup.audit, &err) < 0)
		code = cli_fail(&err, EXIT_FAULT);
	return cli_caught_signal() ? 128 + cli_caught_signal() : code;
}

const struct command command_exec = {
	.name = "exec",
	.summary = "run one program in the sandbox",
	.usage = "[FLAGS] FILE [-- ARGUMENT...]\n[FLAGS] --lang LANGUAGE -c CODE\n[FLAGS] -- COMMAND...",
	.examples = "sandproof exec --lang python -c 'print(6 * 7)'\n"
		    "sandproof exec --timeout 5s --memory 64M --json script.js\n"
		    "sandproof exec --validate --collect '*.csv' --out results report.py\n"
		    "# In a pipeline. It exits like timeout(1): 124 for a timeout, 125 for a fault of the sandbox.\n"
		    "sandproof exec -- sort -r <names.txt",
	.flags = { flags, file_flags, execution_flags, limit_flags },
	.run = run,
};
