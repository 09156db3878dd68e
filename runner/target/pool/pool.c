#include "target/pool/pool.h"

#include <poll.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "target/kind.h"
#include "target/native/native.h"
#include "target/pool/warm.h"

#define MOST_SLOTS 16
#define LEARNT_SLOTS 3

/* A kind of job, and the sandbox that waits for the next one. */
struct slot {
	struct job shape;
	struct spare spare;
	bool wanted;	  /* false for a kind seen only once, and after a failure until a job asks again */
	uint64_t used_at; /* the pool's count of jobs when it was last asked for; 0 for never */
};

struct pool {
	struct slot slots[MOST_SLOTS]; /* the learnt kinds first */
	size_t count;
	uint64_t jobs;
	atomic_size_t ready;
	struct remains remains;
};

int booking_cold(const struct job *job, defence_set without, struct booking *booking, struct error *err)
{
	AUTO_PLAN struct native_plan plan = { 0 };
	double start = clock_ms();

	*booking = (struct booking){ 0 };
	if (native_plan_make(&plan, job, err) < 0)
		return error_result(err);
	plan.spec.without = without;
	if (sandbox_start(&plan.spec, &booking->sandbox, err) < 0)
		return error_result(err);
	booking->create_ms = clock_ms() - start;
	return 0;
}

/* Whatever goes wrong with a spare, the cold start that follows gives the job its true result or error. */
static int booking_spare(struct spare *spare, const struct job *job, defence_set without, int cancel_fd,
			 struct booking *booking, struct error *err)
{
	double start = clock_ms();

	*booking = (struct booking){ 0 };
	if (spare->sandbox || spare_start(spare, job, without, NULL, err) == 0)
		booking->sandbox = spare_release(spare, job, cancel_fd);
	booking->warm = booking->sandbox;
	if (!booking->warm && booking_cold(job, without, booking, err) < 0)
		return error_result(err);
	booking->create_ms = clock_ms() - start;
	return 0;
}

int booking_warm(const struct job *job, defence_set without, int cancel_fd, struct booking *booking, struct error *err)
{
	struct spare spare = { 0 };

	if (!spare_can_hold(job))
		return booking_cold(job, without, booking, err);
	return booking_spare(&spare, job, without, cancel_fd, booking, err);
}

void booking_wait(const struct booking *booking, const struct exec_io *io, struct exec_result *result)
{
	sandbox_wait(booking->sandbox, io, result);
	result->create_ms = booking->create_ms;
}

struct pool *pool_open(const struct job *usual, const struct strv *language_names)
{
	struct pool *pool = xcalloc(1, sizeof *pool);

	pool->count = LEARNT_SLOTS;
	for (const struct language *language = languages; language->name && pool->count < MOST_SLOTS; language++) {
		struct slot *slot = &pool->slots[pool->count++];
		struct job job = *usual;

		job.language = language;
		spare_shape(&job, &slot->shape);
		slot->wanted = strv_contains(language_names, language->name) && !job.network && spare_can_hold(&job);
	}
	return pool;
}

static void count_ready(struct pool *pool)
{
	size_t ready = 0;

	for (size_t i = 0; i < pool->count; i++)
		ready += pool->slots[i].spare.ready;
	pool->ready = ready;
}

static struct slot *find_slot(struct pool *pool, const struct job *job)
{
	for (size_t i = 0; i < pool->count; i++)
		if (spare_fits(&pool->slots[i].shape, job))
			return &pool->slots[i];
	return NULL;
}

/* Notes a new kind of job in place of the stalest. It gets a sandbox only if it comes again. */
static void learn(struct pool *pool, const struct job *job)
{
	struct slot *stalest = pool->slots;

	for (size_t i = 1; i < LEARNT_SLOTS; i++)
		if (pool->slots[i].used_at < stalest->used_at)
			stalest = &pool->slots[i];
	spare_discard(&stalest->spare);
	job_free(&stalest->shape);
	*stalest = (struct slot){ .used_at = ++pool->jobs };
	spare_shape(job, &stalest->shape);
	count_ready(pool);
}

int pool_book(struct pool *pool, const struct job *job, int cancel_fd, struct booking *booking, struct error *err)
{
	if (job->network || !spare_can_hold(job))
		return booking_cold(job, 0, booking, err);

	struct slot *slot = find_slot(pool, job);
	if (!slot) {
		learn(pool, job);
		return booking_cold(job, 0, booking, err);
	}
	int r = booking_spare(&slot->spare, job, 0, cancel_fd, booking, err);
	slot->wanted = booking->warm;
	slot->used_at = ++pool->jobs;
	count_ready(pool);
	return r;
}

bool pool_refill(struct pool *pool)
{
	struct slot *chosen = NULL;
	struct error ignored;

	for (struct slot *slot = pool->slots; slot < pool->slots + pool->count; slot++)
		if (slot->wanted && !slot->spare.sandbox && (!chosen || slot->used_at > chosen->used_at))
			chosen = slot;
	if (chosen)
		chosen->wanted = spare_start(&chosen->spare, &chosen->shape, 0, &pool->remains, &ignored) == 0;
	return chosen;
}

void pool_rest(struct pool *pool, int wake_fd)
{
	struct pollfd watched[MOST_SLOTS + 1];

	remains_clear(&pool->remains);
	for (size_t i = 0; i < pool->count; i++)
		watched[i] =
			(struct pollfd){ pool->slots[i].spare.sandbox ? pool->slots[i].spare.channel : -1, POLLIN };
	watched[pool->count] = (struct pollfd){ wake_fd, POLLIN };
	if (poll(watched, pool->count + 1, -1) <= 0)
		return;
	for (size_t i = 0; i < pool->count; i++) {
		struct slot *slot = &pool->slots[i];
		bool was_ready = slot->spare.ready;

		if (!watched[i].revents || spare_listen(&slot->spare))
			continue;
		/* One that was killed as it waited is replaced; one that cannot start would only fail again. */
		slot->wanted = was_ready;
		spare_discard(&slot->spare);
	}
	count_ready(pool);
}

size_t pool_ready(const struct pool *pool)
{
	return pool->ready;
}

void pool_close(struct pool **pool)
{
	if (!*pool)
		return;
	for (size_t i = 0; i < (*pool)->count; i++) {
		spare_discard(&(*pool)->slots[i].spare);
		job_free(&(*pool)->slots[i].shape);
	}
	remains_clear(&(*pool)->remains);
	free(TAKE(*pool));
}

static int run(struct target *target, const struct job *job, const struct exec_io *io, struct exec_result *result,
	       struct error *err)
{
	struct booking booking;

	if (booking_warm(job, 0, io->cancel_fd, &booking, err) < 0)
		return error_result(err);
	booking_wait(&booking, io, result);
	sandbox_destroy(booking.sandbox, result);
	return result->status == EXEC_SANDBOX_ERROR ? error_fail(err, "%s", result->error ?: "the sandbox failed") : 0;
}

const struct target_kind target_pool = {
	.name = "pool",
	.summary = "our sandbox, started ahead with its interpreter waiting",
	.placement = PLACEMENT_ARENA,
	.capabilities = NATIVE_CAPABILITIES | CAN_KEEP_WARM,
	.run = run,
};
