/* The proxy's decisions about names and addresses. Nothing here opens a socket. */
#include <criterion/criterion.h>
#include <string.h>

#include "sandbox/proxy/log.h"
#include "sandbox/proxy/upstream.h"

TestSuite(hosts, .timeout = 60);

static struct destination to(const char *host, unsigned port)
{
	struct destination destination = { .port = port };

	cr_assert(destination_set_host(&destination, host, strlen(host)), "%s", host);
	return destination;
}

Test(hosts, a_rule_covers_its_own_host_in_every_spelling_and_no_other)
{
	static const struct {
		const char *rule, *host;
		unsigned port;
		bool covered;
	} cases[] = {
		{ "a.test", "a.test", 1, true },
		{ "A.test.", "a.TEST.", 1, true },
		{ "a.test", "xa.test", 1, false },
		{ "a.test", "x.a.test", 1, false },
		{ "a.test", "a.test.x.test", 1, false },
		{ "*.a.test", "x.y.a.test", 1, true },
		{ "*.a.test", "a.test", 1, false },
		{ "*.a.test", "xa.test", 1, false },
		{ "*.a.test:443", "x.a.test", 443, true },
		{ "a.test:443", "a.test", 80, false },
		{ "192.0.2.1:80", "::ffff:c000:201", 80, true },
		{ "192.0.2.1", "192.0.2.10", 80, false },
		{ "2001:db8::1", "2001:DB8:0::1", 80, true },
		{ "[2001:db8::1]:443", "2001:db8::1", 443, true },
		{ "[2001:db8::1]:443", "2001:db8::1", 80, false },
	};
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_STRV struct strv rules = { 0 };
		const struct destination destination = to(cases[i].host, cases[i].port);

		cr_assert_eq(hosts_add(&rules, cases[i].rule, &err), 0, "%s", cases[i].rule);
		cr_expect_eq(hosts_cover(&rules, &destination, false), cases[i].covered, "%s %s", cases[i].rule,
			     cases[i].host);
	}
}

Test(hosts, what_is_not_plainly_a_host_is_refused)
{
	static const char *const rules[] = {
		"",
		"*",
		"*.",
		"a.*.test",
		"*a.test",
		".a.test",
		"a..test",
		"a.test..",
		"a.test:",
		"a.test:0",
		"a.test:65536",
		"a.test:+1",
		"a.test/",
		"http://a.test",
		"a.test,b.test",
		"a b",
		"[a.test]",
		"[::1",
		"[::1]1",
		"fe80::1%lo",
		"*.192.0.2.1",
		"127.1",
		"2130706433",
		"0x7f000001",
		"0177.0.0.1",
		"127.0.0.0x1",
		"b\303\274cher.test",
	};
	AUTO_STRV struct strv list = { 0 };
	struct error err;

	for (size_t i = 0; i < COUNT_OF(rules); i++)
		cr_expect_lt(hosts_add(&list, rules[i], &err), 0, "%s", rules[i]);
	cr_expect_not(destination_set_host(&(struct destination){ 0 }, "a.test\0.b", 9));
}

Test(hosts, this_machine_and_its_link_are_known_in_each_notation)
{
	static const char *const local[] = { "127.8.9.1",	 "0.0.0.0",	    "::1",	 "::",
					     "::ffff:127.0.0.1", "169.254.1.1",	    "fe80::1",	 "224.0.0.1",
					     "ff02::1",		 "64:ff9b::7f00:1", "localhost", "x.localhost" };
	static const char *const others[] = { "192.0.2.1",   "10.0.0.1",	  "128.0.0.1",	   "223.0.0.1",
					      "2001:db8::1", "64:ff9b::c000:201", "localhost.test" };
	struct destination destination;

	for (size_t i = 0; i < COUNT_OF(local); i++)
		cr_expect(destination_is_local((destination = to(local[i], 1), &destination)), "%s", local[i]);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		cr_expect_not(destination_is_local((destination = to(others[i], 1), &destination)), "%s", others[i]);
}

Test(hosts, the_callers_proxy_is_used_but_for_its_exceptions)
{
	static const char *const direct[] = { "a.test", "x.a.test", "x.b.test", "192.0.2.77", "127.0.0.1" };
	static const char *const proxied[] = { "xa.test", "c.test", "192.0.3.1" };
	struct destination destination;
	struct upstream upstream;
	struct error err;

	clearenv();
	setenv("HTTPS_PROXY", "http://me:p%40ss@next.test:8080/", 1);
	setenv("no_proxy", "a.test, .b.test,c.test:80,192.0.2.0/24", 1);
	cr_assert_eq(upstream_read(&upstream, &err), 0);
	cr_expect_str_eq(upstream.for_tunnels.credentials, "Proxy-Authorization: Basic bWU6cEBzcw==\r\n");
	for (size_t i = 0; i < COUNT_OF(direct); i++)
		cr_expect_null(upstream_for(&upstream, (destination = to(direct[i], 443), &destination), true));
	for (size_t i = 0; i < COUNT_OF(proxied); i++)
		cr_expect_not_null(upstream_for(&upstream, (destination = to(proxied[i], 443), &destination), true));
	cr_expect_null(upstream_for(&upstream, &destination, false));
	upstream_free(&upstream);
}

Test(hosts, a_flood_of_refusals_hides_no_connection_and_a_full_log_allows_no_more)
{
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;
	struct destination destination = to("a.test", 0);
	struct error err;
	AUTO_CLOSE int fd = connection_log_make(&err);
	struct connection_log *log = connection_log_map(fd);

	for (int allowed = 0; allowed < 2; allowed++)
		for (destination.port = 1; destination.port < MOST_DESTINATIONS + 10; destination.port++)
			cr_assert_eq(connection_log_add(log, &destination, allowed),
				     destination.port <= MOST_DESTINATIONS);
	destination.port = 1;
	cr_expect(connection_log_add(log, &destination, true));
	connection_log_take(log, &result);
	cr_expect_eq(result.connection_count, 2 * MOST_DESTINATIONS);
	cr_expect(!result.connections[0].allowed && result.connections[MOST_DESTINATIONS].allowed);
	connection_log_unmap(log);
}
