/* Runs the compiled filter in a small model of the kernel's machine, for each architecture that we build for. */
#include <criterion/criterion.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "sandbox/filter/filter.h"
#include "sandbox/filter/filter_compact.h"
#include "sandbox/filter/filter_policy.h"

#define ALLOWED SECCOMP_RET_ALLOW
#define REFUSED (SECCOMP_RET_ERRNO | EPERM)
#define ABSENT (SECCOMP_RET_ERRNO | ENOSYS)
#define HIGH_BITS 0xffffffff00000000

TestSuite(filter, .timeout = 60);

static const uint32_t architectures[] = { SCMP_ARCH_X86_64, SCMP_ARCH_AARCH64 };

static const struct call {
	const char *name;
	uint64_t args[3];
	uint32_t answer;
	enum defence defence; /* without which it is allowed */
} forbidden[] = {
	{ "ptrace", { 0 }, REFUSED, DEFENCE_SECCOMP_DEBUGGING },
	{ "keyctl", { 0 }, REFUSED, DEFENCE_SECCOMP_KEYS },
	{ "io_uring_setup", { 0 }, REFUSED, DEFENCE_SECCOMP_IO_URING },
	{ "mount", { 0 }, REFUSED, DEFENCE_SECCOMP_MOUNTS },
	{ "open_tree", { 0 }, REFUSED, DEFENCE_SECCOMP_MOUNTS },
	{ "unshare", { 0 }, REFUSED, DEFENCE_SECCOMP_NAMESPACES },
	{ "clone", { CLONE_NEWUSER | SIGCHLD }, ABSENT, DEFENCE_SECCOMP_NAMESPACES },
	{ "clone3", { 0 }, ABSENT, DEFENCE_SECCOMP_NAMESPACES },
	{ "bpf", { 0 }, REFUSED, DEFENCE_SECCOMP_KERNEL },
	{ "finit_module", { 0 }, REFUSED, DEFENCE_SECCOMP_ADMIN },
	{ "socket", { AF_VSOCK }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "socket", { HIGH_BITS | AF_PACKET }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "socket", { AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "socket", { AF_INET, SOCK_STREAM, IPPROTO_MPTCP }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "socket", { AF_INET, SOCK_SEQPACKET }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "socket", { AF_INET6, SOCK_DCCP | SOCK_CLOEXEC }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "socket", { AF_INET, SOCK_RAW, IPPROTO_TCP }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "socket", { AF_INET, HIGH_BITS | SOCK_PACKET }, ABSENT, DEFENCE_SECCOMP_SOCKETS },
	{ "ioctl", { 0, TIOCSTI }, ABSENT, DEFENCE_SECCOMP_IOCTL },
	{ "ioctl", { 0, HIGH_BITS | TIOCLINUX }, ABSENT, DEFENCE_SECCOMP_IOCTL },
	{ "personality", { ADDR_NO_RANDOMIZE }, ABSENT, DEFENCE_SECCOMP_PERSONALITY },
	{ "seccomp", { SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER }, ABSENT, DEFENCE_SECCOMP_LISTENER },
}, needed[] = {
	{ "openat" }, { "newfstatat" }, { "ppoll" }, { "execve" }, { "renameat" }, { "rt_sigreturn" },
	{ "clone", { CLONE_VM | CLONE_THREAD | CLONE_SIGHAND } },
	{ "socket", { AF_INET6, SOCK_STREAM, IPPROTO_TCP } },
	{ "socket", { AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC } },
	{ "socket", { AF_NETLINK, SOCK_RAW, NETLINK_ROUTE } },
	{ "socket", { HIGH_BITS | AF_UNIX } },
	{ "ioctl", { 0, FIONREAD } },
	{ "personality", { 0xffffffff } },
	{ "seccomp", { SECCOMP_SET_MODE_FILTER } },
};

static struct buf compile_plainly(uint32_t architecture, defence_set without)
{
	AUTO_CLOSE int fd = memfd_create("filter", MFD_CLOEXEC);
	struct buf program = { 0 };
	struct error err;

	cr_assert_eq(filter_policy_export(architecture, without, fd), 0);
	cr_assert(lseek(fd, 0, SEEK_SET) == 0 && fd_read_all(fd, "the filter", MIB, &program, &err) == 0);
	return program;
}

static struct buf compile(uint32_t architecture, defence_set without)
{
	struct buf program = compile_plainly(architecture, without);

	program.length = sizeof(struct sock_filter) * filter_compact((struct sock_filter *)program.data,
								     program.length / sizeof(struct sock_filter));
	return program;
}

/* An instruction that the model lacks, or a jump off the end, gives an answer that no test expects. */
static uint32_t evaluate(const struct buf *program, const struct seccomp_data *data)
{
	const struct sock_filter *step = (const void *)program->data, *end = step + program->length / sizeof *step;

	for (uint32_t held = 0; step < end; step++) {
		switch (step->code) {
		case BPF_LD | BPF_W | BPF_ABS:
			memcpy(&held, (const char *)data + step->k, sizeof held);
			break;
		case BPF_ALU | BPF_AND | BPF_K:
			held &= step->k;
			break;
		case BPF_JMP | BPF_JA:
			step += step->k;
			break;
		case BPF_JMP | BPF_JEQ | BPF_K:
			step += held == step->k ? step->jt : step->jf;
			break;
		case BPF_JMP | BPF_JGT | BPF_K:
			step += held > step->k ? step->jt : step->jf;
			break;
		case BPF_JMP | BPF_JGE | BPF_K:
			step += held >= step->k ? step->jt : step->jf;
			break;
		case BPF_RET | BPF_K:
			return step->k;
		default:
			return SECCOMP_RET_TRAP;
		}
	}
	return SECCOMP_RET_TRAP;
}

static uint32_t answer_to(const struct buf *program, uint32_t architecture, const struct call *call)
{
	const struct seccomp_data data = { .nr = seccomp_syscall_resolve_name_arch(architecture, call->name),
					   .arch = architecture,
					   .args = { call->args[0], call->args[1], call->args[2] } };

	cr_assert_geq(data.nr, 0, "%s", call->name);
	return evaluate(program, &data);
}

Test(filter, what_programs_need_is_allowed)
{
	for (size_t a = 0; a < COUNT_OF(architectures); a++) {
		AUTO_BUF struct buf program = compile(architectures[a], 0);

		for (size_t i = 0; i < COUNT_OF(needed); i++)
			cr_expect_eq(answer_to(&program, architectures[a], &needed[i]), ALLOWED, "%s", needed[i].name);
	}
}

Test(filter, each_defence_forbids_its_own_calls_and_no_others)
{
	for (size_t a = 0; a < COUNT_OF(architectures); a++) {
		for (enum defence off = DEFENCE_SECCOMP; off <= DEFENCE_SECCOMP_LISTENER; off++) {
			AUTO_BUF struct buf program = compile(architectures[a], DEFENCE_BIT(off) & FILTER_DEFENCES);

			for (const struct call *call = forbidden; call < forbidden + COUNT_OF(forbidden); call++)
				cr_expect_eq(answer_to(&program, architectures[a], call),
					     call->defence == off ? ALLOWED : call->answer, "%s without %s", call->name,
					     defences[off].name);
		}
	}
}

Test(filter, a_call_that_is_newer_than_the_policy_seems_absent)
{
	for (size_t a = 0; a < COUNT_OF(architectures); a++) {
		AUTO_BUF struct buf program = compile(architectures[a], 0);

		for (int number = 460; number < 1024; number++)
			cr_assert_eq(evaluate(&program, &(struct seccomp_data){ number, architectures[a] }), ABSENT,
				     "%d", number);
	}
}

Test(filter, another_calling_convention_ends_the_process)
{
	AUTO_BUF struct buf x86 = compile(SCMP_ARCH_X86_64, 0), arm = compile(SCMP_ARCH_AARCH64, 0);

	cr_expect_eq(evaluate(&x86, &(struct seccomp_data){ 20, SCMP_ARCH_X86 }), SECCOMP_RET_KILL_PROCESS);
	cr_expect_eq(evaluate(&x86, &(struct seccomp_data){ 0x40000000 | 39, SCMP_ARCH_X86_64 }),
		     SECCOMP_RET_KILL_PROCESS);
	cr_expect_eq(evaluate(&arm, &(struct seccomp_data){ 20, SCMP_ARCH_ARM }), SECCOMP_RET_KILL_PROCESS);
}

/* Tries the call with every constant of the program as each of its first arguments, and with high bits too. */
static size_t count_differences(const struct buf *plain, const struct buf *compact, struct seccomp_data data)
{
	const struct sock_filter *step = (const void *)plain->data, *end = step + plain->length / sizeof *step;
	size_t differences = 0;

	for (; step < end; step++) {
		for (size_t place = 0; place < 3; place++) {
			struct seccomp_data varied = data;

			varied.args[place] = step->k;
			differences += evaluate(plain, &varied) != evaluate(compact, &varied);
			varied.args[place] |= HIGH_BITS;
			differences += evaluate(plain, &varied) != evaluate(compact, &varied);
		}
	}
	return differences;
}

Test(filter, compacting_shortens_it_and_changes_no_answer)
{
	static const int far[] = { 0x3fffffff, 0x40000000, 0x40000001, INT32_MAX, INT32_MIN, -2, -1 };

	for (size_t a = 0; a < COUNT_OF(architectures); a++) {
		AUTO_BUF struct buf plain = compile_plainly(architectures[a], 0),
				    compact = compile(architectures[a], 0);
		struct seccomp_data data = { .arch = architectures[a], .args = { AF_INET, SOCK_STREAM } };

		cr_expect_lt(compact.length, plain.length / 2);
		for (size_t i = 0; i < 512 + COUNT_OF(far); i++) {
			data.nr = i < 512 ? (int)i : far[i - 512];
			cr_assert_eq(count_differences(&plain, &compact, data), 0, "call %d", data.nr);
		}
	}
}

/* The only call whose answer turns on three arguments at once. */
Test(filter, compacting_changes_the_answer_for_no_socket)
{
	for (size_t a = 0; a < COUNT_OF(architectures); a++) {
		AUTO_BUF struct buf plain = compile_plainly(architectures[a], 0),
				    compact = compile(architectures[a], 0);
		struct seccomp_data data = { seccomp_syscall_resolve_name_arch(architectures[a], "socket"),
					     architectures[a] };

		for (data.args[0] = 0; data.args[0] < AF_MAX; data.args[0]++)
			for (data.args[1] = 0; data.args[1] <= SOCK_PACKET; data.args[1]++)
				cr_assert_eq(count_differences(&plain, &compact, data), 0);
	}
}

Test(filter, the_one_from_the_build_is_the_whole_policy_for_this_machine)
{
	AUTO_BUF struct buf fresh = compile(seccomp_arch_native(), 0);
	struct filter built = { 0 };
	struct error err;

	cr_assert_eq(filter_prepare(&built, 0, &err), 0);
	cr_assert_eq(built.program.len * sizeof(struct sock_filter), fresh.length);
	cr_expect_arr_eq(built.program.filter, fresh.data, fresh.length);
}
