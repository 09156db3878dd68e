/* Results by the hash of all that affects them. It has no lock, and is told the time. */
#pragma once

#include "base/encoding.h"
#include "service/executor.h"

struct cache_limits {
	int64_t entries, bytes;
	double ttl_s;
};

extern const struct cache_limits cache_limits_default;

struct cache_key {
	char hex[SHA256_HEX_SIZE];
};

/* `setting` is whatever else decides a result, such as the target and the policy. The submission's id plays no part. */
struct cache_key cache_key_of(const struct submission *submission, const char *setting);

/* Whether the program ended by itself. One that met a limit or a fault might well end otherwise next time. */
bool cache_admits(const json_t *result);

struct cache;

struct cache *cache_new(const struct cache_limits *limits) NEVER_NULL;
void cache_free(struct cache **cache);

/* A new reference to the result, which nobody may change; or NULL. */
json_t *cache_get(struct cache *cache, const struct cache_key *key, double now_ms);

/* Keeps a reference, and evicts the least recently used to make room. A result too large to fit is not kept. */
void cache_put(struct cache *cache, const struct cache_key *key, json_t *result, int64_t bytes, double now_ms);

/* Returns how many entries there were. */
int64_t cache_clear(struct cache *cache);

/* The limits, and `entries`, `bytes`, `evictions` and `expirations`. */
json_t *cache_describe(struct cache *cache, double now_ms) NEVER_NULL;
