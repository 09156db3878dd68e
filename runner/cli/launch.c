#include "cli/launch.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/units.h"
#include "target/native/native.h"

const struct flag launch_flags[] = {
	{ "result-fd", "N", "where the result goes" },
	{ "without", "NAMES", "defences to switch off" },
	{ "share", "PATH", "a folder that the program may write to" },
	{ "read-only", "PATH", "a folder that it may read" },
	{ 0 },
};

/* Only an arena has this file at its root, so no mistake in a script can weaken a sandbox on a real machine. */
#define ARENA_SIGN "/.sandproof-arena"

/* A script becomes a job in its language, so that it takes the same path as one given to `exec`. */
static int read_job(const struct args *args, struct job *job, struct error *err)
{
	char *const *words = strv_array(&args->operands);

	if (!words[0])
		return error_fail(err, "nothing to run");
	job->language = words[1] && language_of_path(words[1]) ? language_of_command(words[0]) : NULL;
	strv_extend(&job->args, job->language ? words + 2 : words);
	args_values(args, "share", NULL, &job->shared);
	args_values(args, "read-only", NULL, &job->shown);
	if (job->language) {
		setenv(job->language->variable, words[0], 1);
		if (file_read(words[1], GIB, &job->code, err) < 0)
			return error_result(err);
	}
	return args_limits(args, &job->limits, err);
}

int launch_main(const struct args *args, launch_function *launch)
{
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_STRV struct strv names = { 0 };
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	const struct exec_io io = {
		.input_fd = STDIN_FILENO, .out_fd = STDOUT_FILENO, .err_fd = STDERR_FILENO, .cancel_fd = -1
	};
	json_auto_t *extra = json_object();
	defence_set without = 0;
	long result_fd = -1;
	struct error err;

	if (access(ARENA_SIGN, F_OK) < 0) {
		cli_say("this command runs only inside an arena; use 'exec'");
		return EXIT_USAGE;
	}
	args_values(args, "without", ",", &names);
	if (args_int(args, "result-fd", 3, 1 << 20, &result_fd, &err) < 0 ||
	    defence_set_parse(&names, &without, &err) < 0 || read_job(args, &job, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	fcntl((int)result_fd, F_SETFD, FD_CLOEXEC);
	if (launch(&job, without, &io, &result, extra, &err) < 0)
		exec_result_set_fault(&result, &err);

	json_auto_t *shown = exec_result_to_json(&result);
	json_object_update(shown, extra);
	json_write_line((int)result_fd, shown);
	return exec_result_exit_code(&result);
}

static int launch_native(const struct job *job, defence_set without, const struct exec_io *io,
			 struct exec_result *result, json_t *extra, struct error *err)
{
	AUTO_PLAN struct native_plan plan = { 0 };

	if (native_plan_make(&plan, job, err) < 0)
		return error_result(err);
	plan.spec.without = without;
	return sandbox_run(&plan.spec, io, result, err);
}

static int run(const struct args *args)
{
	return launch_main(args, launch_native);
}

const struct command command_launch = {
	.name = "launch",
	.flags = { launch_flags, limit_flags },
	.run = run,
};
