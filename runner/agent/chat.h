/* A client for the chat completions of any OpenAI-compatible endpoint. */
#pragma once

#include <jansson.h>

#include "http/http.h"

#define CHAT_USUAL_MODEL "gpt-4o-mini"

/* The spellings of the limit on a reply's length, the usual one first; NULL-terminated. */
extern const char *const chat_token_fields[];

/* Start from CHAT_SETTINGS_INIT. Threads may share it once it is loaded. */
struct chat_settings {
	char *url; /* of the completions; NULL if no endpoint is set */
	char *model;
	struct strv headers;
	bool key_is_secret; /* false for a placeholder too short to tell from ordinary words in code */
	long max_tokens;    /* 0 to send none */
	size_t token_field;
	double temperature; /* negative to send none */
	double timeout_s;
	long retries; /* of one request */
};

#define CHAT_SETTINGS_INIT                                        \
	{                                                         \
		.temperature = -1, .timeout_s = 600, .retries = 2 \
	}

/* Reads the endpoint, key and model from the settings. The flags, which may be NULL, outrank those. */
int chat_settings_load(struct chat_settings *settings, const char *base_url_flag, const char *model_flag,
		       struct error *err);

/* Fails, saying how to set one, if there is no endpoint. */
int chat_settings_require(const struct chat_settings *settings, struct error *err);

void chat_settings_free(struct chat_settings *settings);

/* One conversation's connection and counts. Set `settings` and `cancel_fd`, and zero the rest. */
struct chat {
	const struct chat_settings *settings;
	int cancel_fd;
	struct http_session *session;
	bool swapped_token_field;
	json_int_t requests, prompt_tokens, completion_tokens, total_tokens;
};

/*
 * Appends the model's next message to `text`, and says whether it was cut off. Fails with ECANCELED, or for an error
 * that outlasts the retries, or a refusal. The message of an error never holds the key.
 */
int chat_complete(struct chat *chat, json_t *messages, struct buf *text, bool *cut_off, struct error *err);

void chat_close(struct chat *chat);
