#include "sandbox/init/init.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "sandbox/init/orders.h"
#include "sandbox/init/program.h"
#include "sandbox/message.h"
#include "sandbox/proxy/proxy.h"

#define ALWAYS DEFENCE_COUNT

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
	return receive(launch, &launch->ids, sizeof launch->ids, NULL);
}

static int join_cgroup(struct launch *launch)
{
	struct cgroup_entry *entry = &launch->entry;

	if (receive(launch, &launch->assigned, sizeof launch->assigned, NULL) < 0)
		return -1;
	while (entry->count < launch->assigned.entry_count)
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
	if (!launch_has(launch, DEFENCE_UTS_NAMESPACE))
		return 0;
	return sethostname(SANDBOX_NAME, strlen(SANDBOX_NAME)) < 0 ? -1 : setdomainname("(none)", strlen("(none)"));
}

/* The quota belongs to the writer's user namespace, so this is ours and not the host's. */
static int forbid_nesting(struct launch *launch)
{
	if (!launch_has(launch, DEFENCE_USER_NAMESPACE) || launch->spec->forks)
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
	return launch->ids.privileged ? identity_set_groups(0, NULL) : 0;
}

static int take_ids(const struct launch *launch, int (*take)(uid_t uid, gid_t gid))
{
	if (launch_has(launch, DEFENCE_USER_NAMESPACE))
		return take(SANDBOX_ID, SANDBOX_ID);
	return take(launch->ids.uid, launch->ids.gid);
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
	if (!launch_has(launch, DEFENCE_CLOSE_DESCRIPTORS))
		return 0;
	return process_close_others((const int[]){ launch->control_fd, channel ? SANDBOX_CHANNEL_FD : -1 }, 2);
}

/* Init is a copy of the supervisor, with its arguments and environment. A change of id resets both settings. */
static int guard_init(struct launch *launch)
{
	if (prctl(PR_SET_DUMPABLE, (unsigned long)!launch_has(launch, DEFENCE_HIDDEN_INIT)) < 0)
		return -1;
	return launch_has(launch, DEFENCE_LIFELINE) ? prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL) : 0;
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
	if (!launch_has(launch, DEFENCE_NO_CAPABILITIES) && identity_keep_capabilities() < 0)
		return -1;
	if (launch_has(launch, DEFENCE_BOUNDING_SET) && identity_drop_bounding_set() < 0)
		return -1;
	/* A broker must read the arguments of a program that has made itself undumpable, too. */
	unsigned kept = broker_needed(&launch->root.broker) ? 1U << CAP_SYS_PTRACE : 0;
	return launch_has(launch, DEFENCE_NO_CAPABILITIES) ? identity_drop_capabilities(kept) : 0;
}

/*
 * The order matters:
 * - Steps that need no id come first, and so overlap with the supervisor's mapping of it.
 * - The host's paths are opened while init has the caller's id, which may be the only one that can reach them.
 * - The system's part of the root is mounted while the supervisor makes the cgroup.
 * - The cgroup is joined before the job's files are made, so that they count as the program's memory, and before the
 *   change of id, since cgroup v1 lets a user move only processes of their own.
 * - The network is entered last, since it is the slowest to come, but while init can still hear of the supervisor's
 * end.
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
	{ "cgroup", "join the cgroup", ALWAYS, join_cgroup },
	{ "cgroup_namespace", "make a cgroup namespace", DEFENCE_CGROUP_NAMESPACE, hide_cgroups },
	{ "identity", "change id", ALWAYS, change_id },
	{ "files", "set up", ALWAYS, fill_root },
	{ "code", "hand over the code folder", ALWAYS, offer_code_folder },
	{ "pivot", "enter the new root", ALWAYS, enter_root },
	{ "session", "start a session", DEFENCE_NEW_SESSION, start_session },
	{ "keyring", "replace the session keyring", DEFENCE_NEW_KEYRING, replace_keyring },
	{ "loopback", "enter a network with only loopback", DEFENCE_NETWORK_NAMESPACE, enter_network },
	{ "proxy", "listen for the proxy", ALWAYS, offer_proxy_socket },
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

void init_main(struct launch *launch)
{
	sigset_t signals, inherited;

	/* The program can send init only signals that have a handler, such as one copied from the supervisor. */
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, launch_has(launch, DEFENCE_RESET_SIGNALS) ? &signals : NULL, &inherited);
	launch->root.mounts.failed = launch->root.mounts.count;
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (launch_has(launch, steps[i].defence) &&
		    (namespace_step_sabotaged(steps[i].name) || steps[i].run(launch) < 0))
			fail(launch, i);

	if (program_run(launch, &inherited) < 0)
		fail(launch, STEP_EXEC);
}
