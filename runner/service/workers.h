/* Worker threads, each with an executor of its own, that take items from one queue in order. */
#pragma once

#include "service/executor.h"

#define WORKERS_MOST 1024

/* Runs on the worker's thread, and owns the item. Workers count from 0. */
typedef void workers_task(void *context, struct executor *executor, size_t worker, void *item);

struct workers;

/* The workers start with the caller's signal mask, and fill their pools while they have nothing to do. */
int workers_start(size_t count, const struct executor_options *options, workers_task *work, void *context,
		  struct workers **workers, struct error *err);

/*
 * Items of one `lane` are done one after another, in order, while others pass them; NULL is no lane. The queue has no
 * bound: that is the caller's to keep. Any thread may add, a worker too.
 */
void workers_add(struct workers *workers, const char *lane, void *item);

/* How many warm sandboxes are waiting. */
size_t workers_ready(const struct workers *workers);

/* Says that no more work is expected, so that no sandbox is warmed in vain. */
void workers_wind_down(struct workers *workers);

/* Waits until every item is done and every sandbox is gone. */
void workers_finish(struct workers **workers);
