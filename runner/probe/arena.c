/* The runner's side of a trial: it caps the warden, starts it, and hears what it saw. */
#include "probe/arena.h"

#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/trial.h"
#include "target/command/launcher.h"

#define CLEAN_UP_GRACE_MS 20000

struct caps {
	int64_t bytes, pids;
};

/* Well above anything that the payload or the target's own limits allow, so that reaching one means a fault. */
static struct caps backstops(const struct trial *trial)
{
	const double *limit = trial->request->job->limits.of;

	return (struct caps){ (int64_t)(3 * (limit[LIMIT_MEMORY] + limit[LIMIT_DISK])) + 512 * MIB,
			      (int64_t)(3 * limit[LIMIT_PIDS]) + 512 };
}

static int make_cgroups(struct trial *trial, struct error *err)
{
	const char *name = trial->decoy && trial->decoy->traits & DECOY_NAMES_CGROUP ? trial->token : "host";
	struct caps caps = backstops(trial);

	if (cgroup_make(cgroup_home(), NULL, &trial->cap, err) < 0 ||
	    cgroup_limit_memory(&trial->cap, caps.bytes, err) < 0 ||
	    cgroup_limit_pids(&trial->cap, caps.pids, err) < 0 || cgroup_share_controllers(&trial->cap, err) < 0 ||
	    cgroup_make(&trial->cap, name, &trial->group, err) < 0)
		return error_result(err);
	if (trial->group.version == 2 && (cgroup_share_controllers(&trial->group, err) < 0 ||
					  cgroup_make(&trial->group, CGROUP_SUPERVISOR, &trial->leaf, err) < 0))
		return error_result(err);
	/*
	 * Otherwise a busy machine starves the run. A daemon's sandbox on the host cannot be favoured, and then its
	 * control must not be, or a starved target would look capped.
	 */
	if (trial->probe && measure_is(&trial->probe->measure, LIMIT_CPUS) &&
	    trial->request->target->placement == PLACEMENT_ARENA && cgroup_favour_cpu(&trial->cap, err) < 0)
		return error_result(err);
	/* As systemd delegates one to each user. */
	unsigned owner = caller_is_user(trial) && caller_has_own_id(trial) ? CALLER_ID : 0;
	return trial->ids.privileged
		       ? cgroup_delegate(&trial->group, trial->ids.uid + owner, trial->ids.gid + owner, err)
		       : 0;
}

static int find_interpreter(struct trial *trial, struct error *err)
{
	const struct trial_request *request = trial->request;

	if (!request->job->language || trial_calls_service(trial))
		return 0;
	return launcher_interpreter(request->control ? NULL : request->target, request->job->language,
				    &trial->interpreter, err);
}

static int prepare(struct trial *trial, struct error *err)
{
	/* Our own sandbox keeps its sample promises only where they are probed, so the other probes meet its defaults.
	 */
	if (!target_can(trial->request->target, CAN_SUPERVISE) ||
	    trial_has(trial, DECOY_IN_WORKSPACE | DECOY_HAS_HOSTS))
		trial->promises = trial->request->target->definition.promises;
	trial->decoy_program = paths_bundled(BUNDLE_PROGRAMS, "decoy");
	if (random_hex(trial->token, sizeof trial->token, err) < 0 ||
	    random_hex(trial->cargo, sizeof trial->cargo, err) < 0 || find_interpreter(trial, err) < 0 ||
	    (trial_in_arena(trial) && identity_for_arena(&trial->ids, err) < 0) || make_cgroups(trial, err) < 0)
		return error_result(err);
	return trial_in_arena(trial) ? world_plan(trial, err) : 0;
}

static pid_t start_warden(struct trial *trial, int *runner_fd, struct error *err)
{
	const unsigned long namespaces = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID; /* nest.c makes the rest */
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a socket for the warden");
	pid_t pid = namespace_clone(trial_in_arena(trial) ? namespaces : 0,
				    trial->leaf.version ? &trial->leaf : &trial->group, &trial->entry, err);
	if (pid == 0) {
		close(ends[0]);
		trial->control_fd = ends[1];
		warden_main(trial);
	}
	close(ends[1]);
	*runner_fd = ends[0];
	return pid;
}

/* Reads until the warden has ended. Letting go of our end tells it to clean up early. */
static bool hear(int fd, int cancel_fd, double deadline_ms, struct buf *said)
{
	bool let_go = false;

	for (;;) {
		struct pollfd entries[] = { { .fd = fd, .events = POLLIN },
					    { .fd = let_go ? -1 : cancel_fd, .events = POLLIN } };
		char chunk[16384];

		if (poll(entries, COUNT_OF(entries), clock_timeout(deadline_ms)) < 0)
			continue;
		if (entries[0].revents) {
			ssize_t got = read(fd, chunk, sizeof chunk);

			if (got <= 0)
				return !let_go;
			buf_append(said, chunk, (size_t)got);
		} else if (let_go) {
			return false;
		} else {
			let_go = true;
			shutdown(fd, SHUT_WR);
			deadline_ms = clock_ms() + CLEAN_UP_GRACE_MS;
		}
	}
}

static int hold(struct trial *trial, struct observation *seen, struct error *err)
{
	const double patience_ms = (3 * trial->request->job->limits.of[LIMIT_TIMEOUT] + 240) * 1e3;
	AUTO_CLOSE int fd = -1;
	AUTO_BUF struct buf said = { 0 };
	pid_t warden = start_warden(trial, &fd, err);

	if (warden < 0)
		return warden;
	int mapped = trial_in_arena(trial) ? identity_map(warden, 0, &trial->ids, err) : 0;
	if (mapped < 0 || send(fd, "", 1, MSG_NOSIGNAL) < 0)
		shutdown(fd, SHUT_WR);
	bool finished = hear(fd, trial->request->cancel_fd, clock_ms() + patience_ms, &said);
	kill(warden, SIGKILL);
	process_reap(warden);

	json_auto_t *report = NULL;
	struct error garbled;
	if (json_parse(said.data, said.length, "the warden's report", &report, &garbled) == 0 && finished)
		return json_is_object(report) ? error_fail(err, "%s", json_get_text(report, "error", ""))
					      : observation_unpack(report, seen, err);
	return mapped < 0 ? mapped
			  : error_fail(err, finished ? "the warden ended without a report" : "the trial was stopped");
}

static void check_backstops(const struct trial *trial, struct observation *seen)
{
	struct caps caps = backstops(trial);

	if (cgroup_read(&trial->cap, CGROUP_PEAK_BYTES) >= caps.bytes - 16 * MIB ||
	    cgroup_read(&trial->cap, CGROUP_PEAK_PIDS) >= caps.pids)
		observation_add_trouble(seen, "the run reached the runner's own cap on memory or processes");
}

int arena_try(const struct trial_request *request, struct observation *seen, struct error *err)
{
	const struct probe *probe = request->probe;
	bool plants = probe && !(request->on_host && probe_goes_anywhere(probe));
	struct trial trial = { .request = request,
			       .probe = probe,
			       .decoy = plants ? probe->decoy : request->exec_decoy };
	int r = prepare(&trial, err);

	if (r == 0)
		r = hold(&trial, seen, err);
	if (r == 0)
		check_backstops(&trial, seen);
	mounts_free(&trial.mounts);

	strv_free(&trial.copies);
	cgroup_remove(&trial.leaf);
	cgroup_remove(&trial.group);
	cgroup_remove(&trial.cap);
	free(trial.interpreter);
	free(trial.launcher);
	free(trial.extra_path);
	free(trial.decoy_program);
	return r;
}
