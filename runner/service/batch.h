/* The service behind JSON Lines: jobs and requests are read from one descriptor, and answers written to another. */
#pragma once

#include "service/service.h"

/* A job's line, less its `id`: an order and `cache`. */
extern const struct field batch_job_fields[];

/* What `op` may be; NULL-terminated. */
extern const char *const batch_ops[];

struct batch_options {
	struct service_options service;
	int in_fd, out_fd;
	int stop_fd;		    /* once it is readable, running jobs have the grace period and no other begins */
	const struct strv *collect; /* for jobs that name none of their own */
	const char *metrics_path, *prometheus_path; /* kept up to date; either may be NULL */
};

/*
 * Serves until the input ends or it is stopped, and every job has its result. `*metrics` is the caller's, and is set
 * if serving began at all, even when this then fails because the input, the output or a file did.
 */
int batch_serve(const struct batch_options *options, json_t **metrics, struct error *err);
