#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "target/target.h"

#define LARGEST_INPUT GIB

static const struct flag flags[] = {
	{ "code", "CODE", "the program, instead of a file", 'c' },
	{ "lang", "LANGUAGE", "python, javascript or bash (default: by extension or shebang)", 'l' },
	{ "env", "NAME[=VALUE]", "set a variable; without a value, pass on ours", 'e' },
	{ "file", "[NAME=]PATH", "copy a file into the work directory", 'f' },
	{ "read-only", "PATH", "show a host path at the same place" },
	{ "share", "PATH", "the same, and let the program write to it" },
	{ "network", NULL, "share this machine's network" },
	{ "require", "cgroup", "fail rather than fall back to rlimits" },
	{ "target", "NAME|FILE", "run in another sandbox" },
	{ "wrap", "COMMAND", "run under this launcher" },
	{ "json", NULL, "print the result, with the output in it" },
	{ 0 },
};

static int read_script(const char *path, struct job *job, struct error *err)
{
	bool piped = text_equal(path, "-");

	if ((piped ? fd_read_all(STDIN_FILENO, "standard input", LARGEST_INPUT, &job->code, err)
		   : file_read(path, LARGEST_INPUT, &job->code, err)) < 0)
		return error_result(err);
	if (!job->language)
		job->language = language_of_path(path) ?: language_of_shebang(buf_text(&job->code));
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

static int add_variable(struct job *job, const char *setting, struct error *err)
{
	const char *equals = strchr(setting, '='), *value = equals ? equals + 1 : getenv(setting);
	AUTO_FREE char *name = xstrndup(setting, strcspn(setting, "="));

	return value ? job_add_variable(job, name, value, err) : error_fail(err, "%s is not set", name);
}

static int add_file(struct job *job, const char *setting, struct error *err)
{
	const char *equals = access(setting, F_OK) == 0 ? NULL : strchr(setting, '=');
	const char *path = equals ? equals + 1 : setting;
	AUTO_FREE char *name = equals ? xstrndup(setting, (size_t)(equals - setting)) : xstrdup(path_name(path));
	AUTO_BUF struct buf bytes = { 0 };

	if (file_read(path, LARGEST_INPUT, &bytes, err) < 0)
		return error_result(err);
	return job_add_file(job, name, bytes.data, bytes.length, access(path, X_OK) == 0, err);
}

static int add_grant(struct strv *paths, const char *path, struct error *err)
{
	AUTO_FREE char *resolved = realpath(path, NULL);

	if (!resolved)
		return error_set(err, errno, "cannot find %s", path);
	if (text_equal(resolved, "/"))
		return error_fail(err, "the whole root cannot be granted");
	strv_add(paths, resolved);
	return 0;
}

static int add_shown(struct job *job, const char *path, struct error *err)
{
	return add_grant(&job->shown, path, err);
}

static int add_shared(struct job *job, const char *path, struct error *err)
{
	return add_grant(&job->shared, path, err);
}

static int add_requirement(struct job *job, const char *name, struct error *err)
{
	job->require_cgroup = text_equal(name, "cgroup");
	return job->require_cgroup ? 0
				   : text_unknown(err, "requirement", name, (const char *const[]){ "cgroup", NULL });
}

static int read_job(const struct args *args, struct job *job, struct error *err)
{
	static const struct {
		const char *flag;
		int (*add)(struct job *job, const char *value, struct error *err);
	} repeated[] = {
		{ "env", add_variable }, { "file", add_file },		 { "read-only", add_shown },
		{ "share", add_shared }, { "require", add_requirement },
	};

	for (size_t i = 0; i < args->names.count; i++)
		for (size_t kind = 0; kind < COUNT_OF(repeated); kind++)
			if (text_equal(args->names.items[i], repeated[kind].flag) &&
			    repeated[kind].add(job, args->values.items[i], err) < 0)
				return error_wrap(err, "--%s", repeated[kind].flag);
	job->network = args_has(args, "network");
	return args_limits(args, &job->limits, err) < 0 ? error_result(err) : read_program(args, job, err);
}

static void explain(const struct exec_result *result, const struct limits *limits)
{
	if (result->status == EXEC_SANDBOX_ERROR)
		cli_say("%s", result->error);
	else if (result->status == EXEC_TIMEOUT)
		cli_say("timed out after %s", units_duration(limits->of[LIMIT_TIMEOUT]).text);
	else if (result->status == EXEC_OUT_OF_MEMORY)
		cli_say("out of memory: the limit is %s", units_size((int64_t)limits->of[LIMIT_MEMORY]).text);
	else if (result->status == EXEC_CPU_LIMIT)
		cli_say("used up its %s of processor time", units_duration(limits->of[LIMIT_CPU_TIME]).text);
	if (result->truncated)
		cli_say("output beyond %s was dropped", units_size((int64_t)limits->of[LIMIT_OUTPUT]).text);
}

static int run(const struct args *args)
{
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_TARGET struct target *target = NULL;
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	struct exec_io io = EXEC_IO_INIT;
	bool as_json = args_has(args, "json");
	struct error err;

	if (read_job(args, &job, &err) < 0 ||
	    target_open(args_value(args, "target", NULL), args_value(args, "wrap", NULL), &target, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	if (!target->kind->ours && (job.require_cgroup || job.shown.count || job.shared.count)) {
		cli_say("--require, --read-only and --share apply only to sandproof's own sandbox");
		return EXIT_USAGE;
	}

	AUTO_CLOSE int signal_fd = cli_catch_signals(&err);
	io.cancel_fd = signal_fd;
	io.input_fd = STDIN_FILENO;
	if (!as_json) {
		io.out_fd = STDOUT_FILENO;
		io.err_fd = STDERR_FILENO;
	}
	target_run(target, &job, &io, &result, &err);
	if (as_json) {
		json_auto_t *shown = exec_result_to_json(&result);

		cli_print_json(shown);
	}
	if (!as_json || result.status == EXEC_SANDBOX_ERROR)
		explain(&result, &job.limits);
	return cli_caught_signal() ? 128 + cli_caught_signal() : exec_result_exit_code(&result);
}

const struct command command_exec = {
	.name = "exec",
	.summary = "run one program in the sandbox",
	.usage = "[FLAGS] FILE [-- ARGUMENT...]\n[FLAGS] --lang LANGUAGE -c CODE\n[FLAGS] -- COMMAND...",
	.examples = "sandproof exec --lang python -c 'print(6 * 7)'\n"
		    "sandproof exec --timeout 5s --memory 64M --json script.js\n"
		    "# In a pipeline. It exits like timeout(1): 124 for a timeout, 125 for a fault of the sandbox.\n"
		    "sandproof exec -- sort -r <names.txt",
	.flags = { flags, limit_flags },
	.run = run,
};
