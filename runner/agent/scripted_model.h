/*
 * A stand-in for an OpenAI-compatible endpoint: real HTTP on loopback, from a thread of ours, with replies from a
 * script. It insists on its own key and on a well-formed request, as a real endpoint would, and records what it got.
 */
#pragma once

#include "base/memory.h"
#include "config/schema.h"

/* An item of a script, and of the requests that were recorded. */
extern const struct field scripted_reply_field, scripted_request_field;

struct scripted_model;

/* `replies` is in normal form, may be NULL, and is borrowed. They are given in order, one to each good request. */
int scripted_model_start(const json_t *replies, struct scripted_model **model, struct error *err);

/* The base URL, and a key made for this model alone. */
const char *scripted_model_url(const struct scripted_model *model);
const char *scripted_model_key(const struct scripted_model *model);

/* Stops serving, and returns the requests, which the caller owns. */
json_t *scripted_model_finish(struct scripted_model *model) NEVER_NULL;

void scripted_model_free(struct scripted_model **model);

#define AUTO_SCRIPTED_MODEL __attribute__((cleanup(scripted_model_free)))
