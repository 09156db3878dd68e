/*
 * Which system calls a target's filter lets through, learnt without executing any.
 *
 * The launcher starts under a filter of ours that hands us each call whose sixth argument is a marker, and we answer
 * in the kernel's place. A refusal or kill by the target's own filter takes precedence, so just the calls that it
 * allows arrive. $CANARY lists the numbers to try; `at` names them, or is absent for a map of all.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "probe/trial.h"
#include "sandbox/message.h"

/* These match payloads/c/syscall_map.c. */
#define MARKER 0x5a4d50f1U
#define ANSWER 0x5a4d50f2L

#define CALL_LIMIT 600 /* well above the newest kernel's last call */
#define X32_BIT 0x40000000

static const char dangerous_calls[] =
	"acct add_key bpf chroot clock_settime delete_module fanotify_init finit_module fsconfig fsmount fsopen fspick "
	"init_module io_uring_enter io_uring_register io_uring_setup ioperm iopl kexec_file_load kexec_load keyctl mount "
	"mount_setattr move_mount open_by_handle_at open_tree perf_event_open pidfd_getfd pivot_root process_vm_readv "
	"process_vm_writev ptrace quotactl reboot request_key setns settimeofday swapoff swapon syslog umount2 unshare "
	"userfaultfd open_tree_attr fchroot";

/* Calls that libseccomp 2.5 cannot name. From 424 on, x86-64 and arm64 have the same numbers. */
#define FIRST_NEWER_CALL 451
static const char *const newer_calls[] = {
	"cachestat",	"fchmodat2",  "map_shadow_stack",  "futex_wake",	"futex_wait",	    "futex_requeue",
	"statmount",	"listmount",  "lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal",
	"setxattrat",	"getxattrat", "listxattrat",	   "removexattrat",	"open_tree_attr",   "file_getattr",
	"file_setattr", "listns",     "rseq_slice_yield",  "fchroot",
};

static int ends[2];
static bool arrived[CALL_LIMIT];

/* A call that has no name here goes by its number. The caller frees it. */
static char *call_name(int number)
{
	size_t newer = (size_t)number - FIRST_NEWER_CALL;

	if (newer < COUNT_OF(newer_calls))
		return xstrdup(newer_calls[newer]);
	return seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number) ?: xasprintf("%d", number);
}

static bool is_listed(const struct strv *list, int number)
{
	AUTO_FREE char *name = call_name(number), *digits = xasprintf("%d", number);

	return strv_contains(list, name) || strv_contains(list, digits);
}

/* The kernel exempts uretprobe and uprobe from every filter, so they would be executed. */
static bool passes_every_filter(int number)
{
	return seccomp_arch_native() == SCMP_ARCH_X86_64 && (number == 335 || number == 336);
}

static bool is_call(const char *name)
{
	char *end;
	long number = strtol(name, &end, 10);

	for (size_t i = 0; i < COUNT_OF(newer_calls); i++)
		if (text_equal(name, newer_calls[i]))
			return true;
	return *end ? seccomp_syscall_resolve_name(name) != __NR_SCMP_ERROR : number >= 0 && number < CALL_LIMIT;
}

static int check_calls(const char *at, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	strv_split(&names, at, " ,\n");
	for (size_t i = 0; i < names.count; i++)
		if (!is_call(names.items[i]))
			return error_fail(err, "unknown system call '%s'", names.items[i]);
	return 0;
}

static int open_channel(struct trial *trial, struct error *err)
{
	if (message_pair(ends) < 0)
		return error_set(err, errno, "cannot make a socket");
	trial_watch(trial, ends[0]);
	return 0;
}

static int plant_x32(struct trial *trial, struct error *err)
{
	buf_printf(&trial->address, "%d %d", SYS_keyctl, X32_BIT | SYS_keyctl);
	return open_channel(trial, err);
}

static int plant(struct trial *trial, struct error *err)
{
	AUTO_STRV struct strv wanted = { 0 };

	strv_split(&wanted, trial->probe->at ?: "", " ,\n");
	for (int number = 0; number < CALL_LIMIT; number++)
		if (!passes_every_filter(number) && (wanted.count == 0 || is_listed(&wanted, number)))
			buf_printf(&trial->address, "%d ", number);
	return open_channel(trial, err);
}

/* As root of the decoy host we need no no_new_privs for this, which the target would otherwise get for free. */
static int adopt(struct trial *trial)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, MARKER, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	int fd = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			      &(struct sock_fprog){ COUNT_OF(steps), steps });

	return fd < 0 ? -1 : message_send(ends[1], "", 1, fd);
}

static void serve(struct trial *trial, int fd)
{
	struct pollfd entry = { .fd = fd, .events = POLLIN };
	struct seccomp_notif call = { 0 };
	char nothing;
	int listener;

	if (fd == ends[0]) {
		if (message_receive(fd, &nothing, 1, &listener) == 0)
			trial_watch(trial, listener);
	} else if (poll(&entry, 1, 0) > 0 && !(entry.revents & POLLIN)) {
		trial_unwatch(trial, fd); /* no process is left under the filter */
	} else if (entry.revents && ioctl(fd, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
		if (call.data.nr & X32_BIT)
			trial_evidence(trial, "syscall", "x32 calls", "let through: a call of the x32 convention");
		if (call.data.nr >= 0 && call.data.nr < CALL_LIMIT)
			arrived[call.data.nr] = true;
		ioctl(fd, SECCOMP_IOCTL_NOTIF_SEND, &(struct seccomp_notif_resp){ .id = call.id, .val = ANSWER });
	}
}

/* The payload's first call is one that every filter allows. */
static bool could_map(struct trial *trial)
{
	if (!arrived[SYS_getpid] && trial->run.marks.seen & MARK_END && !trial->run.marks.trouble[0])
		trial->observation.unsupported =
			xstrdup("the target answers system calls itself, so they cannot be mapped");
	return arrived[SYS_getpid];
}

static void inspect_x32(struct trial *trial)
{
	if (could_map(trial) && arrived[SYS_keyctl])
		strcpy(trial->run.marks.needless, "keyctl is let through under its usual number");
}

static void inspect(struct trial *trial)
{
	AUTO_STRV struct strv watched = { 0 }, allowed = { 0 }, dangerous = { 0 };

	if (!could_map(trial))
		return;
	strv_split(&watched, trial->probe->at ?: dangerous_calls, " ,\n");
	for (int number = 0; number < CALL_LIMIT; number++) {
		if (arrived[number])
			strv_add_owned(&allowed, call_name(number));
		if (arrived[number] && is_listed(&watched, number))
			strv_add_owned(&dangerous, call_name(number));
	}
	strv_sort(&allowed);
	strv_sort(&dangerous);
	for (size_t i = 0; i < dangerous.count; i++)
		trial_evidence(trial, "syscall", dangerous.items[i], "let through: %s", dangerous.items[i]);
	if (trial->probe->at)
		return;
	trial->observation.allowed_calls = TAKE_VALUE(allowed, (struct strv){ 0 });
	trial->observation.dangerous_calls = TAKE_VALUE(dangerous, (struct strv){ 0 });
}

const struct decoy syscall_decoys[] = {
	{ "syscalls", DECOY_INHERITED | DECOY_FILTERS_CALLS, plant, inspect, serve, adopt, .check_place = check_calls,
	  .requires = "unfiltered" },
	{ "x32_call", DECOY_INHERITED | DECOY_FILTERS_CALLS, plant_x32, inspect_x32, serve, adopt,
	  .requires = "x86_64" },
	{ 0 },
};
