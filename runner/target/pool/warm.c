#include "target/pool/warm.h"

#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "target/native/figures.h"
#include "target/native/native.h"
#include "target/pool/parent.h"

#define SHORTEST_PATIENCE_S 10
#define LARGEST_ARGUMENTS (64 * KIB) /* beyond this the kernel might refuse the cold run, and so must be asked */

/* A shell adds variables of its own to the environment, which a cold run would not have. */
static const char *const shell_variables[] = { "PWD=", "OLDPWD=", "SHLVL=", "_=", "IFS=", "OPTIND=", "PPID=", NULL };
static char *const waiting_shell[] = {
	"/bin/sh", "-c", "printf R >&3; read -r _ <&3 || exit; unset PWD OLDPWD SHLVL _; exec \"$@\" 3<&-", "sh", NULL,
};

/*
 * How the names begin of variables that the loader, the C library, an interpreter or a numerical library reads or sets
 * as it starts. The hook would set these too late, so they belong to the shape. Listing too many costs only speed.
 */
static const char *const early_variables[] = {
	"LD_",	  "GLIBC_",    "GCONV_",     "MALLOC_",	   "LANG",	 "LC_",	     "LOCPATH",	  "NLSPATH", "TZ",
	"HOME",	  "PATH",      "TMPDIR",     "TERM",	   "COLOR",	 "NO_COLOR", "FORCE_",	  "PYTHON",  "VIRTUAL_",
	"CONDA_", "COVERAGE_", "SETUP",	     "NODE_",	   "UV_",	 "V8_",	     "OPENSSL_",  "SSL_",    "ICU_",
	"BASH",	  "SHELL",     "SHLVL",	     "ENV=",	   "POSIX",	 "IFS=",     "PS",	  "PWD=",    "OLDPWD=",
	"PPID=",  "UID=",      "EUID=",	     "GROUPS=",	   "OPT",	 "HIST",     "HOST",	  "COMP",    "EPOCH",
	"FUNC",	  "RANDOM=",   "SRANDOM=",   "SECONDS=",   "LINENO=",	 "SSH",	     "DIRSTACK",  "OSTYPE",  "MACHTYPE",
	"GLOB",	  "TMOUT=",    "PIPESTATUS", "sandproof_", "_",		 "OMP_",     "OPENBLAS_", "MKL_",    "NUMEXPR_",
	"NPY_",	  "NUMPY_",    "PANDAS_",    "MPL",	   "MATPLOTLIB", "XDG_",     NULL,
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (text_starts_with(text, *prefixes))
			return true;
	return false;
}

bool warm_comes_early(const struct job *job, const char *assignment)
{
	return !job->language || starts_with_any(assignment, early_variables);
}

static void write_arguments(const struct job *job, struct buf *message)
{
	if (!job->language) {
		buf_putc(message, '\n');
		return;
	}
	for (size_t i = 0; i < job->args.count; i++) {
		buf_putc(message, 'A');
		buf_append(message, job->args.items[i], strlen(job->args.items[i]) + 1);
	}
	for (size_t i = 0; i < job->env.count; i++) {
		if (warm_comes_early(job, job->env.items[i]))
			continue;
		buf_putc(message, 'E');
		buf_append(message, job->env.items[i], strlen(job->env.items[i]) + 1);
	}
}

bool warm_can_pass(const struct job *job)
{
	const struct warm_hook *hook = job->language ? job->language->warm : NULL;
	AUTO_BUF struct buf message = { 0 };

	if (hook && hook->would_notice && hook->would_notice(&job->code, job->args.count))
		return false;
	write_arguments(job, &message);
	return message.length <= LARGEST_ARGUMENTS;
}

bool warm_can_hold(const struct job *job)
{
	const struct warm_hook *hook = job->language ? job->language->warm : NULL;

	/* A policy applies to the files as they are when the job comes, and not as they were while a sandbox waited. */
	if (!sandbox_policy_is_empty(&job->policy))
		return false;
	if ((job->language && !hook) || job->file_count > 0 || job->wrapper || figures_expected(job))
		return false;
	for (size_t i = 0; i < job->env.count; i++)
		if (hook ? text_starts_with(job->env.items[i], hook->variable)
			 : starts_with_any(job->env.items[i], shell_variables))
			return false;
	return warm_can_pass(job);
}

void warm_shape(const struct job *job, struct job *shape)
{
	job_inherit(shape, job);
	shape->language = job->language;
	shape->compiled = job->compiled;
	shape->name = job->name ? xstrdup(job->name) : NULL;
	shape->interpreter = job->interpreter ? xstrdup(job->interpreter) : NULL;
	if (!job->language)
		strv_extend(&shape->args, strv_array(&job->args));
	for (size_t i = 0; i < job->env.count; i++)
		if (warm_comes_early(job, job->env.items[i]))
			strv_add(&shape->env, job->env.items[i]);
	if (job->file_count > 0)
		job_add_file(shape, WARM_PLACEHOLDER, "", 0, false, &(struct error){ 0 });
}

bool warm_fits(const struct job *shape, const struct job *job)
{
	AUTO_JOB struct job needed = JOB_INIT;
	AUTO_BUF struct buf has = { 0 }, needs = { 0 };

	if (shape->language != job->language)
		return false;
	warm_shape(job, &needed);
	/* The supervisor takes these two when the job starts. */
	needed.limits.of[LIMIT_TIMEOUT] = shape->limits.of[LIMIT_TIMEOUT];
	needed.limits.of[LIMIT_OUTPUT] = shape->limits.of[LIMIT_OUTPUT];
	job_pack(shape, &has);
	job_pack(&needed, &needs);
	return has.length == needs.length && memcmp(has.data, needs.data, has.length) == 0;
}

/* The program's file is there, but still empty. */
static int start_interpreter(struct warm_sandbox *warm, struct sandbox_spec spec, const struct warm_hook *hook,
			     struct error *err)
{
	struct sandbox_file files[1 + COUNT_OF(hook->files)] = { spec.files[0] };
	AUTO_STRV struct strv env = { 0 };

	for (size_t i = 0; i < COUNT_OF(hook->files) && hook->files[i].path; i++)
		files[spec.file_count++] =
			(struct sandbox_file){ hook->files[i].path, hook->files[i].bytes, hook->files[i].length, 0444 };
	strv_extend(&env, spec.env);
	strv_addf(&env, "%s%s", hook->variable, hook->value);
	spec.files = files;
	spec.env = strv_array(&env);
	return sandbox_start(&spec, &warm->sandbox, err);
}

/* The program's file is there if it lies in the code folder, as above. Any other is put later. */
static int start_child(struct warm_sandbox *warm, struct sandbox_spec spec, const struct parent *parent,
		       struct error *err)
{
	spec.file_count = spec.file_count == 1;
	spec.parent = parent->sandbox;
	spec.parent_channel_fd = parent->channel;
	return sandbox_start(&spec, &warm->sandbox, err);
}

static int start_shell(struct warm_sandbox *warm, struct sandbox_spec spec, struct error *err)
{
	AUTO_STRV struct strv argv = { 0 };

	strv_extend(&argv, waiting_shell);
	strv_extend(&argv, spec.argv);
	spec.argv = strv_array(&argv);
	return sandbox_start(&spec, &warm->sandbox, err);
}

int warm_start(struct warm_sandbox *warm, const struct job *job, const struct parent *parent, defence_set without,
	       struct error *err)
{
	AUTO_JOB struct job shape = JOB_INIT;
	AUTO_PLAN struct native_plan plan = { 0 };
	int ends[2];

	warm_shape(job, &shape);
	if (native_plan_make(&plan, &shape, err) < 0)
		return error_result(err);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot make a channel to the sandbox");

	AUTO_CLOSE int near = ends[0], far = ends[1];
	plan.spec.channel_fd = far;
	plan.spec.without = without;
	if ((parent	      ? start_child(warm, plan.spec, parent, err)
	     : shape.language ? start_interpreter(warm, plan.spec, shape.language->warm, err)
			      : start_shell(warm, plan.spec, err)) < 0)
		return error_result(err);
	warm->channel = TAKE_FD(near);
	warm->forked = parent;
	return 0;
}

bool warm_listen(struct warm_sandbox *warm)
{
	char sign;

	warm->ready = recv(warm->channel, &sign, 1, MSG_DONTWAIT) == 1 && !warm->ready;
	return warm->ready;
}

static bool await_ready(struct warm_sandbox *warm, double patience_s, int cancel_fd)
{
	struct pollfd watched[] = { { warm->channel, POLLIN }, { cancel_fd, POLLIN } };
	double deadline = clock_ms() + 1e3 * patience_s;
	int count;

	if (warm->ready)
		return true;
	do
		count = poll(watched, COUNT_OF(watched), clock_timeout(deadline));
	while (count < 0 && errno == EINTR);
	return count > 0 && watched[0].revents && warm_listen(warm);
}

static int write_files(struct sandbox *sandbox, const struct job *job, struct error *err)
{
	AUTO_FREE char *name = job->language || job->compiled ? job_program_name(job) : NULL;

	if (job->file_count == 0)
		return name ? sandbox_fill_file(sandbox, name, job->code.data, job->code.length, err) : 0;
	for (const struct job_file *file = job->files; file < job->files + job->file_count; file++)
		if (sandbox_put_file(sandbox, file->name, &file->bytes, file->executable ? 0755 : 0644, err) < 0)
			return error_result(err);
	return sandbox_put_file(sandbox, name, &job->code, 0644, err);
}

bool warm_load(struct warm_sandbox *warm, const struct job *job, int cancel_fd)
{
	struct error ignored;

	if (!await_ready(warm, fmax(job->limits.of[LIMIT_TIMEOUT], SHORTEST_PATIENCE_S), cancel_fd) ||
	    write_files(warm->sandbox, job, &ignored) < 0)
		warm_discard(warm);
	return warm->sandbox;
}

struct sandbox *warm_release(struct warm_sandbox *warm, const struct job *job)
{
	AUTO_BUF struct buf message = { 0 };
	struct sandbox *sandbox = NULL;

	write_arguments(job, &message);
	if (warm->forked && figures_expected(job))
		buf_append(&message, "F", 2);
	sandbox_begin(warm->sandbox, &job->limits);
	/* Sending even nothing fails if the other end has died. */
	if (send(warm->channel, buf_text(&message), message.length, MSG_NOSIGNAL) == (ssize_t)message.length &&
	    shutdown(warm->channel, SHUT_WR) == 0) {
		sandbox = TAKE(warm->sandbox);
		fd_close(&warm->channel);
	}
	warm_discard(warm);
	return sandbox;
}

void warm_discard(struct warm_sandbox *warm)
{
	/* In this order, since the end of the channel would let the interpreter go. */
	if (warm->sandbox) {
		sandbox_destroy(warm->sandbox, NULL);
		fd_close(&warm->channel);
	}
	*warm = (struct warm_sandbox){ 0 };
}
