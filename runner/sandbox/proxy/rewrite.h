/*
 * Reads one HTTP/1 message, and writes it anew. None of the program's bytes go out as they came, outside a body or a
 * tunnel, so a server cannot find another host or a second request in them where we found none. http-parser parses.
 */
#pragma once

#include <http_parser.h>

#include "base/buf.h"
#include "sandbox/proxy/hosts.h"

#define LONGEST_HEAD 65536

struct rewrite {
	http_parser parser;
	struct buf start;	/* a request's target, or a response's reason */
	struct buf name, value; /* of the field that is being read */
	struct buf fields;	/* the lines to pass on */
	struct buf host;	/* what the Host field said */
	struct buf body;	/* what has come of a request's, ready to send; the caller empties it */
	size_t head_length;
	bool in_value, has_head;
	bool complete; /* a response is as soon as it has its head: its body is the caller's to pass on */
};

void rewrite_begin(struct rewrite *message, enum http_parser_type type);

/* Returns how many bytes it took: all, unless the message ended. -1 if it is malformed, or its head is too long. */
ssize_t rewrite_feed(struct rewrite *message, const char *bytes, size_t length);

void rewrite_free(struct rewrite *message);

#define AUTO_REWRITE __attribute__((cleanup(rewrite_free)))

/* The rest need `has_head`. */

enum request_kind {
	REQUEST_UNSUPPORTED, /* neither a CONNECT nor for an http:// URL */
	REQUEST_ODD_HOST,    /* destination_set_host refuses its host */
	REQUEST_TUNNEL,
	REQUEST_PLAIN,
};

enum request_kind rewrite_destination(const struct rewrite *request, struct destination *destination);

/*
 * The head of a REQUEST_PLAIN, which asks the server to close afterwards. `for_proxy` is NULL if it goes to the server
 * itself, and otherwise holds the lines to add for another proxy.
 */
void rewrite_request_head(const struct rewrite *request, const char *for_proxy, defence_set without, struct buf *out);

/* Whether another response follows this one. */
bool rewrite_is_interim(const struct rewrite *response);

/* Tells the program that the connection serves no second request. */
void rewrite_response_head(const struct rewrite *response, struct buf *out);
