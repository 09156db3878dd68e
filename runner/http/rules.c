/* The parts of the HTTP client that need no connection: headers, waits and URLs. */
#include <arpa/inet.h>
#include <ctype.h>
#include <strings.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "http/http.h"

static const char *value_of(const char *header)
{
	const char *value = header + strcspn(header, ":");

	value += *value == ':';
	return value + strspn(value, " \t");
}

const char *http_header(const struct http_response *response, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < response->headers.count; i++) {
		const char *header = response->headers.items[i];

		if (strncasecmp(header, name, length) == 0 && header[length] == ':')
			return value_of(header);
	}
	return NULL;
}

/* A number, or an HTTP date. */
static double parse_wait(const char *text)
{
	struct error ignored;
	struct tm date = { 0 };
	double number;

	if (!text)
		return -1;
	if (units_parse_number(text, &number, &ignored) == 0)
		return number;
	if (!strptime(text, "%a, %d %b %Y %H:%M:%S", &date))
		return -1;
	number = difftime(timegm(&date), time(NULL));
	return number > 0 ? number : 0;
}

double http_retry_after(const struct http_response *response)
{
	static const char prefix[] = "retry-after";
	double longest = parse_wait(http_header(response, "retry-after-ms"));

	if (longest >= 0)
		return longest / 1e3;
	for (size_t i = 0; i < response->headers.count; i++) {
		const char *header = response->headers.items[i];
		double wait = strncasecmp(header, prefix, strlen(prefix)) == 0 ? parse_wait(value_of(header)) : -1;

		longest = wait > longest ? wait : longest;
	}
	return longest;
}

/* Doubles with each retry, less a random part, so that clients that failed together do not return together. */
double http_backoff(unsigned retry, double first_s, double most_s)
{
	double wait = first_s * (double)(1U << (retry < 30 ? retry : 30));
	uint16_t chance = 0;

	if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0)
		chance = 0;
	return (wait < most_s ? wait : most_s) * (1 - 0.25 * chance / UINT16_MAX);
}

int http_pause(double seconds, int cancel_fd, struct error *err)
{
	double deadline = clock_ms() + seconds * 1e3;

	do {
		if (fd_readable(cancel_fd, clock_timeout(deadline))) {
			error_record(err, 0, "interrupted");
			err->code = ECANCELED;
			return -ECANCELED;
		}
	} while (clock_ms() < deadline);
	return 0;
}

void url_append_encoded(struct buf *out, const char *text)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (isalnum(*at) || strchr("-._~", *at))
			buf_putc(out, (char)*at);
		else
			buf_printf(out, "%%%02X", *at);
	}
}

bool url_is_loopback(const char *url)
{
	const char *start = strstr(url, "://");
	struct in_addr address;

	if (!start)
		return false;

	AUTO_FREE char *authority = xstrndup(start + 3, strcspn(start + 3, "/?#"));
	/* URL parsers disagree on where such an authority's host is. */
	if (strchr(authority, '\\') || strchr(authority, '@') != strrchr(authority, '@'))
		return false;

	char *host = strchr(authority, '@') ? strchr(authority, '@') + 1 : authority;
	if (text_starts_with(host, "[::1]"))
		return true;
	host[strcspn(host, ":")] = '\0';
	if (strcasecmp(host, "localhost") == 0)
		return true;
	return inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}
