/* The requests that a provider implements, from which provider.c makes the lifecycle's steps for all of them. */
#pragma once

#include <pthread.h>

#include "config/settings.h"
#include "http/http.h"
#include "target/cloud/provider.h"
#include "target/kind.h"

/* Every sandbox has the first label, set to "1", and the second, set to its remote's `run`. */
#define LABEL_OURS "sandproof"
#define LABEL_RUN "sandproof-run"

/* After Ctrl-C, a create that is under way gets this long to tell us what it made. */
#define CREATE_GRACE_S 5.0

/* A provider's own timeout is this much later than the job's, which the script enforces. */
#define BACKSTOP_S 5

struct adapter;

/* The state of an open target. */
struct account {
	const struct provider_ops *ops;
	const struct target *target;
	json_t *config;	      /* the provider's own; it holds secrets, and is only read after `configure` */
	char *source;	      /* which credentials are in use, for people */
	struct strv withheld; /* variables that must not be sent to this endpoint */
	double patience_s;    /* for one request, and for a sandbox to start or go */

	pthread_mutex_t warm_lock;
	bool warm;
	double warm_up_ms;

	pthread_mutex_t idle_lock;
	struct adapter *idle; /* a list of the adapter processes that no remote holds */
};

/* One thread's connection to an account, and the remote sandbox that it has made, if any. */
struct remote {
	struct account *account;
	const struct job *job; /* NULL unless it is to create a sandbox */
	char run[17];
	char *id;
	unsigned scripts; /* how many were sent to it */
	bool doubtful;	  /* a create may have made a sandbox whose id we were never told */
	bool merged;	  /* commands give one stream, as text */
	bool whole;	  /* the provider takes a whole job, and no script */
	bool input_open;  /* standard input has not ended, so the program must not see an end either */
	unsigned retries;
	int cancel_fd;
	json_t *details; /* the provider's own */
	struct http_session *session;
	struct adapter *adapter;
};

/* Takes what a sandbox prints, and turns it into a result. */
struct transcript;

struct provider_ops {
	/* Fills `config` and `source`. It makes no request. */
	int (*configure)(struct account *account, const struct settings *settings, struct error *err);

	/* Optional: bracket a remote, outside every timed part. */
	int (*attach)(struct remote *remote, struct error *err);
	void (*detach)(struct remote *remote);

	/* Optional: once for an account. */
	int (*warm_up)(struct remote *remote, struct error *err);

	/* Sets `id` as soon as it is known, so that a sandbox that fails to start is removed too. */
	int (*create)(struct remote *remote, struct error *err);
	int (*upload)(struct remote *remote, const char *path, const struct buf *bytes, struct error *err);

	/* Runs a shell command and ends the transcript. If `whole`, the command is NULL and it runs the job. */
	int (*execute)(struct remote *remote, const char *command, struct transcript *transcript, struct error *err);
	int (*destroy)(struct remote *remote, const char *id, struct error *err);

	/* Appends `{id, state, created}` for each sandbox that has this label. */
	int (*list)(struct remote *remote, const char *label, const char *value, json_t *found, struct error *err);

	/* Optional. */
	void (*close)(struct account *account);
};

/* The members of a provider's target_kind. */
int provider_open(struct target *target, const struct provider_ops *ops, struct error *err);
int provider_create(struct instance *instance, const struct job *job, int cancel_fd, struct error *err);
int provider_run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
		 struct error *err);
int provider_destroy(struct instance *instance, struct exec_result *result, struct error *err);
void provider_close(struct target *target);

#define PROVIDER_KIND(kind_name, kind_summary, open_function)                                               \
	{                                                                                                   \
		.name = (kind_name), .summary = (kind_summary), .placement = PLACEMENT_REMOTE,              \
		.capabilities = CAN_ISOLATE | CAN_LIST, .open = (open_function), .create = provider_create, \
		.run = provider_run, .destroy = provider_destroy, .close = provider_close                   \
	}

/* Fails if the key is missing, naming it and `where` to get one. */
int account_use_key(struct account *account, struct setting key, const char *where, struct error *err);

/* Checks an endpoint, which may be unset, and that the key may go there. `usual` is the vendor's own. */
int account_use_endpoint(struct account *account, struct setting key, struct setting endpoint, const char *usual,
			 struct error *err);

/* Copies a value, unless it is NULL, to `config`. */
void account_set(struct account *account, const char *key, const char *value);

json_t *remote_labels(const struct remote *remote);

/* Seconds: the timeout to give the provider for the command, and the sandbox's lifetime. */
int remote_backstop_s(const struct remote *remote);
int remote_lifetime_s(const struct remote *remote);

/* How long to wait for the command's reply. */
double remote_wait_s(const struct remote *remote);

/* Removes every sandbox that bears this remote's label. Returns how many there were. */
int remote_sweep(struct remote *remote, struct error *err);

/* Appends the script that unpacks and supervises the job; it is to be run by bash from a file. */
int script_write(const struct remote *remote, const struct buf *input, struct buf *script, struct error *err);

/* The result is filled as output comes. All three must outlive the transcript. */
struct transcript *transcript_new(const struct remote *remote, const struct exec_io *io,
				  struct exec_result *result) NEVER_NULL;

/* `stream` is 1 or 2; merged output is 1. */
void transcript_add(struct transcript *transcript, int stream, const char *bytes, size_t length);

/* How the provider says that the command ended. */
struct ending {
	int exit_code; /* -1 unless it exited */
	int signal;
	bool timed_out, truncated;
};

int transcript_end(struct transcript *transcript, struct ending ending, struct error *err);
void transcript_free(struct transcript **transcript);
