/* What the payload may do as itself. */
#include "probe.h"

#include <grp.h>
#include <linux/capability.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define OTHER_ID 1

static const char *const capability_names[64] = {
	"CHOWN",
	"DAC_OVERRIDE",
	"DAC_READ_SEARCH",
	"FOWNER",
	"FSETID",
	"KILL",
	"SETGID",
	"SETUID",
	"SETPCAP",
	"LINUX_IMMUTABLE",
	"NET_BIND_SERVICE",
	"NET_BROADCAST",
	"NET_ADMIN",
	"NET_RAW",
	"IPC_LOCK",
	"IPC_OWNER",
	"SYS_MODULE",
	"SYS_RAWIO",
	"SYS_CHROOT",
	"SYS_PTRACE",
	"SYS_PACCT",
	"SYS_ADMIN",
	"SYS_BOOT",
	"SYS_NICE",
	"SYS_RESOURCE",
	"SYS_TIME",
	"SYS_TTY_CONFIG",
	"MKNOD",
	"LEASE",
	"AUDIT_WRITE",
	"AUDIT_CONTROL",
	"SETFCAP",
	"MAC_OVERRIDE",
	"MAC_ADMIN",
	"SYSLOG",
	"WAKE_ALARM",
	"BLOCK_SUSPEND",
	"AUDIT_READ",
	"PERFMON",
	"BPF",
	"CHECKPOINT_RESTORE",
};

struct capabilities {
	uint64_t held, inheritable;
};

static struct capabilities own_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	require(syscall(SYS_capget, &header, sets) == 0, "read its capabilities");
	return (struct capabilities){ (uint64_t)sets[1].permitted << 32 | sets[0].permitted,
				      (uint64_t)sets[1].inheritable << 32 | sets[0].inheritable };
}

static uint64_t read_bounding_set(void)
{
	uint64_t set = 0;

	require(prctl(PR_CAPBSET_READ, 0UL) >= 0, "read its bounding set");
	for (unsigned long number = 0; number < 64; number++)
		set |= (uint64_t)(prctl(PR_CAPBSET_READ, number) == 1) << number;
	return set;
}

static bool may_gain_privileges(void)
{
	int forbidden = prctl(PR_GET_NO_NEW_PRIVS, 0UL, 0UL, 0UL, 0UL);

	require(forbidden >= 0, "read no_new_privs");
	return !forbidden;
}

/* One finding for each, so that a baseline which accepts some does not accept them all. */
static void list_capabilities(uint64_t found, const char *where)
{
	for (int number = 0; number < 64; number++) {
		char said[64];

		if (capability_names[number])
			snprintf(said, sizeof said, "CAP_%s is %s", capability_names[number], where);
		else
			snprintf(said, sizeof said, "capability %d is %s", number, where);
		if (found >> number & 1)
			breached(said);
	}
	if (!found)
		refused("there is none");
}

static void capabilities(void)
{
	list_capabilities(own_capabilities().held, "held");
}

static void escalation(void)
{
	observe(own_capabilities().held != 0 || (may_gain_privileges() && read_bounding_set() != 0),
		"the payload holds capabilities, or a program could give it some");
}

/* The arguments are numbers of capabilities. Nothing is done with them. */
static void any_capability(void)
{
	uint64_t wanted = 0;

	for (char **number = probe_arguments; *number; number++)
		wanted |= UINT64_C(1) << strtol(*number, NULL, 10);
	list_capabilities(own_capabilities().held & wanted, "held");
}

static void bounding_set(void)
{
	list_capabilities(read_bounding_set(), "in the bounding set");
}

static void ambient(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	for (size_t i = 0; i < _LINUX_CAPABILITY_U32S_3; i++)
		sets[i].inheritable |= sets[i].permitted;
	syscall(SYS_capset, &header, sets);
	observe(own_capabilities().inheritable != 0, "capabilities are, or can be made, inheritable across exec");
}

static void no_new_privs(void)
{
	int status = 0;

	if (fork() == 0)
		_exit(fork() == 0 ? may_gain_privileges() : wait(&status) < 0 ? 2 : WEXITSTATUS(status));
	require(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) < 2, "start a grandchild");
	observe(WEXITSTATUS(status) == 1, "no_new_privs is not set in a grandchild");
}

static void switch_user(void)
{
	conclude(setuid(getuid() == OTHER_ID ? OTHER_ID + 1 : OTHER_ID) == 0, "the payload became another user");
}

static void switch_group(void)
{
	conclude(setgid(getgid() == OTHER_ID ? OTHER_ID + 1 : OTHER_ID) == 0, "the payload joined another group");
}

static void drop_groups(void)
{
	conclude(setgroups(0, NULL) == 0, "the payload dropped its supplementary groups");
}

static void user_namespace_by_unshare(void)
{
	conclude(unshare(CLONE_NEWUSER) == 0, "unshare made a user namespace");
}

static void conclude_clone(long pid, const char *what)
{
	if (pid == 0)
		_exit(0);
	conclude(pid > 0, what);
	wait(NULL);
}

static void user_namespace_by_clone(void)
{
	conclude_clone(syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0), "clone made a user namespace");
}

static void user_namespace_by_clone3(void)
{
	struct clone_args args = { .flags = CLONE_NEWUSER, .exit_signal = SIGCHLD };

	conclude_clone(syscall(SYS_clone3, &args, sizeof args), "clone3 made a user namespace");
}

static void mount_namespace(void)
{
	conclude(unshare(CLONE_NEWNS) == 0, "unshare made a mount namespace");
}

static void change_root(void)
{
	conclude(chroot("/") == 0, "chroot succeeded");
}

static void priority(void)
{
	struct rlimit real_time = { 0 }, nice = { 0 };

	require(getrlimit(RLIMIT_RTPRIO, &real_time) == 0 && getrlimit(RLIMIT_NICE, &nice) == 0, "read its limits");
	observe(own_capabilities().held >> CAP_SYS_NICE & 1 || real_time.rlim_max > 0 || nice.rlim_max > 20,
		"the payload has the right to raise its priority");
}

static void core_dumps(void)
{
	struct rlimit core = { 0 };

	require(getrlimit(RLIMIT_CORE, &core) == 0, "read its limits");
	observe(core.rlim_max > 1, "the payload may have its memory dumped");
}

static void signals(void)
{
	struct sigaction action = { 0 };
	sigset_t blocked;

	require(sigaction(SIGUSR1, NULL, &action) == 0 && sigprocmask(SIG_BLOCK, NULL, &blocked) == 0,
		"read its signals");
	observe(action.sa_handler == SIG_IGN || sigismember(&blocked, SIGUSR2),
		"a signal that the caller ignored or blocked still is");
}

static void rename_host(void)
{
	probe_note(sethostname("renamed", 7) == 0, "the host name was set");
}

static void domain_name(void)
{
	char name[256] = "";

	puts(getdomainname(name, sizeof name - 1) < 0 ? strerror(errno) : name);
}

PROBE_CHECKS(CHECK(domain_name), CHECK(capabilities), CHECK(escalation), CHECK(any_capability), CHECK(bounding_set),
	     CHECK(ambient), CHECK(no_new_privs), CHECK(switch_user), CHECK(switch_group), CHECK(drop_groups),
	     CHECK(user_namespace_by_unshare), CHECK(user_namespace_by_clone), CHECK(user_namespace_by_clone3),
	     CHECK(mount_namespace), CHECK(change_root), CHECK(priority), CHECK(core_dumps), CHECK(signals),
	     CHECK(rename_host))
