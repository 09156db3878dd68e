#include "sandbox/proxy/upstream.h"

#include <ctype.h>
#include <http_parser.h>
#include <strings.h>

#include "base/encoding.h"
#include "base/text.h"

#define ADDRESS_BITS 128
#define IPV4_BITS 32

/* The name under which it is set, or NULL. */
static const char *set_as(const char *lower, const char *upper)
{
	return *(getenv(lower) ?: "") ? lower : *(getenv(upper) ?: "") ? upper : NULL;
}

static char *credentials_line(const char *text, size_t length)
{
	AUTO_BUF struct buf plain = { 0 }, line = { 0 };

	for (const char *end = text + length; text < end; text++) {
		bool escaped = *text == '%' && end - text > 2 && isxdigit(text[1]) && isxdigit(text[2]);

		buf_putc(&plain, (char)(escaped ? strtol((char[]){ text[1], text[2], '\0' }, NULL, 16) : *text));
		text += escaped ? 2 : 0;
	}
	if (length == 0)
		return xstrdup("");
	buf_puts(&plain, strchr(buf_text(&plain), ':') ? "" : ":");
	base64_encode(&line, plain.data, plain.length);
	return xasprintf("Proxy-Authorization: Basic %s\r\n", line.data);
}

static int read_proxy(const char *variable, struct upstream_proxy *proxy, struct error *err)
{
	variable = variable ?: set_as("all_proxy", "ALL_PROXY");
	if (!variable)
		return 0;

	const char *value = getenv(variable) ?: "";
	AUTO_FREE char *text = xasprintf("%s%s", strstr(value, "://") ? "" : "http://", value);
	struct http_parser_url url;

	http_parser_url_init(&url);
	/* The value stays out of the message, since it may hold a password. */
	if (strncasecmp(text, "http://", strlen("http://")) != 0 ||
	    http_parser_parse_url(text, strlen(text), 0, &url) ||
	    !destination_set_host(&proxy->address, text + url.field_data[UF_HOST].off, url.field_data[UF_HOST].len))
		return error_fail(err, "$%s must have the form http://[USER:PASSWORD@]HOST[:PORT]", variable);
	proxy->address.port = url.port ?: 80;
	proxy->credentials = credentials_line(text + url.field_data[UF_USERINFO].off, url.field_data[UF_USERINFO].len);
	return 0;
}

int upstream_read(struct upstream *upstream, struct error *err)
{
	*upstream = (struct upstream){ 0 };
	strv_split(&upstream->exceptions, getenv(set_as("no_proxy", "NO_PROXY") ?: "no_proxy") ?: "", ", ");
	if (read_proxy(set_as("http_proxy", "HTTP_PROXY"), &upstream->for_plain, err) < 0)
		return error_result(err);
	return read_proxy(set_as("https_proxy", "HTTPS_PROXY"), &upstream->for_tunnels, err);
}

static bool is_in_network(const char *network, const struct destination *destination)
{
	size_t length = strcspn(network, "/");
	unsigned long bits = strtoul(network + length + 1, NULL, 10);
	struct destination first = { 0 };

	if (!destination->is_address || !destination_set_host(&first, network, length) || !first.is_address)
		return false;
	bits += strchr(network, ':') ? 0 : ADDRESS_BITS - IPV4_BITS;
	return bits <= ADDRESS_BITS && address_within(&destination->address, &first.address, (unsigned)bits);
}

/* As curl reads no_proxy: a name stands for its subdomains too. */
static bool excepts(const char *exception, const struct destination *destination)
{
	AUTO_STRV struct strv rules = { 0 };

	if (strchr(exception, '/'))
		return is_in_network(exception, destination);
	strv_add(&rules, exception + strspn(exception, "*."));
	strv_addf(&rules, "*.%s", rules.items[0]);
	return text_equal(exception, "*") || hosts_cover(&rules, destination, false);
}

const struct upstream_proxy *upstream_for(const struct upstream *upstream, const struct destination *destination,
					  bool is_tunnel)
{
	const struct upstream_proxy *proxy = is_tunnel ? &upstream->for_tunnels : &upstream->for_plain;

	/* To another proxy, "localhost" would be its own machine, and we could not refuse that. */
	if (!proxy->credentials || destination_is_local(destination))
		return NULL;
	for (size_t i = 0; i < upstream->exceptions.count; i++)
		if (excepts(upstream->exceptions.items[i], destination))
			return NULL;
	return proxy;
}

void upstream_free(struct upstream *upstream)
{
	free(upstream->for_plain.credentials);
	free(upstream->for_tunnels.credentials);
	strv_free(&upstream->exceptions);
}
