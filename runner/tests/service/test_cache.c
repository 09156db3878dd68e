#include <criterion/criterion.h>

#include "base/text.h"
#include "service/cache.h"

#define AUTO_CACHE __attribute__((cleanup(cache_free)))

TestSuite(cache, .timeout = 60);

static struct cache_key key_of(const char *job, const char *setting)
{
	json_auto_t *object = json_loads(job, 0, NULL);
	AUTO_SUBMISSION struct submission submission = { .job = JOB_INIT };
	struct error err = { 0 };

	cr_assert_eq(submission_from_json(&submission, object, &err), 0, "%s: %s", job, err.message);
	return cache_key_of(&submission, setting);
}

static void put(struct cache *cache, char name, int64_t bytes, double now_ms)
{
	json_auto_t *result = json_object();

	cache_put(cache, &(struct cache_key){ { name } }, result, bytes, now_ms);
}

static bool has(struct cache *cache, char name, double now_ms)
{
	json_auto_t *result = cache_get(cache, &(struct cache_key){ { name } }, now_ms);

	return result;
}

Test(cache, no_two_jobs_share_a_key)
{
	static const char *const jobs[] = {
		"{\"argv\": [\"a\", \"b\"]}",
		"{\"argv\": [\"ab\"]}",
		"{\"argv\": [\"a\", \"b\", \"\"]}",
		"{\"argv\": [\"a\"], \"stdin\": \"b\"}",
		"{\"argv\": [\"a\"], \"collect\": [\"b\"]}",
		"{\"argv\": [\"a\", \"b=c\"]}",
		"{\"argv\": [\"a\"], \"env\": {\"b\": \"c\"}}",
		"{\"argv\": [\"a\"], \"files\": {\"b\": \"cd\"}}",
		"{\"argv\": [\"a\"], \"files\": {\"bc\": \"d\"}}",
		"{\"argv\": [\"a\"], \"network\": true}",
		"{\"argv\": [\"a\"], \"limits\": {\"timeout\": 29}}",
		"{\"argv\": [\"a\"]}",
		"{\"language\": \"bash\", \"code\": \"a\"}",
		"{\"language\": \"python\", \"code\": \"a\"}",
	};

	for (size_t a = 0; a < COUNT_OF(jobs); a++) {
		struct cache_key key = key_of(jobs[a], "policy");

		cr_expect(!text_equal(key.hex, key_of(jobs[a], "another").hex));
		for (size_t b = 0; b < COUNT_OF(jobs); b++)
			cr_expect_eq(text_equal(key.hex, key_of(jobs[b], "policy").hex), a == b, "%zu, %zu", a, b);
	}
}

Test(cache, evicts_by_bytes_in_order_of_use)
{
	AUTO_CACHE struct cache *cache = cache_new(&(struct cache_limits){ .entries = 10, .bytes = 30, .ttl_s = 1 });

	put(cache, 'a', 10, 0);
	put(cache, 'b', 10, 0);
	put(cache, 'c', 10, 0);
	put(cache, 'c', 10, 0);
	put(cache, 'x', 31, 0);
	cr_expect(has(cache, 'a', 0) && !has(cache, 'x', 0));
	put(cache, 'd', 11, 0);
	cr_expect(has(cache, 'a', 0) && has(cache, 'd', 0) && !has(cache, 'b', 0) && !has(cache, 'c', 0));
}

Test(cache, use_does_not_prolong_life)
{
	AUTO_CACHE struct cache *cache = cache_new(&(struct cache_limits){ .entries = 10, .bytes = 99, .ttl_s = 1 });

	put(cache, 'a', 10, 0);
	put(cache, 'b', 10, 500);
	cr_expect(has(cache, 'a', 999));
	cr_expect(!has(cache, 'a', 1000) && has(cache, 'b', 1000));
}

Test(cache, admits_only_programs_that_exited_by_themselves)
{
	for (const char *const *status = execution_statuses; *status; status++) {
		json_auto_t *exited = json_pack("{ss si}", "status", *status, "exit_code", 1);
		json_auto_t *killed = json_pack("{ss sn}", "status", *status, "exit_code");

		cr_expect_eq(cache_admits(exited), text_equal(*status, "ok") || text_equal(*status, "failed"));
		cr_expect(!cache_admits(killed));
	}
}
