#include "service/crew.h"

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
	struct crew *crew;
	pthread_t thread;
	struct executor *executor;
	int wake_fd;
	bool resting;
	TAILQ_ENTRY(worker) link;
};

struct crew {
	crew_work *work;
	void *context;
	struct worker *workers;
	size_t count, started;

	pthread_mutex_t lock;
	STAILQ_HEAD(, waiting_item) queue;
	TAILQ_HEAD(, worker) resting; /* the longest first, since its pool is the likeliest to be ready */
	bool winding_down, finishing;
};

static void *take_item(struct crew *crew)
{
	AUTO_FREE struct waiting_item *first = STAILQ_FIRST(&crew->queue);

	if (!first)
		return NULL;
	STAILQ_REMOVE_HEAD(&crew->queue, link);
	return first->item;
}

static void stop_resting(struct worker *worker)
{
	if (worker->resting)
		TAILQ_REMOVE(&worker->crew->resting, worker, link);
	worker->resting = false;
}

/* Whether a sandbox that is warmed now is likely to be used. */
static bool expects_work(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	bool expected = !crew->winding_down || !STAILQ_EMPTY(&crew->queue);
	pthread_mutex_unlock(&crew->lock);
	return expected;
}

/* Returns the next item, or NULL when the crew is finishing and none is left. */
static void *await_item(struct worker *worker)
{
	struct crew *crew = worker->crew;
	eventfd_t wakes;

	for (bool tidy = false;;) {
		pthread_mutex_lock(&crew->lock);
		void *item = take_item(crew);
		bool done = item || crew->finishing, refill = !crew->winding_down;
		if (done) {
			stop_resting(worker);
		} else if (tidy && !worker->resting) {
			TAILQ_INSERT_TAIL(&crew->resting, worker, link);
			worker->resting = true;
		}
		pthread_mutex_unlock(&crew->lock);
		if (done)
			return item;
		if (!tidy) {
			tidy = !executor_tidy(worker->executor, refill);
			continue;
		}
		executor_rest(worker->executor, worker->wake_fd);
		eventfd_read(worker->wake_fd, &wakes);
		tidy = false;
	}
}

static void *work_on(void *argument)
{
	struct worker *worker = argument;
	struct crew *crew = worker->crew;

	for (void *item; (item = await_item(worker));) {
		crew->work(crew->context, worker->executor, (size_t)(worker - crew->workers), item);
		sched_yield(); /* whoever waits for the result may have been woken on this processor */
		executor_tidy(worker->executor, expects_work(crew));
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

int crew_start(size_t workers, const struct executor_options *options, crew_work *work, void *context,
	       struct crew **crew, struct error *err)
{
	__attribute__((cleanup(crew_finish))) struct crew *made = xmalloc(sizeof *made);

	*made = (struct crew){ .work = work,
			       .context = context,
			       .workers = xcalloc(workers, sizeof *made->workers),
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	allow_descriptors();
	STAILQ_INIT(&made->queue);
	TAILQ_INIT(&made->resting);
	for (; made->started < workers; made->started++) {
		struct worker *worker = &made->workers[made->count++];

		worker->crew = made;
		if (start_worker(worker, options, err) < 0)
			return error_result(err);
	}
	*crew = TAKE(made);
	return 0;
}

void crew_add(struct crew *crew, void *item)
{
	struct waiting_item *waiting = xmalloc(sizeof *waiting);

	waiting->item = item;
	pthread_mutex_lock(&crew->lock);
	STAILQ_INSERT_TAIL(&crew->queue, waiting, link);
	struct worker *worker = TAILQ_FIRST(&crew->resting);
	if (worker)
		stop_resting(worker);
	pthread_mutex_unlock(&crew->lock);
	if (worker)
		eventfd_write(worker->wake_fd, 1);
}

size_t crew_ready(const struct crew *crew)
{
	size_t ready = 0;

	for (size_t i = 0; i < crew->count; i++)
		ready += executor_ready(crew->workers[i].executor);
	return ready;
}

void crew_wind_down(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	crew->winding_down = true;
	pthread_mutex_unlock(&crew->lock);
}

void crew_finish(struct crew **crew)
{
	struct crew *ending = *crew;

	if (!ending)
		return;
	pthread_mutex_lock(&ending->lock);
	ending->winding_down = ending->finishing = true;
	pthread_mutex_unlock(&ending->lock);
	for (size_t i = 0; i < ending->started; i++)
		eventfd_write(ending->workers[i].wake_fd, 1);
	for (size_t i = 0; i < ending->started; i++)
		pthread_join(ending->workers[i].thread, NULL);
	for (size_t i = 0; i < ending->count; i++) {
		executor_close(&ending->workers[i].executor);
		fd_close(&ending->workers[i].wake_fd);
	}
	free(ending->workers);
	free(TAKE(*crew));
}

size_t crew_usual_size(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}
