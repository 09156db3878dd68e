/*
 * Requests to a provider's REST interface, with its rules for trying again. A call borrows all that it names. An error
 * says what could not be done, with the status and a redacted excerpt of the reply.
 */
#pragma once

#include "target/cloud/ops.h"

/* What it would mean to send a request twice. */
enum repeat {
	REPEAT_FREELY,
	REPEAT_DELETE, /* freely, and also on a conflict; "not found" is success */
	REPEAT_CREATE, /* only if it was refused, or a search by label finds that it made nothing */
	REPEAT_NEVER,  /* only if it was refused */
};

struct rest_call {
	const char *what; /* completes "cannot ..." */
	const char *method, *url;
	const struct strv *headers;
	const json_t *json;	/* the body, or */
	const struct buf *body; /* the body, with its `content_type` */
	const char *content_type;
	enum repeat repeat;
	double timeout_s; /* 0 for the account's patience */
	size_t most;	  /* 0 for the client's usual limit */
	http_receiver *receive;
	void *context;
};

/* Fails unless the reply is 2xx. `response` holds the last one either way. */
int rest_send(struct remote *remote, const struct rest_call *call, struct http_response *response, struct error *err);

/* The same, and parses the reply. `response` may be NULL. */
int rest_json(struct remote *remote, const struct rest_call *call, struct http_response *response, json_t **reply,
	      struct error *err);

/* `base` without its final slashes, then `path`, then `id` percent-encoded. The caller frees it. */
char *rest_url(const char *base, const char *path, const char *id) NEVER_NULL;

/* A multipart/form-data body. A zeroed struct is empty. */
struct form {
	struct buf body;
	char content_type[96];
};

/* `file_name` is NULL for a plain field. The boundary is made of the remote's random `run`. */
void form_add(struct form *form, const struct remote *remote, const char *name, const char *file_name,
	      const char *bytes, size_t length);
void form_end(struct form *form, const struct remote *remote);

/* Appends one page to `found`, and replaces the cursor with that of the next page, or with nothing. */
typedef int rest_pager(struct remote *remote, const char *label, const char *value, struct buf *cursor, json_t *found,
		       struct error *err);

/* Reads every page. */
int rest_list(struct remote *remote, rest_pager *read_page, const char *label, const char *value, json_t *found,
	      struct error *err);

/* Appends a sandbox, unless its id is empty. The others may be NULL. */
void rest_add_found(json_t *found, const char *id, const char *state, const char *created);
