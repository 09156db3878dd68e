#include "service/workers.h"

#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"

struct waiting_item {
	STAILQ_ENTRY(waiting_item) link;
	void *item;
	uint64_t number;
	struct lane *lane; /* or NULL */
};

STAILQ_HEAD(queue, waiting_item);

/* It exists while one of its items is in the workers' queue or being done. The others wait here. */
struct lane {
	char *name;
	struct queue waiting;
	LIST_ENTRY(lane) link;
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
	struct queue queue;
	uint64_t added;
	LIST_HEAD(, lane) lanes;
	TAILQ_HEAD(, worker) resting; /* the longest first, since its pool is the likeliest to be ready */
	bool winding_down, finishing;
};

static struct waiting_item *take_item(struct queue *queue)
{
	struct waiting_item *first = STAILQ_FIRST(queue);

	if (first)
		STAILQ_REMOVE_HEAD(queue, link);
	return first;
}

/* Returns false if the item has been left to wait there. Needs the lock. */
static bool enter_lane(struct workers *workers, const char *name, struct waiting_item *waiting)
{
	for (waiting->lane = LIST_FIRST(&workers->lanes); waiting->lane;
	     waiting->lane = LIST_NEXT(waiting->lane, link)) {
		if (text_equal(waiting->lane->name, name)) {
			STAILQ_INSERT_TAIL(&waiting->lane->waiting, waiting, link);
			return false;
		}
	}
	waiting->lane = xmalloc(sizeof *waiting->lane);
	waiting->lane->name = xstrdup(name);
	STAILQ_INIT(&waiting->lane->waiting);
	LIST_INSERT_HEAD(&workers->lanes, waiting->lane, link);
	return true;
}

/* Gives it the place that it would have had by its arrival. */
static void insert_in_order(struct queue *queue, struct waiting_item *item)
{
	struct waiting_item *before = NULL;

	for (struct waiting_item *at = STAILQ_FIRST(queue); at && at->number < item->number; at = STAILQ_NEXT(at, link))
		before = at;
	if (before)
		STAILQ_INSERT_AFTER(queue, before, item, link);
	else
		STAILQ_INSERT_HEAD(queue, item, link);
}

static void leave_lane(struct workers *workers, struct lane *lane)
{
	pthread_mutex_lock(&workers->lock);
	struct waiting_item *next = take_item(&lane->waiting);
	if (next) {
		insert_in_order(&workers->queue, next);
	} else {
		LIST_REMOVE(lane, link);
		free(lane->name);
		free(lane);
	}
	pthread_mutex_unlock(&workers->lock);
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
static struct waiting_item *await_item(struct worker *worker)
{
	struct workers *workers = worker->workers;
	eventfd_t wakes;

	for (bool tidy = false;;) {
		pthread_mutex_lock(&workers->lock);
		struct waiting_item *item = take_item(&workers->queue);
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

	for (struct waiting_item *next; (next = await_item(worker)); free(next)) {
		workers->work(workers->context, worker->executor, (size_t)(worker - workers->all), next->item);
		if (next->lane)
			leave_lane(workers, next->lane);
		sched_yield(); /* whoever waits for the result may have been woken on this processor */
		target_tidy(executor_target(worker->executor), expects_work(workers));
	}
	/* Its sandboxes would die with this thread, and could not be removed in good order after it. */
	executor_close(&worker->executor);
	return NULL;
}

static int open_worker(struct worker *worker, const struct executor_options *options, struct error *err)
{
	worker->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (worker->wake_fd < 0)
		return error_set(err, errno, "cannot start a worker");
	if (executor_open(options, &worker->executor, err) < 0)
		return error_result(err);
	return executor_prepare_for_threads(worker->executor, err);
}

static int start_worker(struct worker *worker, int stop_fd, struct error *err)
{
	if (target_await_warm(executor_target(worker->executor), stop_fd ?: -1, err) < 0)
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
	/* All before any is started, so that nothing forks beside a thread, and parents load modules side by side. */
	while (made->count < count) {
		struct worker *worker = &made->all[made->count++];

		worker->workers = made;
		if (open_worker(worker, options, err) < 0)
			return error_result(err);
	}
	for (; made->started < count; made->started++)
		if (start_worker(&made->all[made->started], options->stop_fd, err) < 0)
			return error_result(err);
	*workers = TAKE(made);
	return 0;
}

void workers_add(struct workers *workers, const char *lane, void *item)
{
	struct waiting_item *waiting = xcalloc(1, sizeof *waiting);

	waiting->item = item;
	pthread_mutex_lock(&workers->lock);
	waiting->number = workers->added++;
	bool ready = !lane || enter_lane(workers, lane, waiting);
	if (ready)
		STAILQ_INSERT_TAIL(&workers->queue, waiting, link);
	struct worker *worker = ready ? TAILQ_FIRST(&workers->resting) : NULL;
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
