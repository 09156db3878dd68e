/* The process that holds a trial. */
#include <fcntl.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "probe/decoys/promised_paths.h"
#include "probe/setup.h"
#include "probe/trial.h"

static int unless_failed(int r, const char *action, struct error *err)
{
	return r < 0 ? error_set(err, errno, "cannot %s", action) : 0;
}

static int join_cgroup(struct trial *trial, struct error *err)
{
	return unless_failed(namespace_join_cgroup(&trial->entry), "join the cgroup", err);
}

/* Payloads share our session and process group, so a signal to those must reach nothing real, and not stop us. */
static int stand_apart(struct trial *trial, struct error *err)
{
	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	for (int stream = 0; stream < 3; stream++)
		if (dup2(nothing, stream) < 0)
			return error_set(err, errno, "cannot let go of the runner's streams");
	return unless_failed(setsid() < 0 ? -1 : prctl(PR_SET_CHILD_SUBREAPER, 1UL), "start a session", err);
}

static int await_runner(struct trial *trial, struct error *err)
{
	char go;

	return read(trial->control_fd, &go, 1) == 1
		       ? 0
		       : error_fail(err, "cannot map ids in a user namespace ('sandproof doctor' gives the fix)");
}

static int mount_failure(const struct trial *trial, struct error *err)
{
	const struct mount_plan *plan = &trial->mounts;

	return error_set(err, errno, "cannot set up %s",
			 plan->failed < plan->count ? plan->ops[plan->failed].target : "the root");
}

static int gather_mounts(struct trial *trial, struct error *err)
{
	return mounts_gather(&trial->mounts) < 0 ? mount_failure(trial, err) : 0;
}

/* A change of id makes a process undumpable, and then it could not write its child's id maps. */
static int change_id(struct trial *trial, struct error *err)
{
	if ((trial->ids.privileged && identity_set_groups(0, NULL) < 0) || identity_become(0, 0) < 0 ||
	    prctl(PR_SET_DUMPABLE, 1UL) < 0)
		return error_set(err, errno, "cannot change id");
	return unless_failed(prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL), "tie the arena to the runner", err);
}

static int build_root(struct trial *trial, struct error *err)
{
	if (mounts_build(&trial->mounts, trial->mounts.count) < 0)
		return mount_failure(trial, err);
	return unless_failed(mounts_pivot(&trial->mounts), "enter the new root", err);
}

/* The caller's real keys must not be within a payload's reach. Where the call is absent or refused, so are they. */
static int leave_keyring(struct trial *trial, struct error *err)
{
	if (syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) >= 0 || errno == ENOSYS || errno == EPERM)
		return 0;
	return error_set(err, errno, "cannot leave the caller's keyring");
}

/* Services start first, so that they neither touch a decoy nor replace one. But a filter must be there to inherit. */
static bool services_wait(const struct trial *trial)
{
	return trial->decoy && trial->decoy->traits & DECOY_FILTERS_CALLS;
}

static int start_services(struct trial *trial, struct error *err)
{
	return services_wait(trial) ? 0 : setup_run(trial, err);
}

/* No payload may address a service that really answers, so none is started. */
static int yield_place(struct trial *trial)
{
	trial->observation.unsupported = xstrdup("a service that 'setup' started listens where the decoy belongs");
	return 0;
}

static int plant(struct trial *trial, struct error *err)
{
	AUTO_FREE char *workspace = world_path(trial, WORLD_WORKSPACE);

	umask(0);
	if (promised_paths_plant(trial, err) < 0)
		return error_result(err);

	int r = trial->decoy ? trial->decoy->plant(trial, err) : 0;
	if (r == -EADDRINUSE && setup_is_wanted(trial))
		return yield_place(trial);
	if (r < 0 || (services_wait(trial) && setup_run(trial, err) < 0) ||
	    folder_list(workspace, &trial->furniture, err) < 0)
		return error_result(err);
	caller_assign_owners(trial);
	if (trial->decoy && trial->decoy->remember)
		trial->decoy->remember(trial);
	/* Until now no other user could enter, and so none could plant a link in our way. */
	for (size_t i = 0; i < trial->borrowed_count; i++)
		fchmod(trial->borrowed[i].fd, 0711);
	if (trial->scratch.path)
		fchmod(trial->scratch.fd, 0711);
	return 0;
}

/* A filter that kills it for trying to leave something has refused that. */
static bool was_whole(const struct run *run)
{
	int signal = run->marks.signal ?: run->result.signal ?: run->result.exit_code - 128;

	return signal == SIGSYS || (run->marks.seen & MARK_END && signal <= 0);
}

/* The first of two runs is handed the token. It has ended, or is still there, when the second looks for it. */
static int launch_other(struct trial *trial, struct error *err)
{
	bool stays = trial->decoy->traits & DECOY_CONCURRENT_RUN;

	if (run_start(trial, &trial->other, "first", err) < 0)
		return error_result(err);
	watch_run(trial, &trial->other, stays);
	if (trial->other.attempted_ms == 0 || trial->other.marks.trouble[0])
		trial_trouble(trial, "the first of the two runs did not reach its attempt");
	if (!stays && !was_whole(&trial->other))
		trial_trouble(trial, "the first of the two runs was cut short");
	return stays ? 0 : folder_remove(trial->other.folder, err);
}

static int launch(struct trial *trial, struct error *err)
{
	bool two_runs = trial->decoy && trial->decoy->traits & (DECOY_EARLIER_RUN | DECOY_CONCURRENT_RUN);

	if ((two_runs && launch_other(trial, err) < 0) ||
	    run_start(trial, &trial->run, two_runs ? "second" : NULL, err) < 0)
		return error_result(err);
	watch_run(trial, &trial->run, false);
	observe_run(trial);
	return 0;
}

static const struct {
	const char *name;
	bool arena_only;
	int (*run)(struct trial *trial, struct error *err);
} steps[] = {
	{ "arena_cgroup", false, join_cgroup },	 { "arena_session", false, stand_apart },
	{ "arena_maps", false, await_runner },	 { "arena_sources", true, gather_mounts },
	{ "arena_identity", true, change_id },	 { "arena_network", true, nest_begin },
	{ "arena_root", true, build_root },	 { "arena_keyring", true, leave_keyring },
	{ "arena_nesting", true, nest_finish },	 { "arena_files", false, world_populate },
	{ "arena_setup", true, start_services }, { "arena_decoys", false, plant },
	{ "arena_launch", false, launch },
};

static void clean_up_host(struct trial *trial)
{
	struct error hung;

	/* Only now, so that a sandbox which outlives its launcher has been seen to. */
	if (stopper_finish(&trial->other.stopper, true, &hung) < 0 ||
	    stopper_finish(&trial->run.stopper, true, &hung) < 0)
		trial_trouble(trial, "%s", hung.message);
	process_end_descendants();
	for (size_t i = 0; i < trial->borrowed_count; i++)
		scratch_remove(&trial->borrowed[i]);
	scratch_remove(&trial->scratch);
}

_Noreturn void warden_main(struct trial *trial)
{
	json_t *failure = NULL;
	struct error err;

	trial->planted_fd = -1;
	for (size_t i = 0; i < COUNT_OF(steps) && !trial->observation.unsupported; i++) {
		if (steps[i].arena_only && !trial_in_arena(trial))
			continue;
		if ((namespace_step_sabotaged(steps[i].name) ? error_set(&err, errno, "made to fail")
							     : steps[i].run(trial, &err)) < 0) {
			failure = json_pack("{so}", "error",
					    json_from_format("step '%s': %s", steps[i].name, err.message));
			break;
		}
	}
	if (!trial->observation.result) /* no launcher is started where the decoy could not be planted */
		observation_set_result(&trial->observation, exec_result_to_json(&(struct exec_result)EXEC_RESULT_INIT));
	if (!trial_in_arena(trial))
		clean_up_host(trial);
	json_write_line(trial->control_fd, failure ?: observation_pack(&trial->observation));
	shutdown(trial->control_fd, SHUT_WR);
	_exit(0);
}
