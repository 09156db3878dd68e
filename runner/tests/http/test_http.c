#include <criterion/criterion.h>

#include "http/http.h"

TestSuite(http, .timeout = 30);

static double wait_for(const char *headers)
{
	AUTO_RESPONSE struct http_response response = { 0 };

	strv_split(&response.headers, headers, "\n");
	return http_retry_after(&response);
}

Test(http, retry_after_in_all_its_forms)
{
	cr_expect_eq(wait_for("RETRY-AFTER: 1.5"), 1.5);
	cr_expect_eq(wait_for("Retry-After: 9\nretry-after-ms: 250"), 0.25);
	cr_expect_eq(wait_for("Retry-After: 1\nRetry-After-sandbox-create: 4"), 4);
	cr_expect_eq(wait_for("Retry-After: Sun, 06 Nov 1994 08:49:37 GMT"), 0);
	cr_expect_gt(wait_for("Retry-After: Fri, 01 Jan 2500 00:00:00 GMT"), 1e9);
	cr_expect_eq(wait_for("Retry-After: -3\nRetry-After: soon\nOther: 5"), -1);
}

Test(http, backoff_doubles_up_to_its_cap)
{
	for (unsigned retry = 0; retry < 100; retry++) {
		double full = retry < 4 ? 0.5 * (1 << retry) : 8, wait = http_backoff(retry, 0.5, 8);

		cr_assert(wait >= 0.75 * full && wait <= full, "retry %u waits %f", retry, wait);
	}
}

Test(http, loopback_is_told_from_its_look_alikes)
{
	static const char *const near[] = { "http://127.0.0.1", "http://127.9.9.9:1/a", "https://LocalHost:1?a",
					    "http://[::1]:1", "http://user@localhost/" };
	static const char *const far[] = {
		"http://127.0.0.1.invalid",	"http://localhost.invalid/",   "localhost",
		"http://localhost:1@a.invalid", "http://a.invalid/@localhost", "http://a.invalid\\@localhost",
		"http://a.invalid#@localhost"
	};

	for (size_t i = 0; i < COUNT_OF(near); i++)
		cr_expect(url_is_loopback(near[i]), "%s", near[i]);
	for (size_t i = 0; i < COUNT_OF(far); i++)
		cr_expect_not(url_is_loopback(far[i]), "%s", far[i]);
}

Test(http, only_http_is_spoken)
{
	struct http_request request = { HTTP_REQUEST_INIT, .method = "GET", .url = "file:///dev/null" };
	AUTO_RESPONSE struct http_response response = { 0 };
	struct error err;

	cr_assert_eq(http_send(&request, &response, &err), -EINVAL);
	cr_assert(strstr(err.message, "http://"), "%s", err.message);
}
