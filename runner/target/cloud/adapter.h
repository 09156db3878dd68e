/* Adapters: programs that speak JSON Lines on their standard streams, as docs/adapters.md describes. */
#pragma once

#include "target/cloud/ops.h"

struct adapter {
	struct adapter *next; /* among the idle */
	pid_t pid, owner;     /* a forked child must not talk to its parent's adapters */
	int to_fd, from_fd, log_fd;
	struct buf pending; /* read, and not yet a whole line */
	struct buf log;	    /* the end of its stderr */
	json_t *hello;	    /* its reply to that */
	bool warm;
	bool broken; /* it ended, or a request went unanswered */
};

struct adapter_wait {
	double timeout_s, grace_s; /* the second: how long to go on waiting once cancelled */
	int cancel_fd;
	struct transcript *transcript; /* gets output events; may be NULL */
};

/* Starts the program in a session of its own, so that Ctrl-C reaches only us. */
int adapter_start(char *const *argv, struct adapter **adapter, struct error *err);

/* Sends a request and gives its reply, which may be an error. Failing leaves the adapter broken. */
int adapter_exchange(struct adapter *adapter, const json_t *request, struct adapter_wait wait, json_t **reply,
		     struct error *err);

/* Ends it and whatever it started, and frees it. NULL is accepted. */
void adapter_stop(struct adapter *adapter);

/* All but `configure`, which sets `argv` and `options` in the account's config. */
int adapter_attach(struct remote *remote, struct error *err);
void adapter_detach(struct remote *remote);
int adapter_warm_up(struct remote *remote, struct error *err);
int adapter_create(struct remote *remote, struct error *err);
int adapter_upload(struct remote *remote, const char *path, const struct buf *bytes, struct error *err);
int adapter_execute(struct remote *remote, const char *command, struct transcript *transcript, struct error *err);
int adapter_destroy(struct remote *remote, const char *id, struct error *err);
int adapter_list(struct remote *remote, const char *label, const char *value, json_t *found, struct error *err);
void adapter_close(struct account *account);

#define ADAPTER_OPS(configure_function)                                                                              \
	{                                                                                                            \
		.configure = (configure_function), .attach = adapter_attach, .detach = adapter_detach,               \
		.warm_up = adapter_warm_up, .create = adapter_create, .upload = adapter_upload,                      \
		.execute = adapter_execute, .destroy = adapter_destroy, .list = adapter_list, .close = adapter_close \
	}

/* Adds the `stdout` and `stderr` of an event or a reply. */
void adapter_take_output(const json_t *message, struct transcript *transcript);
