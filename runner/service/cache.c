#include "service/cache.h"

#include <search.h>
#include <sys/queue.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

const struct cache_limits cache_limits_default = { .entries = 1000, .bytes = 64 * MIB, .ttl_s = 3600 };

struct kept {
	struct cache_key key; /* first, so that a key can stand for an entry in the tree */
	json_t *result;
	int64_t bytes;
	double expires_ms;
	TAILQ_ENTRY(kept) use, age;
};

struct cache {
	struct cache_limits limits;
	void *tree;
	TAILQ_HEAD(, kept) by_use, by_age; /* the next to go is first */
	int64_t entries, bytes, evictions, expirations;
};

struct cache_key cache_key_of(const struct submission *submission, const char *setting)
{
	AUTO_BUF struct buf text = { 0 };
	struct cache_key key;

	buf_append(&text, setting, strlen(setting) + 1);
	job_pack(&submission->job, &text);
	job_pack_list(&submission->collect, &text);
	tests_pack(&submission->tests, &text);
	sha256_hex(text.data, text.length, key.hex);
	return key;
}

bool cache_admits(const json_t *result)
{
	const char *status = json_get_text(result, "status", NULL);
	const json_t *tests = json_object_get(result, "tests");

	if (text_equal(status, STATUS_COMPILE_ERROR))
		return cache_admits(json_object_get(result, "compile"));
	for (size_t i = 0; i < json_array_size(tests); i++)
		if (!cache_admits(json_array_get(tests, i)))
			return false;
	if (json_array_size(tests) > 0)
		return true;
	return (text_equal(status, "ok") || text_equal(status, "failed")) && json_get_int(result, "exit_code", -1) >= 0;
}

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct cache_key));
}

static struct kept *find(const struct cache *cache, const struct cache_key *key)
{
	struct kept **node = tfind(key, &cache->tree, compare_keys);

	return node ? *node : NULL;
}

static void drop(struct cache *cache, struct kept *entry)
{
	tdelete(entry, &cache->tree, compare_keys);
	TAILQ_REMOVE(&cache->by_use, entry, use);
	TAILQ_REMOVE(&cache->by_age, entry, age);
	cache->entries--;
	cache->bytes -= entry->bytes;
	json_decref(entry->result);
	free(entry);
}

static void expire(struct cache *cache, double now_ms)
{
	for (struct kept *oldest; (oldest = TAILQ_FIRST(&cache->by_age)) && oldest->expires_ms <= now_ms;) {
		drop(cache, oldest);
		cache->expirations++;
	}
}

struct cache *cache_new(const struct cache_limits *limits)
{
	struct cache *cache = xcalloc(1, sizeof *cache);

	cache->limits = *limits;
	TAILQ_INIT(&cache->by_use);
	TAILQ_INIT(&cache->by_age);
	return cache;
}

void cache_free(struct cache **cache)
{
	if (*cache)
		cache_clear(*cache);
	free(TAKE(*cache));
}

json_t *cache_get(struct cache *cache, const struct cache_key *key, double now_ms)
{
	expire(cache, now_ms);

	struct kept *entry = find(cache, key);
	if (!entry)
		return NULL;
	TAILQ_REMOVE(&cache->by_use, entry, use);
	TAILQ_INSERT_TAIL(&cache->by_use, entry, use);
	return json_incref(entry->result);
}

void cache_put(struct cache *cache, const struct cache_key *key, json_t *result, int64_t bytes, double now_ms)
{
	struct kept *entry = find(cache, key);

	if (entry)
		drop(cache, entry);
	if (bytes > cache->limits.bytes)
		return;
	expire(cache, now_ms);
	for (; cache->entries >= cache->limits.entries || cache->bytes + bytes > cache->limits.bytes;
	     cache->evictions++)
		drop(cache, TAILQ_FIRST(&cache->by_use));
	entry = xmalloc(sizeof *entry);
	*entry = (struct kept){ .key = *key, .bytes = bytes, .expires_ms = now_ms + 1e3 * cache->limits.ttl_s };
	if (!tsearch(entry, &cache->tree, compare_keys)) {
		free(entry);
		return;
	}
	entry->result = json_incref(result);
	TAILQ_INSERT_TAIL(&cache->by_use, entry, use);
	TAILQ_INSERT_TAIL(&cache->by_age, entry, age);
	cache->entries++;
	cache->bytes += bytes;
}

int64_t cache_clear(struct cache *cache)
{
	int64_t count = cache->entries;

	while (!TAILQ_EMPTY(&cache->by_age))
		drop(cache, TAILQ_FIRST(&cache->by_age));
	return count;
}

json_t *cache_describe(struct cache *cache, double now_ms)
{
	expire(cache, now_ms);
	return json_pack("{sI sI so sI sI sI sI}", "max_entries", (json_int_t)cache->limits.entries, "max_bytes",
			 (json_int_t)cache->limits.bytes, "ttl_s", json_from_measure(cache->limits.ttl_s), "entries",
			 (json_int_t)cache->entries, "bytes", (json_int_t)cache->bytes, "evictions",
			 (json_int_t)cache->evictions, "expirations", (json_int_t)cache->expirations);
}
