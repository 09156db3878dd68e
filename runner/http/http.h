/*
 * An HTTP client over libcurl, which is loaded on first use. Any thread may send; a session belongs to one at a time.
 * Redirects are never followed, so a key goes only where it was addressed, and loopback is never proxied.
 */
#pragma once

#include <stdbool.h>

#include "base/buf.h"
#include "base/strv.h"

/* Keeps connections open between requests. It must not be used on both sides of a fork. */
struct http_session;

/* Takes a piece of the body. Failing ends the transfer with that error. */
typedef int http_receiver(void *context, const char *bytes, size_t length, struct error *err);

/* All of it is borrowed. Start from HTTP_REQUEST_INIT. */
struct http_request {
	const char *method, *url;
	char *const *headers; /* "Name: value", NULL-terminated; may be NULL */
	const char *body;     /* NULL for none */
	size_t body_length;
	double timeout_s;	      /* for the whole exchange */
	size_t most;		      /* bytes of body to keep; more is EFBIG */
	int cancel_fd;		      /* ends the exchange as soon as it is readable, or -1; it is never read */
	double grace_s;		      /* how long an exchange that has begun may go on after that */
	struct http_session *session; /* may be NULL */
	bool once;		      /* use a new connection: libcurl sends a request again if an old one dies */
	http_receiver *receive;	      /* if set, gets the body of a 2xx reply as it comes, and none of it is kept */
	void *context;
};

#define HTTP_REQUEST_INIT .timeout_s = 60, .most = 64 << 20, .cancel_fd = -1

/* A zeroed struct is empty. */
struct http_response {
	int status;	     /* 0 if no reply began */
	struct strv headers; /* "Name: value" */
	struct buf body;
	bool sent; /* false only if the server cannot have seen the request */
};

/*
 * Succeeds whenever a whole reply came, whatever its status. Fails with ECANCELED, ETIMEDOUT, ECONNREFUSED (no
 * connection was made), EFBIG, EIO (it broke) or EINVAL. What `response` held before is released.
 */
int http_send(const struct http_request *request, struct http_response *response, struct error *err);

/* The value of a header, by its name in any letter case, or NULL. */
const char *http_header(const struct http_response *response, const char *name);

void http_response_free(struct http_response *response);

struct http_session *http_session_new(void) NEVER_NULL;
void http_session_free(struct http_session **session);

#define AUTO_RESPONSE __attribute__((cleanup(http_response_free)))
#define AUTO_SESSION __attribute__((cleanup(http_session_free)))

/* Seconds that the reply asks us to wait (`retry-after-ms`, `Retry-After`, `Retry-After-*`), or -1. */
double http_retry_after(const struct http_response *response);

/* The wait before retry number `retry`, from 0: `first_s` doubling up to `most_s`, less up to a quarter at random. */
double http_backoff(unsigned retry, double first_s, double most_s);

/* Waits, or fails with ECANCELED as soon as `cancel_fd` (which may be -1) is readable. */
int http_pause(double seconds, int cancel_fd, struct error *err);

/* Appends text, percent-encoded for a path segment or a query value. */
void url_append_encoded(struct buf *out, const char *text);

/* Whether an http or https URL names this machine: localhost, 127.0.0.0/8 or [::1]. */
bool url_is_loopback(const char *url);
