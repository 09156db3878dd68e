#include "service/workers.h"

#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

struct waiting_item {
	STAILQ_ENTRY(waiting_item) link;
	void *item;
};

struct worker {
	struct workers *workers;
	pthread_t thread;
	struct executor *executor;
	int wake_fd;
	bool resting;
	TAILQ_ENTRY(worker) link;
};

struct workers {
	workers_task *work;
	void *context;
	struct worker *all;
	size_t count, started;

	pthread_mutex_t lock;
	STAILQ_HEAD(, waiting_item) queue;
	TAILQ_HEAD(, worker) resting; /* the longest first, since its pool is the likeliest to be ready */
	bool winding_down, finishing;
};

static void *take_item(struct workers *workers)
{
	AUTO_FREE struct waiting_item *first = STAILQ_FIRST(&workers->queue);

	if (!first)
		return NULL;
	STAILQ_REMOVE_HEAD(&workers->queue, link);
	return first->item;
}

static void stop_resting(struct worker *worker)
{
	if (worker->resting)
		TAILQ_REMOVE(&worker->workers->resting, worker, link);
	worker->resting = false;
}

/* Whether a sandbox that is warmed now is likely to be used. */
static bool expects_work(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	bool expected = !workers->winding_down || !STAILQ_EMPTY(&workers->queue);
	pthread_mutex_unlock(&workers->lock);
	return expected;
}

/* Returns the next item, or NULL when the workers are finishing and none is left. */
static void *await_item(struct worker *worker)
{
	struct workers *workers = worker->workers;
	eventfd_t wakes;

	for (bool tidy = false;;) {
		pthread_mutex_lock(&workers->lock);
		void *item = take_item(workers);
		bool done = item || workers->finishing, refill = !workers->winding_down;
		if (done) {
			stop_resting(worker);
		} else if (tidy && !worker->resting) {
			TAILQ_INSERT_TAIL(&workers->resting, worker, link);
			worker->resting = true;
		}
		pthread_mutex_unlock(&workers->lock);
		if (done)
			return item;
		if (!tidy) {
			tidy = !target_tidy(executor_target(worker->executor), refill);
			continue;
		}
		target_rest(executor_target(worker->executor), worker->wake_fd);
		eventfd_read(worker->wake_fd, &wakes);
		tidy = false;
	}
}

static void *work_on(void *argument)
{
	struct worker *worker = argument;
	struct workers *workers = worker->workers;

	for (void *item; (item = await_item(worker));) {
		workers->work(workers->context, worker->executor, (size_t)(worker - workers->all), item);
		sched_yield(); /* whoever waits for the result may have been woken on this processor */
		target_tidy(executor_target(worker->executor), expects_work(workers));
	}
	/* Its sandboxes would die with this thread, and could not be removed in good order after it. */
	executor_close(&worker->executor);
	return NULL;
}

static int start_worker(struct worker *worker, const struct executor_options *options, struct error *err)
{
	worker->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (worker->wake_fd < 0)
		return error_set(err, errno, "cannot start a worker");
	if (executor_open(options, &worker->executor, err) < 0)
		return error_result(err);

	int cause = pthread_create(&worker->thread, NULL, work_on, worker);
	return cause ? error_set(err, cause, "cannot start a worker") : 0;
}

/* Each waiting sandbox holds a dozen descriptors of ours, so the usual soft limit would not last for many workers. */
static void allow_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int workers_start(size_t count, const struct executor_options *options, workers_task *work, void *context,
		  struct workers **workers, struct error *err)
{
	__attribute__((cleanup(workers_finish))) struct workers *made = xmalloc(sizeof *made);

	*made = (struct workers){ .work = work,
				  .context = context,
				  .all = xcalloc(count, sizeof *made->all),
				  .lock = PTHREAD_MUTEX_INITIALIZER };
	allow_descriptors();
	STAILQ_INIT(&made->queue);
	TAILQ_INIT(&made->resting);
	for (; made->started < count; made->started++) {
		struct worker *worker = &made->all[made->count++];

		worker->workers = made;
		if (start_worker(worker, options, err) < 0)
			return error_result(err);
	}
	*workers = TAKE(made);
	return 0;
}

void workers_add(struct workers *workers, void *item)
{
	struct waiting_item *waiting = xmalloc(sizeof *waiting);

	waiting->item = item;
	pthread_mutex_lock(&workers->lock);
	STAILQ_INSERT_TAIL(&workers->queue, waiting, link);
	struct worker *worker = TAILQ_FIRST(&workers->resting);
	if (worker)
		stop_resting(worker);
	pthread_mutex_unlock(&workers->lock);
	if (worker)
		eventfd_write(worker->wake_fd, 1);
}

size_t workers_ready(const struct workers *workers)
{
	size_t ready = 0;

	for (size_t i = 0; i < workers->count; i++)
		ready += target_ready(executor_target(workers->all[i].executor));
	return ready;
}

void workers_wind_down(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	workers->winding_down = true;
	pthread_mutex_unlock(&workers->lock);
}

void workers_finish(struct workers **workers)
{
	struct workers *ending = *workers;

	if (!ending)
		return;
	pthread_mutex_lock(&ending->lock);
	ending->winding_down = ending->finishing = true;
	pthread_mutex_unlock(&ending->lock);
	for (size_t i = 0; i < ending->started; i++)
		eventfd_write(ending->all[i].wake_fd, 1);
	for (size_t i = 0; i < ending->started; i++)
		pthread_join(ending->all[i].thread, NULL);
	for (size_t i = 0; i < ending->count; i++) {
		executor_close(&ending->all[i].executor);
		fd_close(&ending->all[i].wake_fd);
	}
	free(ending->all);
	free(TAKE(*workers));
}

size_t workers_usual_count(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}
