/* Started inside an arena, after the decoys are planted, so that our own sandbox inherits them as any launcher does. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/units.h"
#include "cli/command.h"
#include "target/instance.h"

/* Only an arena has this file at its root, so no mistake in a script can weaken a sandbox on a real machine. */
#define ARENA_SIGN "/.sandproof-arena"

static const struct flag flags[] = {
	{ "target", "NAME", "one of our own" },
	{ "job", "FILE", "a packed job, which is removed once it is read" },
	{ "result-fd", "N", "where the result goes" },
	{ "without", "NAMES", "defences to switch off" },
	{ 0 },
};

static int open_target(const struct args *args, struct target **target, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	args_values(args, "without", ",", &names);
	if (target_open(args_value(args, "target", NULL), NULL, target, err) < 0)
		return error_result(err);
	return defence_set_parse(&names, &(*target)->without, err);
}

static int read_job(const char *path, struct job *job, struct error *err)
{
	AUTO_BUF struct buf packed = { 0 };

	if (file_read(path, 4 * GIB, &packed, err) < 0)
		return error_result(err);
	unlink(path);
	return job_unpack(&packed, job, err);
}

/* A probe may kill us before we give the result, which must not then pass for a warm run's. If we live, it is
 * overwritten. */
static void admit_cold(int result_fd)
{
	static const char cold[] = "{\"warm\": false}";

	if (pwrite(result_fd, cold, sizeof cold - 1, 0) < 0)
		abort();
}

/* Runs the job with our streams as its own. */
static int launch(struct target *target, const struct job *job, int result_fd)
{
	const struct exec_io io = {
		.input_fd = STDIN_FILENO, .out_fd = STDOUT_FILENO, .err_fd = STDERR_FILENO, .cancel_fd = -1
	};
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	struct instance *instance;
	struct error err;
	int r = instance_create(target, job, -1, &instance, &result, &err);
	bool warm = instance_is_warm(instance);

	if (target_can(target, CAN_KEEP_WARM) && !warm)
		admit_cold(result_fd);
	if (r == 0)
		instance_run(instance, job, &io, &result, &err);
	instance_destroy(instance, &result, &err);

	json_auto_t *shown = exec_result_to_json(&result);
	if (target_can(target, CAN_KEEP_WARM))
		json_object_set_new(shown, "warm", json_boolean(warm));
	json_write_line(result_fd, shown);
	return exec_result_exit_code(&result);
}

static int run(const struct args *args)
{
	AUTO_TARGET struct target *target = NULL;
	AUTO_JOB struct job job = JOB_INIT;
	long result_fd = -1;
	struct error err;

	if (access(ARENA_SIGN, F_OK) < 0) {
		cli_say("this command runs only inside an arena; use 'exec'");
		return EXIT_USAGE;
	}
	if (args_int(args, "result-fd", 3, 1 << 20, &result_fd, &err) < 0 || open_target(args, &target, &err) < 0 ||
	    read_job(args_value(args, "job", ""), &job, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	fcntl((int)result_fd, F_SETFD, FD_CLOEXEC);
	return launch(target, &job, (int)result_fd);
}

const struct command command_launch = {
	.name = "launch",
	.flags = { flags },
	.run = run,
};
