#include "sandbox/init.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "sandbox/message.h"
#include "sandbox/orders.h"
#include "sandbox/proxy/proxy.h"

#define ALWAYS DEFENCE_COUNT

static bool on(const struct launch *launch, enum defence defence)
{
	return defence_on(launch->spec->without, defence);
}

/*
 * A sandbox that another thread started at the same moment may hold the supervisor's end of our socket while it waits
 * here too, so that end need not close when the supervisor dies.
 */
static int receive(const struct launch *launch, void *record, size_t size, int *passed_fd)
{
	struct pollfd entries[] = { { .fd = launch->control_fd, .events = POLLIN },
				    { .fd = launch->supervisor_fd, .events = POLLIN } };

	while (poll(entries, COUNT_OF(entries), -1) < 0)
		if (errno != EINTR)
			return -1;
	errno = ESRCH;
	return entries[1].revents ? -1 : message_receive(launch->control_fd, record, size, passed_fd);
}

static int await_ids(struct launch *launch)
{
	return receive(launch, &launch->assigned, sizeof launch->assigned, NULL);
}

static int join_cgroup(struct launch *launch)
{
	struct cgroup_entry *entry = &launch->entry;

	while (entry->count < launch->late_entries)
		if (receive(launch, &(char){ 0 }, 1, &entry->fds[entry->count++]) < 0)
			return -1;
	if (entry->count > 0)
		launch->joined_cpu_ms = clock_processor_ms();
	return namespace_join_cgroup(entry);
}

/* Only now, so that the namespace's root is the sandbox's own group. */
static int hide_cgroups(struct launch *launch)
{
	return unshare(CLONE_NEWCGROUP);
}

static int enter_network(struct launch *launch)
{
	AUTO_CLOSE int fd = -1;

	if (!launch->late_network)
		return launch->spec->network ? 0 : namespace_raise_loopback();
	return receive(launch, &(char){ 0 }, 1, &fd) < 0 ? -1 : setns(fd, CLONE_NEWNET);
}

/* A socket stays in the network where it was made, whoever holds it. */
static int offer_proxy_socket(struct launch *launch)
{
	const struct init_report report = { REPORT_PROXY };

	if (!proxy_needed(&launch->spec->policy))
		return 0;
	AUTO_CLOSE int fd = proxy_listen();
	return fd < 0 ? -1 : message_send(launch->control_fd, &report, sizeof report, fd);
}

static int set_names(struct launch *launch)
{
	if (!on(launch, DEFENCE_UTS_NAMESPACE))
		return 0;
	return sethostname(SANDBOX_NAME, strlen(SANDBOX_NAME)) < 0 ? -1 : setdomainname("(none)", strlen("(none)"));
}

/* The quota belongs to the writer's user namespace, so this is ours and not the host's. */
static int forbid_nesting(struct launch *launch)
{
	if (!on(launch, DEFENCE_USER_NAMESPACE) || launch->spec->forks)
		return 0;
	/* Container engines mount /proc/sys read-only; the filter refuses new namespaces in any case. */
	return file_poke(AT_FDCWD, "/proc/sys/user/max_user_namespaces", "0") < 0 && errno != EROFS ? -1 : 0;
}

/*
 * Libraries such as OpenSSL notice a fork, and reseed, by a change of process id. So a parent must not have the small
 * ids of its children. Where the kernel refuses this, the parent's hook makes up for it.
 */
static int raise_process_ids(struct launch *launch)
{
	if (launch->spec->forks)
		file_poke(AT_FDCWD, "/proc/sys/kernel/ns_last_pid", "30000");
	return 0;
}

static int gather_mounts(struct launch *launch)
{
	return mounts_gather(&launch->root.mounts);
}

/* Only a privileged caller's namespace may: otherwise a user could shed a group that denies access. */
static int drop_groups(struct launch *launch)
{
	return launch->assigned.ids.privileged ? identity_set_groups(0, NULL) : 0;
}

static int take_ids(const struct launch *launch, int (*take)(uid_t uid, gid_t gid))
{
	if (on(launch, DEFENCE_USER_NAMESPACE))
		return take(SANDBOX_ID, SANDBOX_ID);
	return take(launch->assigned.ids.uid, launch->assigned.ids.gid);
}

static int change_file_id(struct launch *launch)
{
	return take_ids(launch, identity_own_files);
}

static int change_id(struct launch *launch)
{
	return take_ids(launch, identity_become);
}

static int build_root(struct launch *launch)
{
	return mounts_build(&launch->root.mounts, launch->root.system_mounts);
}

static int fill_root(struct launch *launch)
{
	return mounts_build(&launch->root.mounts, launch->root.mounts.count);
}

/* A second mount of the folder stays writable when the root is made read-only. Only the supervisor has it. */
static int offer_code_folder(struct launch *launch)
{
	const struct init_report report = { REPORT_CODE };

	if (!launch->spec->channel_fd)
		return 0;
	AUTO_CLOSE int view = open_tree(AT_FDCWD, &SANDBOX_CODE[1], OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
	return view < 0 ? -1 : message_send(launch->control_fd, &report, sizeof report, view);
}

static int enter_root(struct launch *launch)
{
	return mounts_pivot(&launch->root.mounts) < 0 ? -1 : chdir(SANDBOX_WORK);
}

/* Out of the caller's process group, and away from its terminal. */
static int start_session(struct launch *launch)
{
	return setsid();
}

/* A kernel may lack keys, a container may refuse them or a quota may be spent. The filter refuses them anyway. */
static int replace_keyring(struct launch *launch)
{
	if (syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) >= 0)
		return 0;
	return errno == ENOSYS || errno == EPERM || errno == EDQUOT ? 0 : -1;
}

/* Init never calls exec, so it still holds all that the supervisor had open, other sandboxes' pipes too. */
static int arrange_descriptors(struct launch *launch)
{
	const int channel = launch->spec->channel_fd;

	/* Out of the way first, in case it has the channel's number. */
	if (launch->control_fd <= SANDBOX_CHANNEL_FD)
		launch->control_fd = fcntl(launch->control_fd, F_DUPFD_CLOEXEC, SANDBOX_CHANNEL_FD + 1);
	for (int stream = 0; stream < 3; stream++)
		if (dup2(launch->stdio[stream], stream) < 0)
			return -1;
	if (channel && (dup2(channel, SANDBOX_CHANNEL_FD) < 0 || fcntl(SANDBOX_CHANNEL_FD, F_SETFD, 0) < 0))
		return -1;
	if (!on(launch, DEFENCE_CLOSE_DESCRIPTORS))
		return 0;
	return process_close_others((const int[]){ launch->control_fd, channel ? SANDBOX_CHANNEL_FD : -1 }, 2);
}

/* Init is a copy of the supervisor, with its arguments and environment. A change of id resets both settings. */
static int guard_init(struct launch *launch)
{
	if (prctl(PR_SET_DUMPABLE, (unsigned long)!on(launch, DEFENCE_HIDDEN_INIT)) < 0)
		return -1;
	return on(launch, DEFENCE_LIFELINE) ? prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL) : 0;
}

static int forbid_new_privileges(struct launch *launch)
{
	return prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL);
}

static int enforce_landlock(struct launch *launch)
{
	return launch->use_landlock ? landlock_enforce(&launch->root.rules) : 0;
}

static int load_filter(struct launch *launch)
{
	return filter_load(broker_needed(&launch->root.broker) ? &launch->broker_filter : &launch->filter);
}

static int forbid_waking(struct launch *launch)
{
	return launch->spec->pausable ? orders_forbid_waking() : 0;
}

static int drop_capabilities(struct launch *launch)
{
	if (!on(launch, DEFENCE_NO_CAPABILITIES) && identity_keep_capabilities() < 0)
		return -1;
	if (on(launch, DEFENCE_BOUNDING_SET) && identity_drop_bounding_set() < 0)
		return -1;
	/* A broker must read the arguments of a program that has made itself undumpable, too. */
	unsigned kept = broker_needed(&launch->root.broker) ? 1U << CAP_SYS_PTRACE : 0;
	return on(launch, DEFENCE_NO_CAPABILITIES) ? identity_drop_capabilities(kept) : 0;
}

/*
 * The order matters:
 * - Steps that need no id come first, and so overlap with the supervisor's mapping of it.
 * - The host's paths are opened while init has the caller's id, which may be the only one that can reach them.
 * - The system's part of the root is mounted while the supervisor makes the network and the cgroup.
 * - The cgroup is joined before the job's files are made, so that they count as the program's memory, and before the
 *   change of id, since cgroup v1 lets a user move only processes of their own.
 * - Landlock follows the pivot, since it forbids mounting and its rules name paths in the new root.
 * - The filter follows every call that it would refuse, and precedes the loss of the capability that lets it be loaded
 *   when `mutate` has switched no_new_privs off.
 */
static const struct step {
	const char *name, *action;
	enum defence defence;
	int (*run)(struct launch *launch);
} steps[] = {
	{ "names", "set the host name", DEFENCE_HOST_NAME, set_names },
	{ "nesting", "forbid nested user namespaces", DEFENCE_NO_NESTED_USERS, forbid_nesting },
	{ "process_ids", "raise the process ids", DEFENCE_PID_NAMESPACE, raise_process_ids },
	{ "sources", "take hold of", ALWAYS, gather_mounts },
	{ "maps", "receive its ids", ALWAYS, await_ids },
	{ "groups", "drop supplementary groups", DEFENCE_NO_GROUPS, drop_groups },
	{ "file_identity", "change its id for files", ALWAYS, change_file_id },
	{ "mounts", "set up", ALWAYS, build_root },
	{ "loopback", "enter a network with only loopback", DEFENCE_NETWORK_NAMESPACE, enter_network },
	{ "cgroup", "join the cgroup", ALWAYS, join_cgroup },
	{ "cgroup_namespace", "make a cgroup namespace", DEFENCE_CGROUP_NAMESPACE, hide_cgroups },
	{ "identity", "change id", ALWAYS, change_id },
	{ "proxy", "listen for the proxy", ALWAYS, offer_proxy_socket },
	{ "files", "set up", ALWAYS, fill_root },
	{ "code", "hand over the code folder", ALWAYS, offer_code_folder },
	{ "pivot", "enter the new root", ALWAYS, enter_root },
	{ "session", "start a session", DEFENCE_NEW_SESSION, start_session },
	{ "keyring", "replace the session keyring", DEFENCE_NEW_KEYRING, replace_keyring },
	{ "descriptors", "close descriptors", ALWAYS, arrange_descriptors },
	{ "no_new_privs", "set no_new_privs", DEFENCE_NO_NEW_PRIVS, forbid_new_privileges },
	{ "landlock", "enforce Landlock", ALWAYS, enforce_landlock },
	{ "seccomp", "load the system call filter", DEFENCE_SECCOMP, load_filter },
	{ "pause", "load the filter that keeps a pause", DEFENCE_SECCOMP, forbid_waking },
	{ "capabilities", "drop capabilities", ALWAYS, drop_capabilities },
	{ "init", "guard init", ALWAYS, guard_init },
};

#define STEP_EXEC COUNT_OF(steps)

static _Noreturn void fail(const struct launch *launch, size_t step)
{
	const struct init_report report = { REPORT_FAILED, (unsigned)step, (unsigned)launch->root.mounts.failed,
					    errno };

	message_send(launch->control_fd, &report, sizeof report, -1);
	_exit(1);
}

int init_explain(const struct launch *launch, const struct init_report *report, struct error *err)
{
	if (report->step >= STEP_EXEC)
		return error_set(err, report->errnum, "cannot start %s in the sandbox", launch->spec->argv[0]);

	const struct step *step = &steps[report->step];
	const char *path =
		report->mount < launch->root.mounts.count ? launch->root.mounts.ops[report->mount].target : "the root";
	bool about_a_path = step->run == gather_mounts || step->run == build_root || step->run == fill_root;
	const char *hint = "";

	if (about_a_path && text_equal(path, "/proc") && report->errnum == EPERM)
		hint = ", as happens in a container that masks parts of its own ('sandproof doctor' gives the fix)";
	else if (report->errnum == EPERM || report->errnum == ENOSYS)
		hint = " ('sandproof doctor' gives the fix)";
	return error_set(err, report->errnum, "sandbox step '%s': cannot %s%s%s%s", step->name, step->action,
			 about_a_path ? " " : "", about_a_path ? path : "", hint);
}

/* Before the program starts, since it may use up the memory, and so have init killed, before init runs again. */
static int report_ready(const struct launch *launch)
{
	struct init_report report = { REPORT_READY, .at_ms = clock_ms(),
				      .setup_cpu_ms = clock_processor_ms() - launch->joined_cpu_ms };
	int work_fd = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return work_fd < 0 ? -1 : message_send(launch->control_fd, &report, sizeof report, work_fd);
}

static int submit_to_broker(const struct launch *launch, int init_fd)
{
	AUTO_CLOSE int listener_fd = broker_submit(&launch->root.broker);

	if (listener_fd < 0 || message_send(init_fd, "", 1, listener_fd) < 0)
		return -1;
	return on(launch, DEFENCE_SECCOMP) ? filter_load(&launch->filter) : 0;
}

static int set_rlimits(const struct launch *launch)
{
	for (size_t i = 0; i < launch->assigned.rlimit_count; i++)
		if (setrlimit(launch->assigned.rlimits[i].resource, &launch->assigned.rlimits[i].value) < 0)
			return -1;
	return 0;
}

/* Runs on init's memory, until exec. `init_fd` leads to init if that is a broker, and is -1 otherwise. */
static void become_program(const struct launch *launch, int init_fd)
{
	sigset_t child_ended;

	if (init_fd >= 0 && submit_to_broker(launch, init_fd) < 0)
		return;
	if (on(launch, DEFENCE_RESET_SIGNALS)) {
		process_reset_signals();
	} else {
		sigemptyset(&child_ended);
		sigaddset(&child_ended, SIGCHLD);
		sigprocmask(SIG_UNBLOCK, &child_ended, NULL);
	}
	if (set_rlimits(launch) == 0 && !namespace_step_sabotaged("exec"))
		execve(launch->spec->argv[0], launch->spec->argv, strv_array(&launch->environment));
}

/* With vfork, init goes on only once exec has succeeded or failed, and can read the cause from their shared memory. */
static pid_t start_program(struct launch *launch)
{
	static volatile int cause;
	int ends[2] = { -1, -1 };

	if (broker_needed(&launch->root.broker) && message_pair(ends) < 0)
		return -1;

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	pid_t pid = vfork();
	if (pid == 0) {
		become_program(launch, theirs); // NOLINT(clang-analyzer-unix.Vfork): it makes only system calls
		cause = errno;
		_exit(127);
	}
	if (cause)
		errno = cause;
	if (cause || pid < 0)
		return -1;
	return ours >= 0 && message_receive(ours, &(char){ 0 }, 1, &launch->root.broker.listener_fd) < 0 ? -1 : pid;
}

/* What exec would do. The handlers of signals stay, since they are the interpreter's own. */
static int become_forked_program(const struct launch *launch, const sigset_t *signals, int init_fd)
{
	if (sigprocmask(SIG_SETMASK, signals, NULL) < 0 || set_rlimits(launch) < 0 || close(launch->control_fd) < 0 ||
	    prctl(PR_SET_DUMPABLE, 1UL) < 0 || namespace_step_sabotaged("exec"))
		return -1;
	if (!on(launch, DEFENCE_CLOSE_DESCRIPTORS))
		return 0;
	return process_close_others((const int[]){ SANDBOX_CHANNEL_FD, init_fd }, 2);
}

/* Like fork. Init goes on only once the program is confined, or has failed to be. */
static pid_t fork_program(const struct launch *launch, const sigset_t *signals)
{
	int ends[2], cause;

	if (message_pair(ends) < 0)
		return -1;

	pid_t pid = fork();
	if (pid == 0) {
		close(ends[0]);
		cause = become_forked_program(launch, signals, ends[1]) < 0 ? errno : 0;
		if (message_send(ends[1], &cause, sizeof cause, -1) < 0 || cause)
			_exit(127);
		close(ends[1]);
		return 0;
	}
	close(ends[1]);

	AUTO_CLOSE int ours = ends[0];
	if (pid < 0 || message_receive(ours, &cause, sizeof cause, NULL) < 0)
		return -1;
	errno = cause;
	return cause ? -1 : pid;
}

/*
 * When the host replaces or removes a file, as an editor does, the kernel drops our mount on it. Nothing else changes
 * the mounts of a running sandbox, so a change to their list means that a path may have lost its cover.
 */
static int watch_covers(struct launch *launch)
{
	if (!launch->spec->policy.hidden.count && !launch->spec->policy.protected.count)
		return 0;
	launch->mounts_fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	return launch->mounts_fd;
}

/* Reaps until the program has ended or must be ended. Returns whether it ended by itself. */
static bool await_program(const struct launch *launch, int signal_fd, pid_t program, struct init_report *report)
{
	enum {
		SIGNALS,
		CONTROL,
		MOUNTS,
		CALLS,
	};
	const struct broker *broker = &launch->root.broker;
	struct pollfd entries[] = { [SIGNALS] = { signal_fd, POLLIN },
				    [CONTROL] = { launch->control_fd, POLLIN },
				    [MOUNTS] = { launch->mounts_fd, POLLPRI },
				    [CALLS] = { broker_needed(broker) ? broker->listener_fd : -1, POLLIN } };
	struct signalfd_siginfo signal;

	for (;;) {
		for (pid_t ended; (ended = waitpid(-1, &report->wait_status, WNOHANG | __WALL)) > 0;)
			if (ended == program)
				return true;
		poll(entries, COUNT_OF(entries), -1);
		report->uncovered = entries[MOUNTS].revents;
		if (report->uncovered || (entries[SIGNALS].revents && read(signal_fd, &signal, sizeof signal) < 0))
			return false;
		if (entries[CALLS].revents & POLLIN)
			broker_serve(broker);
		if (entries[CONTROL].revents & POLLHUP && !on(launch, DEFENCE_LIFELINE))
			entries[CONTROL].fd = -1;
		else if (entries[CONTROL].revents && !orders_obey(launch->control_fd))
			return false;
	}
}

static _Noreturn void finish_run(const struct launch *launch, int signal_fd, pid_t program)
{
	struct init_report report = { REPORT_ENDED };
	pid_t everyone = on(launch, DEFENCE_PID_NAMESPACE) ? -1 : program;
	bool ended = await_program(launch, signal_fd, program, &report);
	int status;

	report.at_ms = clock_ms();
	/* Reaping them ourselves adds their time to ours, and means that nothing runs once the supervisor hears. */
	if (everyone == -1 || !ended)
		kill(everyone, SIGKILL);
	for (pid_t pid; (pid = waitpid(everyone, &status, __WALL)) > 0;)
		if (pid == program && !ended)
			report.wait_status = status;
	getrusage(RUSAGE_CHILDREN, &report.usage);
	message_send(launch->control_fd, &report, sizeof report, -1);
	/* Our end takes the mounts apart, which would hold up the result of a warm job. */
	if (launch->spec->channel_fd)
		poll(&(struct pollfd){ .fd = launch->control_fd }, 1, -1);
	_exit(0);
}

void init_main(struct launch *launch)
{
	sigset_t signals, inherited;

	/* The program can send init only signals that have a handler, such as one copied from the supervisor. */
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, on(launch, DEFENCE_RESET_SIGNALS) ? &signals : NULL, &inherited);
	launch->root.mounts.failed = launch->root.mounts.count;
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (on(launch, steps[i].defence) &&
		    (namespace_step_sabotaged(steps[i].name) || steps[i].run(launch) < 0))
			fail(launch, i);

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (signal_fd < 0 || watch_covers(launch) < 0 || report_ready(launch) < 0)
		fail(launch, STEP_EXEC);

	pid_t program = launch->spec->parent ? fork_program(launch, &inherited) : start_program(launch);
	if (program < 0)
		fail(launch, STEP_EXEC);
	if (program == 0)
		return;

	/* Our copies would keep the pipes open after the program has closed them. */
	close_range(STDIN_FILENO, launch->spec->channel_fd ? SANDBOX_CHANNEL_FD : STDERR_FILENO, 0);
	/* The supervisor watches no deadline until it has heard. */
	const struct init_report report = { REPORT_STARTED };
	if (message_send(launch->control_fd, &report, sizeof report, -1) < 0 && on(launch, DEFENCE_LIFELINE))
		_exit(1);
	finish_run(launch, signal_fd, program);
}
