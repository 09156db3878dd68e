#include "target/pool/parent.h"

#include <math.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "runner/sandbox/fork_library.h"
#include "sandbox/message.h"
#include "target/native/native.h"
#include "target/pool/warm.h"

#define PATIENCE_S 120
#define LONGEST_MODULE_LIST (128 * KIB)
#define LEAST_MEMORY GIB /* it also pays for its children's namespaces, until the kernel has removed them */
#define LEAST_PIDS 256

void parents_init(struct parents *parents, const struct job *usual, const struct strv *preload, defence_set without)
{
	*parents = (struct parents){ .without = without };
	job_inherit(&parents->usual, usual);
	parents->usual.language = usual->language;
	parents->usual.name = usual->name ? xstrdup(usual->name) : NULL;
	parents->usual.interpreter = usual->interpreter ? xstrdup(usual->interpreter) : NULL;
	strv_extend(&parents->usual.env, strv_array(&usual->env));
	if (preload)
		strv_extend(&parents->preload, strv_array(preload));
}

static bool is_shared(const struct job *job, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);

	for (size_t i = 0; i < job->shared.count; i++)
		if (path_within(path, job->shared.items[i]) || (real && path_within(real, job->shared.items[i])))
			return true;
	return false;
}

const char *parents_obstacle(const struct job *usual)
{
	AUTO_PLAN struct native_plan plan = { 0 };
	struct error ignored;

	if (usual->policy.hidden.count || usual->policy.protected.count)
		return "paths are hidden or protected";
	if (native_plan_make(&plan, usual, &ignored) < 0)
		return NULL; /* starting it will say why */
	/* A job in another language could change it, and so have its code run in the parent. */
	for (size_t i = 0; i < plan.toolchain.paths.count; i++)
		if (is_shared(usual, plan.toolchain.paths.items[i]))
			return "the interpreter lies in a shared folder";
	return NULL;
}

/* A parent keeps the folder that it was given, even after another has taken its name. */
static void identify_grants(const struct job *usual, struct buf *out)
{
	const struct strv *lists[] = { &usual->shown, &usual->shared };

	for (size_t list = 0; list < COUNT_OF(lists); list++) {
		for (size_t i = 0; i < lists[list]->count; i++) {
			struct stat info = { 0 };

			lstat(lists[list]->items[i], &info);
			buf_printf(out, "%ju:%ju ", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
		}
	}
}

static void stop(struct parent *parent)
{
	if (parent->sandbox) {
		sandbox_destroy(parent->sandbox, NULL);
		fd_close(&parent->channel);
	}
	strv_free(&parent->modules);
	buf_free(&parent->grants);
	*parent = (struct parent){ 0 };
}

static void plan_limits(struct limits *limits)
{
	limits->of[LIMIT_STACK] = sandbox_stack_bytes(limits);
	limits->of[LIMIT_MEMORY] = fmax(limits->of[LIMIT_MEMORY], LEAST_MEMORY);
	limits->of[LIMIT_PIDS] = fmax(limits->of[LIMIT_PIDS], LEAST_PIDS);
	limits->of[LIMIT_CPUS] = fmax(limits->of[LIMIT_CPUS], 1);
}

static int start(const struct parents *parents, struct parent *parent, struct error *err)
{
	const struct language *language = parents->usual.language;
	const struct hook_file *hook = &language->fork->file, *figures = &language->figures->file;
	const char *own_path = job_variable(&parents->usual, language->warm->variable) ?: "";
	AUTO_FREE char *names = strv_join(&parents->preload, " ");
	AUTO_FREE char *figures_path = xasprintf(WARM_HOOK_FOLDER "/%s", figures->path);
	AUTO_PLAN struct native_plan plan = { 0 };
	struct job job = parents->usual;
	int ends[2];

	job.files = &(struct job_file){ WARM_PLACEHOLDER };
	job.file_count = parent != parents->of;
	job.policy = (struct sandbox_policy){ 0 }; /* each child has a proxy of its own */
	if (native_plan_make(&plan, &job, err) < 0)
		return error_result(err);
	if (message_pair(ends) < 0)
		return error_set(err, errno, "cannot make a channel to the parent");

	AUTO_CLOSE int near = ends[0], far = ends[1];
	const struct sandbox_file files[] = {
		plan.files[0],
		{ hook->path, hook->bytes, hook->length, 0444 },
		{ figures_path, figures->bytes, figures->length, 0444 },
		{ WARM_HOOK_FOLDER "/libfork.so", libfork_so, sizeof libfork_so - 1, 0444 },
		{ WARM_HOOK_FOLDER "/preload", names, strlen(names), 0444 },
	};

	strv_addf(&plan.env, "%s%s%s%s", language->warm->variable, language->warm->value, *own_path ? ":" : "",
		  own_path);
	plan.spec.env = plan.env.items;
	plan.spec.files = files;
	plan.spec.file_count = COUNT_OF(files);
	plan.spec.channel_fd = far;
	plan.spec.without = parents->without;
	plan.spec.forks = true;
	plan_limits(&plan.spec.limits);
	identify_grants(&job, &parent->grants);
	if (sandbox_start(&plan.spec, &parent->sandbox, err) < 0)
		return error_result(err);
	parent->channel = TAKE_FD(near);
	return 0;
}

/* By the last line that it printed. */
static int explain_end(const struct parent *parent, struct error *err)
{
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	AUTO_STRV struct strv lines = { 0 };
	struct limits brief = limits_default;

	brief.of[LIMIT_TIMEOUT] = 1;
	sandbox_begin(parent->sandbox, &brief);
	sandbox_wait(parent->sandbox, &(struct exec_io)EXEC_IO_INIT, &result);
	strv_split(&lines, buf_text(&result.err), "\n");
	if (result.status == EXEC_OUT_OF_MEMORY)
		return error_set(err, ENOMEM, "the modules do not fit in its memory");
	if (result.status == EXEC_TIMEOUT)
		return error_fail(err, "it was not ready after %d s", PATIENCE_S);
	return error_fail(err, "%.500s", lines.count ? lines.items[lines.count - 1] : "it ended as it started");
}

static int await(struct parent *parent, int cancel_fd, struct error *err)
{
	struct pollfd watched[] = { { parent->channel, POLLIN }, { cancel_fd, POLLIN } };
	double deadline_ms = clock_ms() + 1e3 * PATIENCE_S;

	while (poll(watched, COUNT_OF(watched), clock_timeout(deadline_ms)) < 0 && errno == EINTR)
		;
	if (watched[1].revents)
		return error_set(err, ECANCELED, "stopped waiting for the parent");

	AUTO_FREE char *names = xcalloc(LONGEST_MODULE_LIST + 1, 1);
	parent->ready = recv(parent->channel, names, LONGEST_MODULE_LIST, MSG_DONTWAIT) > 0;
	strv_split(&parent->modules, names, " ");
	if (parent->ready)
		return 0;

	int r = explain_end(parent, err);
	stop(parent);
	parent->failed = true;
	return r;
}

int parents_start(struct parents *parents, struct error *err)
{
	if (parents_obstacle(&parents->usual)) {
		parents->of[0].failed = parents->of[1].failed = true;
		return 0;
	}
	return start(parents, parents->of, err) < 0 ? error_wrap(err, "cannot start the parent of forked jobs") : 0;
}

int parents_await(struct parents *parents, int cancel_fd, struct error *err)
{
	if (await(parents->of, cancel_fd, err) < 0)
		return error_wrap(err, "cannot start the parent of forked jobs");
	return 0;
}

/* All that the interpreter and the modules read as they started must be as this job has it. */
static bool starts_alike(const struct job *usual, const struct job *job)
{
	if (job->language != usual->language || job->network != usual->network || job->wrapper ||
	    !text_equal(job->name ?: "", usual->name ?: "") ||
	    !text_equal(job->interpreter ?: "", usual->interpreter ?: "") ||
	    sandbox_stack_bytes(&job->limits) != sandbox_stack_bytes(&usual->limits) || !warm_can_pass(job))
		return false;
	for (size_t i = 0; i < job->env.count; i++) {
		const char *setting = job->env.items[i];
		AUTO_FREE char *name = xstrndup(setting, strcspn(setting, "=") + 1);
		const char *ours = job_variable(usual, name);

		if (ours ? !text_equal(ours, job_variable(job, name)) : warm_comes_early(job, setting))
			return false;
	}
	return true;
}

/* A new interpreter would take it for its settings, or for a module that the parent has already. */
static bool would_be_loaded(const struct parent *parent, const struct job *job, const struct job_file *file)
{
	AUTO_STRV struct strv parts = { 0 };

	for (const char *const *name = job->language->fork->settings; *name; name++)
		if (path_within(file->name, *name))
			return true;
	if (text_in(strrchr(file->name, '.') ?: "", job->language->fork->module_extensions))
		strv_split(&parts, file->name, "/.");
	for (size_t i = 0; i + 1 < parts.count; i++)
		if (strv_contains(&parent->modules, parts.items[i]))
			return true;
	return false;
}

static bool is_current(const struct parents *parents, const struct parent *parent)
{
	AUTO_BUF struct buf grants = { 0 };

	identify_grants(&parents->usual, &grants);
	return text_equal(buf_text(&grants), buf_text(&parent->grants)) &&
	       (!parent->ready || poll(&(struct pollfd){ parent->channel, POLLIN }, 1, 0) == 0);
}

const struct parent *parents_find(struct parents *parents, const struct job *job, int cancel_fd)
{
	struct parent *parent = &parents->of[job->file_count > 0];
	struct error ignored;

	if (parent->failed || !starts_alike(&parents->usual, job))
		return NULL;

	AUTO_FREE char *name = job_program_name(job), *usual_name = job_program_name(&parents->usual);
	if (!text_equal(name, usual_name))
		return NULL;
	if (!parent->sandbox || !is_current(parents, parent)) {
		stop(parent);
		if (parents_obstacle(&parents->usual) || start(parents, parent, &ignored) < 0)
			return NULL;
	}
	if (!parent->ready && await(parent, cancel_fd, &ignored) < 0)
		return NULL;
	for (size_t i = 0; i < job->file_count; i++)
		if (job->files[i].in_code || would_be_loaded(parent, job, &job->files[i]))
			return NULL;
	return parent;
}

void parents_free(struct parents *parents)
{
	for (size_t i = 0; i < COUNT_OF(parents->of); i++)
		stop(&parents->of[i]);
	job_free(&parents->usual);
	strv_free(&parents->preload);
}
