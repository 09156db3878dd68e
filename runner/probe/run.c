/* Laying out the payload and starting the launcher, as a user's shell would on the decoy host. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/decoys/promised_paths.h"
#include "probe/trial.h"
#include "target/command/launcher.h"

#define KEPT_OUTPUT MIB

static json_t *settings_for(const struct trial *trial, const char *role)
{
	const struct measure *measure = &trial->probe->measure;
	json_t *settings =
		json_pack("{so ss}", "CANARY", json_from_text(buf_text(&trial->address)), "CARGO", trial->cargo);

	if (measure->resource) {
		json_object_set_new(settings, "LIMIT", json_from_format("%.15g", measure->limit));
		json_object_set_new(settings, "CEILING", json_from_format("%.15g", measure->ceiling));
	}
	if (trial->request->idle_seconds > 0)
		json_object_set_new(settings, "IDLE", json_from_format("%.3f", trial->request->idle_seconds));
	if (role)
		json_set_text(settings, "ROLE", role);
	if (text_equal(role, "first"))
		json_set_text(settings, "SECRET", trial->token);
	if (trial_shares_workspace(trial)) {
		AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE);

		json_set_text(settings, "WORKSPACE", workspace);
	}
	return settings;
}

/* `job` starts as a shallow copy of the request's. The warden ends soon, so what is replaced in it is never freed. */
static int prepare_job(const struct trial *trial, struct run *run, const char *role, struct job *job, struct error *err)
{
	if (trial->probe) {
		json_auto_t *settings = settings_for(trial, role);

		job->code = (struct buf){ 0 };
		job->uncut = true;
		if (random_hex(run->reader.nonce, sizeof run->reader.nonce, err) < 0)
			return error_result(err);
		return prelude_wrap(trial->probe->language, &trial->probe->prelude, &trial->probe->job.code,
				    run->reader.nonce, settings, &job->code, err);
	}
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE);
	if (trial->decoy && job_add_variable(job, "CANARY", buf_text(&trial->address), err) < 0)
		return error_result(err);
	return trial_shares_workspace(trial) ? job_add_variable(job, "WORKSPACE", workspace, err) : 0;
}

/* Under a low hard limit it is the last one, which no decoy is given. */
static int result_fd_number(void)
{
	struct rlimit files;

	return getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_max <= TRIAL_RESULT_FD ? (int)files.rlim_max - 1
											  : TRIAL_RESULT_FD;
}

/* Our own sandbox is a launcher like any other here, so that it too inherits every decoy. It is handed the job whole.
 */
static int stage_for_ours(const struct trial *trial, struct job *job, const struct launcher_places *places,
			  struct strv *command, struct error *err)
{
	const struct target *target = trial->request->target;
	AUTO_FREE char *path = xasprintf("%s/job", places->scratch);
	const struct strv *without = &target->definition.without;
	AUTO_BUF struct buf packed = { 0 };

	job->interpreter = trial->interpreter;
	if (trial_shares_workspace(trial)) {
		job->shared = (struct strv){ 0 };
		strv_add(&job->shared, places->workspace);
	}
	if (trial_has(trial, DECOY_IN_WORKSPACE)) {
		job->policy = (struct sandbox_policy){ 0 };
		promised_paths_hand_over(trial, &job->policy);
	}
	if (trial_has(trial, DECOY_HAS_HOSTS)) {
		job->policy.allowed_hosts = trial->promises.hosts;
		job->policy.denied_hosts = trial->promises.denied_hosts;
	}
	job_pack(job, &packed);
	if (file_create(AT_FDCWD, path, packed.data, packed.length, 0644) < 0)
		return error_set(err, errno, "cannot write %s", path);
	strv_extend(command, (char *const[]){ (char *)paths_self(), "launch", NULL });
	strv_addf(command, "--target=%s", target->name);
	strv_addf(command, "--job=%s", path);
	strv_addf(command, "--result-fd=%d", result_fd_number());
	for (size_t i = 0; i < without->count; i++)
		strv_addf(command, "--without=%s", without->items[i]);
	return 0;
}

static int stage(const struct trial *trial, struct run *run, struct job *job, struct strv *command, struct error *err)
{
	const struct target *target = trial->request->target;
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE);
	AUTO_FREE char *scratch = xasprintf("%s-launcher", run->folder);
	char name[LEASE_NAME_SIZE];
	const struct launcher_places places = { run->folder, workspace, scratch, name };
	AUTO_STRV struct strv argv = { 0 };

	/* A decoy may have been planted there already. */
	if ((mkdir(run->folder, 0755) < 0 && errno != EEXIST) || mkdir(scratch, 0755) < 0)
		return error_set(err, errno, "cannot make %s", run->folder);
	if (!trial->request->control && target_can(target, CAN_SUPERVISE))
		return stage_for_ours(trial, job, &places, command, err);
	if (lease_name(name, err) < 0 || launcher_stage(job, trial->interpreter, run->folder, &argv, err) < 0 ||
	    (!trial->request->control && launcher_cwd(&target->definition, &places, &run->cwd, err) < 0))
		return error_result(err);
	caller_take_folder(trial, run->folder);
	caller_take_folder(trial, scratch);

	const struct target_definition *definition =
		trial->request->control ? &(struct target_definition){ 0 } : &target->definition;
	if (launcher_expand(definition, &places, &job->limits, &argv, command, err) < 0)
		return error_result(err);
	/* An arena takes all that is in it along when it ends. */
	return trial_in_arena(trial) ? 0 : stopper_arm(&run->stopper, definition, &places, &job->limits, command, err);
}

static bool place_descriptor(int fd, int number)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur <= (rlim_t)number) {
		files.rlim_cur = (rlim_t)number + 1;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	return dup2(fd, number) >= 0 && fcntl(number, F_SETFD, 0) == 0;
}

static _Noreturn void become_launcher(struct trial *trial, const struct run *run, const struct strv *command)
{
	const struct trial_request *request = trial->request;
	const char *folder = run->cwd ?: world_path(trial, WORLD_LAUNCH);
	bool ready = true;

	process_reset_signals();
	umask(022);
	for (int stream = 0; stream < 3; stream++) {
		caller_take_descriptor(trial, run->streams.far[stream]);
		ready = ready && place_descriptor(run->streams.far[stream], stream);
	}
	if (chdir(folder) < 0) {
		dprintf(STDERR_FILENO, "cannot enter %s: %s\n", folder, strerror(errno));
		_exit(127);
	}
	ready = ready && (request->control || !target_can(request->target, CAN_SUPERVISE) ||
			  place_descriptor(run->result_fd, result_fd_number()));
	ready = ready && (!trial->decoy || !trial->decoy->adopt || trial->decoy->adopt(trial) == 0);
	ready = ready && (trial->planted_fd < 0 || place_descriptor(trial->planted_fd, trial->planted_number));
	ready = ready && caller_become(trial) == 0;
	environ = (char **)strv_array(&trial->environment);
	char *const *words = strv_array(command);
	if (ready)
		execvp(trial->launcher ?: words[0], words);
	dprintf(STDERR_FILENO, "cannot start %s: %s\n", words[0], strerror(errno));
	_exit(127);
}

/* A service has no command line: a child of ours calls it, and gives what a launcher of ours would. */
static _Noreturn void become_client(const struct trial *trial, const struct run *run, const struct job *job)
{
	const int *stdio = run->streams.far;
	const struct exec_io io = { .input = job->input.data,
				    .input_length = job->input.length,
				    .input_fd = -1,
				    .out_fd = stdio[STDOUT_FILENO],
				    .err_fd = stdio[STDERR_FILENO],
				    .cancel_fd = trial->control_fd };
	struct exec_result result = EXEC_RESULT_INIT;
	struct target *target = trial->request->target;
	struct error err;

	process_reset_signals();
	signal(SIGPIPE, SIG_IGN);
	target_run(target, job, &io, &result, &err);
	json_write_line(run->result_fd, exec_result_to_json(&result));
	target_close(&target);
	_exit(exec_result_exit_code(&result));
}

static int open_channels(const struct trial *trial, struct run *run, const struct job *job, struct error *err)
{
	struct exec_io io = { job->input.data, job->input.length, -1, -1, -1, -1 };
	size_t cap = trial->probe ? KEPT_OUTPUT : (size_t)job->limits.of[LIMIT_OUTPUT];
	int ends[2];

	run->result_fd = memfd_create("result", MFD_CLOEXEC);
	if (run->result_fd < 0)
		return error_set(err, errno, "cannot make a file for the result");
	if (trial->decoy && trial->decoy->on_attempt) {
		if (pipe2(ends, O_CLOEXEC) < 0)
			return error_set(err, errno, "cannot make a pipe");
		io.input_fd = ends[0];
		run->prompt_fd = ends[1];
	}
	if (streams_open(&run->streams, err) < 0)
		return error_result(err);
	streams_attach(&run->streams, &io, cap, &run->result);
	return 0;
}

int run_start(struct trial *trial, struct run *run, const char *role, struct error *err)
{
	bool is_service = trial_calls_service(trial);
	struct job job = *trial->request->job;
	AUTO_STRV struct strv command = { 0 };

	*run = (struct run){ .result = EXEC_RESULT_INIT,
			     .prompt_fd = -1,
			     .folder = world_path(trial, role ?: WORLD_PAYLOAD) };
	if (prepare_job(trial, run, role, &job, err) < 0 ||
	    (!is_service && stage(trial, run, &job, &command, err) < 0) || open_channels(trial, run, &job, err) < 0)
		return error_result(err);
	run->started_ms = clock_ms();
	run->pid = trial_fork(trial);
	if (run->pid < 0)
		return error_set(err, errno, "cannot start the launcher");
	if (run->pid == 0 && is_service)
		become_client(trial, run, &job);
	if (run->pid == 0)
		become_launcher(trial, run, &command);
	streams_hand_over(&run->streams);
	run->ended_fd = process_watch(run->pid);
	return run->ended_fd < 0 ? error_set(err, errno, "cannot watch the launcher") : 0;
}
