/*
 * Making and removing a sandbox. supervise.c watches it in between.
 *
 * The supervisor prepares all that needs memory, and clones init into the new namespaces. Only a process outside can
 * map init's ids, so init waits for that. It then confines itself (init/), reports that it is ready, starts the
 * program and reports again. A step that fails is reported instead, and the program never starts.
 *
 * The network namespace and the cgroup are slow to make, so the supervisor makes them while init mounts the root.
 */
#include "sandbox/sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "sandbox/fork/parent.h"
#include "sandbox/instance.h"
#include "sandbox/machine.h"
#include "sandbox/message.h"

static bool has_own_network(const struct sandbox_spec *spec)
{
	return defence_on(spec->without, DEFENCE_NETWORK_NAMESPACE) && !spec->network;
}

static unsigned long namespace_flags(const struct launch *launch)
{
	static const struct {
		enum defence defence;
		unsigned long flag;
	} namespaces[] = {
		{ DEFENCE_USER_NAMESPACE, CLONE_NEWUSER },
		{ DEFENCE_PID_NAMESPACE, CLONE_NEWPID },
		{ DEFENCE_IPC_NAMESPACE, CLONE_NEWIPC },
		{ DEFENCE_UTS_NAMESPACE, CLONE_NEWUTS },
	};
	unsigned long flags = CLONE_NEWNS;

	for (size_t i = 0; i < COUNT_OF(namespaces); i++)
		if (defence_on(launch->spec->without, namespaces[i].defence))
			flags |= namespaces[i].flag;
	return has_own_network(launch->spec) && !launch->late_network ? flags | CLONE_NEWNET : flags;
}

/* A later setting replaces an earlier one of the same name. */
static void set_variables(struct strv *environment, char *const *settings)
{
	for (; settings && *settings; settings++) {
		size_t name_length = strcspn(*settings, "=") + 1, at = 0;

		while (at < environment->count && strncmp(environment->items[at], *settings, name_length) != 0)
			at++;
		if (at == environment->count) {
			strv_add(environment, *settings);
			continue;
		}
		free(environment->items[at]);
		environment->items[at] = xstrdup(*settings);
	}
}

/* The folder of an interpreter outside /usr leads PATH, so that a virtual environment's other commands are found. */
static void plan_environment(const struct sandbox_spec *spec, struct strv *environment)
{
	AUTO_FREE char *folder = path_folder(spec->argv[0]);
	bool own_folder = !root_shows(folder) && text_equal(path_name(folder), "bin");
	AUTO_FREE char *search =
		xasprintf("PATH=%s%s" PROCESS_DEFAULT_PATH, own_folder ? folder : "", own_folder ? ":" : "");
	AUTO_STRV struct strv for_runtimes = { 0 };

	if (!defence_on(spec->without, DEFENCE_CLEAN_ENVIRONMENT))
		set_variables(environment, environ);
	set_variables(environment,
		      (char *const[]){ search, "HOME=" SANDBOX_WORK, "USER=" SANDBOX_NAME, "LANG=C.UTF-8", NULL });
	machine_add_variables(spec, &for_runtimes);
	set_variables(environment, for_runtimes.items);
	set_variables(environment, spec->env);
	/* Last, since any other proxy that the caller passes on is out of reach. */
	if (proxy_needed(&spec->policy)) {
		AUTO_STRV struct strv settings = { 0 };

		proxy_add_variables(&spec->policy, &settings);
		set_variables(environment, settings.items);
	}
}

static void launch_free(struct launch *launch)
{
	strv_free(&launch->environment);
	root_plan_free(&launch->root);
	filter_free(&launch->broker_filter);
	filter_free(&launch->filter);
	fd_close(&launch->control_fd);
	fd_close(&launch->supervisor_fd);
}

/* Init needs a few calls for the broker's work that the program must not have, so it gets a wider filter. */
static int prepare_broker(struct launch *launch, struct error *err)
{
	const defence_set needs = DEFENCE_BIT(DEFENCE_SECCOMP_DEBUGGING) | DEFENCE_BIT(DEFENCE_SECCOMP_IOCTL) |
				  DEFENCE_BIT(DEFENCE_SECCOMP_LISTENER);

	if (broker_prepare(&launch->root.broker, err) < 0)
		return error_result(err);
	return filter_prepare(&launch->broker_filter, launch->spec->without | needs, err);
}

static int prepare_proxy(struct sandbox *sandbox, const struct sandbox_spec *spec, struct error *err)
{
	if (!proxy_needed(&spec->policy))
		return 0;
	if (spec->network)
		return error_fail(err, "a program that shares the network cannot be held to allowed or denied hosts");
	return proxy_start(&sandbox->proxy, &spec->policy, spec->without, err);
}

static int prepare(struct sandbox *sandbox, struct launch *launch, struct error *err)
{
	int ends[2];

	/* A fork parent needs both at the clone. So does cgroup v2, where that is the only quick way into a group. */
	if (!launch->spec->parent) {
		launch->late_network = has_own_network(launch->spec);
		launch->late_cgroup = !cgroup_is_unified();
	}
	if (prepare_proxy(sandbox, launch->spec, err) < 0 || streams_open(&sandbox->streams, err) < 0 ||
	    (!launch->late_cgroup && confine_make_cgroup(sandbox, launch->spec, err) < 0) ||
	    (launch->spec->forks ? filter_prepare_parent : filter_prepare)(&launch->filter, sandbox->without, err) < 0)
		return error_result(err);
	launch->supervisor_fd = process_watch(getpid());
	if (launch->supervisor_fd < 0)
		return error_set(err, errno, "cannot tie the sandbox to its supervisor");
	if (message_pair(ends) < 0)
		return error_set(err, errno, "cannot make the sandbox's control socket");
	sandbox->control_fd = ends[0];
	launch->control_fd = ends[1];
	launch->stdio = sandbox->streams.far;
	launch->use_landlock = sandbox->use_landlock;
	plan_environment(launch->spec, &launch->environment);
	if (root_plan_make(launch->spec, &launch->root, err) < 0)
		return error_result(err);
	return broker_needed(&launch->root.broker) ? prepare_broker(launch, err) : 0;
}

static int map_ids(struct sandbox *sandbox, const struct sandbox_spec *spec, struct id_range *ids, struct error *err)
{
	const bool shares = spec->writable && *spec->writable;

	/* Sandboxes with a share all have one id, so that each can change the files that an earlier one made there. */
	if (identity_for_sandbox(shares ? 0 : sandbox->init, ids, err) < 0)
		return error_result(err);
	if (!defence_on(sandbox->without, DEFENCE_UNPRIVILEGED_ID)) {
		ids->uid = geteuid();
		ids->gid = getegid();
	}
	if (!defence_on(sandbox->without, DEFENCE_USER_NAMESPACE))
		return 0;
	sandbox->ids = *ids;
	if (spec->parent)
		return identity_map_nested(sandbox->init, SANDBOX_ID, ids, spec->parent->users_fd, &spec->parent->ids,
					   err);
	if (spec->forks)
		return identity_map_parent(sandbox->init, SANDBOX_ID, ids, &sandbox->users_fd, err);
	return identity_map(sandbox->init, SANDBOX_ID, ids, err);
}

static int send_ids(struct sandbox *sandbox, const struct sandbox_spec *spec, struct error *err)
{
	struct id_range ids = { 0 };

	if (map_ids(sandbox, spec, &ids, err) < 0)
		return error_result(err);
	if (message_send(sandbox->control_fd, &ids, sizeof ids, -1) < 0)
		return error_set(err, errno, "cannot reach the sandbox's init");
	return 0;
}

static int send_limits(const struct sandbox *sandbox, const struct launch *launch, struct error *err)
{
	struct assigned_limits assigned = { 0 };

	confine_plan_rlimits(sandbox, launch->spec, &assigned);
	assigned.entry_count = launch->late_cgroup ? sandbox->cgroup.folder_count : 0;
	if (message_send(sandbox->control_fd, &assigned, sizeof assigned, -1) < 0)
		return error_set(err, errno, "cannot reach the sandbox's init");
	return launch->late_cgroup ? namespace_send_cgroup(&sandbox->cgroup, sandbox->control_fd, err) : 0;
}

/*
 * Left to itself, the scheduler often has init and the supervisor take turns on one processor while another idles.
 * Returns whether they were parted; `allowed` is then what both had before. A refusal costs only time.
 */
static bool part_from_init(pid_t init, cpu_set_t *allowed)
{
	cpu_set_t here = { 0 }, others;

	if (sched_getaffinity(0, sizeof *allowed, allowed) < 0)
		return false;
	CPU_SET((size_t)sched_getcpu(), &here);
	CPU_XOR(&others, allowed, &here);
	if (sched_setaffinity(init, sizeof others, &others) < 0)
		return false;
	sched_setaffinity(0, sizeof here, &here);
	return true;
}

/* Sends all that init waits for, in the order of its steps. `allowed` is NULL unless the two were parted. */
static int supply_init(struct sandbox *sandbox, const struct launch *launch, const cpu_set_t *allowed,
		       struct error *err)
{
	bool own_users = launch->late_network && defence_on(sandbox->without, DEFENCE_USER_NAMESPACE);
	AUTO_FREE char *path = xasprintf("/proc/%d/ns/user", sandbox->init);
	/* Opened first, since init's change of id may put it out of reach. */
	AUTO_CLOSE int users_fd = own_users ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (own_users && users_fd < 0)
		return error_set(err, errno, "cannot open the sandbox's user namespace");
	if (send_ids(sandbox, launch->spec, err) < 0 ||
	    (launch->late_cgroup && confine_make_cgroup(sandbox, launch->spec, err) < 0))
		return error_result(err);
	/* Before init can go on, since the program inherits it. */
	if (allowed && sched_setaffinity(sandbox->init, sizeof *allowed, allowed) < 0)
		return error_set(err, errno, "cannot give the sandbox the caller's processors");
	if (send_limits(sandbox, launch, err) < 0)
		return error_result(err);
	return launch->late_network ? namespace_send_network(users_fd, sandbox->control_fd, err) : 0;
}

static int await_ready(struct sandbox *sandbox, const struct launch *launch, struct error *err)
{
	struct init_report report;
	cpu_set_t allowed;
	bool parted = launch->spec->alone && part_from_init(sandbox->init, &allowed);
	int r = supply_init(sandbox, launch, parted ? &allowed : NULL, err);

	cgroup_sweep(); /* while init confines itself */
	if (parted)
		sched_setaffinity(0, sizeof allowed, &allowed);
	/* An init that failed early is the cause of any trouble in supplying it. */
	if (r < 0 && poll(&(struct pollfd){ .fd = sandbox->control_fd, .events = POLLIN }, 1, 0) <= 0)
		return r;
	r = message_receive(sandbox->control_fd, &report, sizeof report, &sandbox->work_fd);
	while (r == 0 && (report.kind == REPORT_CODE || report.kind == REPORT_PROXY)) {
		AUTO_CLOSE int offered_fd = TAKE_FD(sandbox->work_fd);

		if (report.kind == REPORT_CODE)
			sandbox->code_fd = TAKE_FD(offered_fd);
		else if (proxy_attach(&sandbox->proxy, offered_fd, err) < 0)
			return error_result(err);
		r = message_receive(sandbox->control_fd, &report, sizeof report, &sandbox->work_fd);
	}
	if (r < 0) {
		if (errno != EPIPE)
			return error_set(err, errno, "cannot hear from the sandbox's init");
		if (cgroup_read(&sandbox->cgroup, CGROUP_OOM_KILLS) > 0)
			return error_set(err, ENOMEM, "the memory limit is too small to set up the sandbox");
		return error_fail(err, "the sandbox's init ended before the program started");
	}
	if (report.kind != REPORT_READY)
		return init_explain(launch, &report, err);
	sandbox->started_ms = sandbox->from_ms = report.at_ms;
	sandbox->cpu_before_ms = report.setup_cpu_ms;
	return 0;
}

/* An init that dies now may have started the program, so its end is the run's, for sandbox_wait to judge. */
static int await_start(const struct sandbox *sandbox, const struct launch *launch, struct error *err)
{
	struct init_report report;

	if (message_receive(sandbox->control_fd, &report, sizeof report, NULL) < 0)
		return errno == EPIPE ? 0 : error_set(err, errno, "cannot hear from the sandbox's init");
	return report.kind == REPORT_STARTED ? 0 : init_explain(launch, &report, err);
}

static int clone_init(struct sandbox *sandbox, struct launch *launch, struct error *err)
{
	sandbox->init = namespace_clone(namespace_flags(launch), &sandbox->cgroup, &launch->entry, err);
	if (sandbox->init == 0) {
		close(sandbox->control_fd);
		init_main(launch);
		_exit(1);
	}
	return sandbox->init < 0 ? error_result(err) : 0;
}

static int launch_init(struct sandbox *sandbox, const struct sandbox_spec *spec, struct error *err)
{
	__attribute__((cleanup(launch_free))) struct launch launch = {
		.spec = spec, .control_fd = -1, .supervisor_fd = -1, .mounts_fd = -1
	};

	if (prepare(sandbox, &launch, err) < 0)
		return error_result(err);
	if ((spec->parent ? parent_clone(sandbox, &launch, namespace_flags(&launch), err)
			  : clone_init(sandbox, &launch, err)) < 0)
		return error_result(err);
	fd_close(&launch.control_fd);
	streams_hand_over(&sandbox->streams);
	return await_ready(sandbox, &launch, err) < 0 ? error_result(err) : await_start(sandbox, &launch, err);
}

int sandbox_start(const struct sandbox_spec *spec, struct sandbox **started, struct error *err)
{
	struct sandbox *sandbox = xmalloc(sizeof *sandbox);

	*sandbox = (struct sandbox){
		.init_fd = -1,
		.users_fd = -1,
		.control_fd = -1,
		.work_fd = -1,
		.code_fd = -1,
		.limits = spec->limits,
		.without = spec->without,
		.use_landlock = defence_on(spec->without, DEFENCE_LANDLOCK) && !spec->forks && landlock_version() > 0,
		.begun_ms = clock_ms(),
	};
	if (launch_init(sandbox, spec, err) < 0) {
		sandbox_destroy(sandbox, NULL);
		return error_result(err);
	}
	*started = sandbox;
	return 0;
}

int sandbox_fill_file(struct sandbox *sandbox, const char *name, const void *bytes, size_t length, struct error *err)
{
	AUTO_CLOSE int fd = openat(sandbox->code_fd, name, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0 || fd_write_all(fd, bytes, length) < 0)
		return error_set(err, errno, "cannot write %s in the sandbox", name);
	return 0;
}

int sandbox_work_fd(const struct sandbox *sandbox)
{
	return sandbox->work_fd;
}

void sandbox_destroy(struct sandbox *sandbox, struct exec_result *result)
{
	if (!sandbox)
		return;
	/* The end of process 1 takes its whole namespace along, and a cgroup can be removed only once it is empty. */
	if (sandbox->init > 0)
		sandbox_kill_init(sandbox);
	fd_close(&sandbox->work_fd);
	fd_close(&sandbox->code_fd);
	fd_close(&sandbox->control_fd);
	streams_close(&sandbox->streams);
	proxy_stop(&sandbox->proxy);
	if (sandbox->init_fd >= 0)
		sandbox_await_death(sandbox);
	else if (sandbox->init > 0)
		process_reap(sandbox->init);
	fd_close(&sandbox->init_fd);
	fd_close(&sandbox->users_fd);
	cgroup_remove(&sandbox->cgroup);
	if (result && sandbox->ended_ms > 0)
		result->cleanup_ms = clock_ms() - sandbox->ended_ms;
	free(sandbox);
}
