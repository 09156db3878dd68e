/* Worker threads, each with an executor of its own, that take items from one queue in order. */
#pragma once

#include "service/executor.h"

#define CREW_MOST_WORKERS 1024

/* Runs on the worker's thread, and owns the item. Workers count from 0. */
typedef void crew_work(void *context, struct executor *executor, size_t worker, void *item);

struct crew;

/* The workers start with the caller's signal mask, and fill their pools while they have nothing to do. */
int crew_start(size_t workers, const struct executor_options *options, crew_work *work, void *context,
	       struct crew **crew, struct error *err);

/* The queue has no bound: that is the caller's to keep. Any thread may add, a worker too. */
void crew_add(struct crew *crew, void *item);

/* How many warm sandboxes are waiting. */
size_t crew_ready(const struct crew *crew);

/* Says that no more work is expected, so that no sandbox is warmed in vain. */
void crew_wind_down(struct crew *crew);

/* Waits until every item is done and every sandbox is gone. */
void crew_finish(struct crew **crew);

/* The number of processors that we may use. */
size_t crew_usual_size(void);
