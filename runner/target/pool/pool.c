/*
 * The target `pool`: sandboxes that are started ahead of their jobs, with the interpreter waiting. Each runs one job
 * and is destroyed. A job that none can serve exactly starts cold, as on `native`.
 *
 * The target `forked` is the same, except that a language with a fork_hook has its sandboxes from a parent, or cold.
 *
 * Until target_keep_warm is called it warms a sandbox for each job as that arrives, so that cases and probes meet the
 * very code that `batch` uses.
 */
#include <poll.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "target/native/figures.h"
#include "target/native/native.h"
#include "target/pool/parent.h"
#include "target/pool/warm.h"

#define MOST_SLOTS 16
#define LEARNT_SLOTS 3

/* A kind of job, and the sandbox that waits for the next one. */
struct slot {
	struct job shape;
	struct warm_sandbox waiting;
	bool wanted;	  /* false for a kind seen only once, and after a failure until a job asks again */
	uint64_t used_at; /* the pool's count of jobs when it was last asked for; 0 for never */
};

/* The target's state, which is NULL while nothing is kept warm. */
struct pool {
	struct slot slots[MOST_SLOTS]; /* the learnt kinds first */
	size_t count;
	uint64_t jobs;
	atomic_size_t ready;
	struct parents parents;
	struct sandbox *spent; /* its processes are dead; removing it would only delay its result */
};

/* An instance's state. `native` is where native.c keeps the sandbox once its job has started. */
struct pooled {
	struct warm_sandbox loaded; /* it holds the first job, and waits to be let go */
	size_t loaded_files;
	struct parents parents; /* for this job alone, if there is no pool */
	double waited_ms;
	struct instance native;
};

static bool is_forked(const struct target *target, const struct job *job)
{
	return target_can(target, CAN_FORK) && job->language && job->language->fork;
}

/* A sandbox that waits must not depend on the network or the files as they are when its job comes. */
static bool may_wait(const struct job *job)
{
	return !job->network && sandbox_policy_is_empty(&job->policy);
}

static int keep_warm(struct target *target, const struct job *usual, const struct strv *language_names,
		     const struct strv *preload, struct error *err)
{
	struct pool *pool = target->state = xcalloc(1, sizeof *pool);

	pool->count = LEARNT_SLOTS;
	for (const struct language *language = languages; language->name && pool->count < MOST_SLOTS; language++) {
		if (!language->warm)
			continue;

		struct slot *slot = &pool->slots[pool->count++];
		struct job job = *usual;

		job.language = language;
		warm_shape(&job, &slot->shape);
		slot->wanted = strv_contains(language_names, language->name) && may_wait(&job) &&
			       (is_forked(target, &job) || warm_can_hold(&job));
		if (is_forked(target, &job))
			parents_init(&pool->parents, &job, preload, 0);
	}
	return pool->parents.usual.language ? parents_start(&pool->parents, err) : 0;
}

/* With one child as a trial, so that a host which allows no nested sandbox is reported, and not merely slow. */
static int await_warm(struct target *target, int cancel_fd, struct error *err)
{
	struct parents *parents = &((struct pool *)target->state)->parents;
	struct warm_sandbox trial = { 0 };

	if (!parents->of->sandbox)
		return 0;
	if (parents_await(parents, cancel_fd, err) < 0)
		return error_result(err);
	if (warm_start(&trial, &parents->usual, parents->of, 0, err) < 0)
		return error_wrap(err, "cannot fork jobs");
	warm_discard(&trial);
	return 0;
}

static const char *fork_obstacle(const struct job *usual)
{
	struct job job = *usual;

	for (job.language = languages; job.language->name; job.language++)
		if (job.language->fork)
			return parents_obstacle(&job);
	return NULL;
}

static void count_ready(struct pool *pool)
{
	size_t ready = 0;

	for (size_t i = 0; i < pool->count; i++)
		ready += pool->slots[i].waiting.ready;
	pool->ready = ready;
}

/* A new kind of job takes the place of the stalest, and gives NULL: it gets a sandbox only if it comes again. */
static struct slot *slot_for(struct pool *pool, const struct job *job)
{
	struct slot *stalest = pool->slots;

	for (size_t i = 0; i < pool->count; i++)
		if (warm_fits(&pool->slots[i].shape, job))
			return &pool->slots[i];
	for (size_t i = 1; i < LEARNT_SLOTS; i++)
		if (pool->slots[i].used_at < stalest->used_at)
			stalest = &pool->slots[i];
	warm_discard(&stalest->waiting);
	job_free(&stalest->shape);
	*stalest = (struct slot){ .used_at = ++pool->jobs };
	warm_shape(job, &stalest->shape);
	count_ready(pool);
	return NULL;
}

/* Without a pool, the parent is started for all of the job that a waiting sandbox would be. */
static const struct parent *parent_for(struct instance *instance, const struct job *job, int cancel_fd)
{
	struct pooled *pooled = instance->state;
	struct pool *pool = instance->target->state;
	AUTO_JOB struct job shape = JOB_INIT;

	if (!pool) {
		warm_shape(job, &shape);
		parents_init(&pooled->parents, &shape, NULL, instance->target->without);
	}
	return parents_find(pool ? &pool->parents : &pooled->parents, job, cancel_fd);
}

/* A child that waited may have ended with an earlier parent, and another is soon made. */
static bool load(struct instance *instance, const struct job *job, const struct parent *parent, int cancel_fd)
{
	struct warm_sandbox *warm = &((struct pooled *)instance->state)->loaded;
	struct error ignored;

	if (warm->sandbox && warm->forked && warm->ready && poll(&(struct pollfd){ warm->channel, POLLIN }, 1, 0) > 0)
		warm_discard(warm);
	return (warm->sandbox || warm_start(warm, job, parent, instance->target->without, &ignored) == 0) &&
	       warm_load(warm, job, cancel_fd);
}

/* Whatever goes wrong with a warm sandbox, the cold start that follows gives the job its true result or error. */
static int create(struct instance *instance, const struct job *job, int cancel_fd, struct error *err)
{
	struct pooled *pooled = instance->state = xcalloc(1, sizeof *pooled);
	struct pool *pool = instance->target->state;
	struct slot *slot = NULL;

	pooled->native.target = instance->target;
	if (pool)
		sandbox_destroy(TAKE(pool->spent), NULL);

	double start = clock_ms();
	const struct parent *parent = is_forked(instance->target, job) ? parent_for(instance, job, cancel_fd) : NULL;
	if (is_forked(instance->target, job) ? !parent : !warm_can_hold(job))
		return 0;
	if (pool && may_wait(job))
		slot = slot_for(pool, job);
	if (pool && !slot && !parent)
		return 0;
	if (slot) {
		pooled->loaded = TAKE_VALUE(slot->waiting, (struct warm_sandbox){ 0 });
		slot->used_at = ++pool->jobs;
		count_ready(pool);
	}
	instance->warm = load(instance, job, parent, cancel_fd);
	pooled->loaded_files = job->file_count;
	if (slot)
		slot->wanted = instance->warm;
	pooled->waited_ms = clock_ms() - start;
	return 0;
}

static int run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err)
{
	struct pooled *pooled = instance->state;
	double start = clock_ms() - TAKE_VALUE(pooled->waited_ms, 0);

	/* Files that were put since it was loaded are not in it. */
	if (pooled->loaded.sandbox && job->file_count == pooled->loaded_files) {
		pooled->native.state = warm_release(&pooled->loaded, job);
		if (pooled->native.state) {
			double create_ms = clock_ms() - start;

			sandbox_wait(pooled->native.state, io, result);
			result->create_ms = create_ms;
			if (figures_expected(job))
				figures_take(sandbox_work_fd(pooled->native.state), result);
			return 0;
		}
		/* A probe has been told that it runs warm, so only a service may start again. */
		if (!instance->target->state)
			return error_fail(err, "the warm sandbox died before its job began");
	}
	warm_discard(&pooled->loaded);
	instance->warm = false;
	return native_run(&pooled->native, job, io, result, err);
}

static int work_fd(const struct instance *instance)
{
	return native_work_fd(&((struct pooled *)instance->state)->native);
}

static int destroy(struct instance *instance, struct exec_result *result, struct error *err)
{
	AUTO_FREE struct pooled *pooled = instance->state;
	struct pool *pool = instance->target->state;

	warm_discard(&pooled->loaded);
	if (pool && instance->warm && !pool->spent)
		pool->spent = pooled->native.state;
	else
		native_destroy(&pooled->native, result, err);
	parents_free(&pooled->parents);
	return 0;
}

/* Starts one missing sandbox, the last one used first. Returns false if none was missing. */
static bool refill(const struct target *target)
{
	struct pool *pool = target->state;
	struct slot *chosen = NULL;
	struct error ignored;

	for (struct slot *slot = pool->slots; slot < pool->slots + pool->count; slot++)
		if (slot->wanted && !slot->waiting.sandbox && (!chosen || slot->used_at > chosen->used_at))
			chosen = slot;
	if (!chosen)
		return false;

	bool forked = is_forked(target, &chosen->shape);
	const struct parent *parent = forked ? parents_find(&pool->parents, &chosen->shape, -1) : NULL;
	chosen->wanted = (parent || !forked) && warm_start(&chosen->waiting, &chosen->shape, parent, 0, &ignored) == 0;
	return true;
}

static bool tidy(struct target *target, bool refilling)
{
	struct pool *pool = target->state;
	/* In this order, so that the next interpreter starts up while the kernel takes the old sandbox apart. */
	bool busy = (refilling && refill(target)) || pool->spent;

	sandbox_destroy(TAKE(pool->spent), NULL);
	return busy;
}

static void rest(struct target *target, int wake_fd)
{
	struct pool *pool = target->state;
	struct pollfd watched[MOST_SLOTS + 1];

	for (size_t i = 0; i < pool->count; i++)
		watched[i] =
			(struct pollfd){ pool->slots[i].waiting.sandbox ? pool->slots[i].waiting.channel : -1, POLLIN };
	watched[pool->count] = (struct pollfd){ wake_fd, POLLIN };
	if (poll(watched, pool->count + 1, -1) <= 0)
		return;
	for (size_t i = 0; i < pool->count; i++) {
		struct slot *slot = &pool->slots[i];
		bool was_ready = slot->waiting.ready;

		if (!watched[i].revents || warm_listen(&slot->waiting))
			continue;
		/* One that was killed as it waited is replaced; one that cannot start would only fail again. */
		slot->wanted = was_ready;
		warm_discard(&slot->waiting);
	}
	count_ready(pool);
}

static size_t ready(const struct target *target)
{
	return ((struct pool *)target->state)->ready;
}

static void close_pool(struct target *target)
{
	AUTO_FREE struct pool *pool = target->state;

	if (!pool)
		return;
	sandbox_destroy(pool->spent, NULL);
	for (size_t i = 0; i < pool->count; i++) {
		warm_discard(&pool->slots[i].waiting);
		job_free(&pool->slots[i].shape);
	}
	parents_free(&pool->parents);
}

static const struct target_pool_ops pool_ops = { keep_warm, await_warm, tidy, rest, ready, fork_obstacle };

const struct target_kind target_pool = {
	.name = "pool",
	.summary = "our sandbox, started ahead with its interpreter waiting",
	.placement = PLACEMENT_ARENA,
	.capabilities = NATIVE_CAPABILITIES | CAN_KEEP_WARM,
	.close = close_pool,
	.create = create,
	.run = run,
	.work_fd = work_fd,
	.destroy = destroy,
	.pool = &pool_ops,
};

const struct target_kind target_forked = {
	.name = "forked",
	.summary = "the pool, with each Python job forked from a running interpreter",
	.placement = PLACEMENT_ARENA,
	.capabilities = NATIVE_CAPABILITIES | CAN_KEEP_WARM | CAN_FORK,
	.close = close_pool,
	.create = create,
	.run = run,
	.work_fd = work_fd,
	.destroy = destroy,
	.pool = &pool_ops,
};
