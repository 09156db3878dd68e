#include "sandbox/proxy/proxy.h"

#include <signal.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "sandbox/message.h"

#define PORT 3128
#define BACKLOG 512

/* The proxy reads hostile input, so it gets none of the caller's keys: only what it needs, and a sanitizer's options.
 */
static void choose_environment(struct strv *environment)
{
	static const char *const wanted[] = { "http_proxy=",   "https_proxy=",	   "all_proxy=",
					      "no_proxy=",     "LD_LIBRARY_PATH=", "SANDPROOF_FAIL_STEP=",
					      "ASAN_OPTIONS=", "UBSAN_OPTIONS=" };

	for (char **setting = environ; *setting; setting++)
		for (size_t i = 0; i < COUNT_OF(wanted); i++)
			if (strncasecmp(*setting, wanted[i], strlen(wanted[i])) == 0)
				strv_add(environment, *setting);
}

static void add_flags(struct strv *argv, const char *flag, const struct strv *values)
{
	for (size_t i = 0; i < values->count; i++)
		strv_addf(argv, "--%s=%s", flag, values->items[i]);
}

/* A new program, and not a copy of us, since our memory holds other jobs and the caller's secrets. */
static pid_t spawn(const struct sandbox_policy *policy, defence_set without, int channel_fd, struct error *err)
{
	AUTO_STRV struct strv argv = { 0 }, environment = { 0 }, switched_off = { 0 };

	strv_add(&argv, paths_self());
	strv_add(&argv, PROXY_COMMAND);
	defence_set_names(without, &switched_off);
	add_flags(&argv, "allow-host", &policy->allowed_hosts);
	add_flags(&argv, "deny-host", &policy->denied_hosts);
	add_flags(&argv, "without", &switched_off);
	choose_environment(&environment);
	return process_spawn(
		&(struct spawn){ .argv = argv.items,
				 .program = "/proc/self/exe", /* a program may have replaced the name in a share */
				 .env = strv_array(&environment),
				 .folder = "/",
				 .stdio = { SPAWN_NULL, SPAWN_NULL, SPAWN_NULL },
				 .channel_fd = channel_fd,
				 .own_session = true,
				 .dies_with_us = true },
		err);
}

int proxy_start(struct proxy *proxy, const struct sandbox_policy *policy, defence_set without, struct error *err)
{
	AUTO_CLOSE int log_fd = connection_log_make(err);
	int ends[2];

	if (log_fd < 0)
		return error_result(err);
	if (!(proxy->log = connection_log_map(log_fd)) || message_pair(ends) < 0)
		return error_set(err, errno, "cannot prepare the proxy");

	AUTO_CLOSE int near = ends[0], far = ends[1];
	pid_t pid = spawn(policy, without, far, err);
	if (pid < 0)
		return error_result(err);
	proxy->pid = pid;
	proxy->channel_fd = TAKE_FD(near);
	fd_close(&far);

	struct error answer;
	if (message_send(proxy->channel_fd, "", 1, log_fd) < 0 ||
	    message_receive(proxy->channel_fd, &answer, sizeof answer, NULL) < 0)
		return error_set(err, errno, "the proxy ended as it started");
	return answer.code ? error_fail(err, "cannot start the proxy: %.1000s", answer.message) : 0;
}

/* The program's own servers are reached directly, unless the caller means the host's by that name. */
static char *own_hosts(const struct sandbox_policy *policy)
{
	static const char *const names[] = { "localhost", "127.0.0.1", "::1" };
	AUTO_STRV struct strv own = { 0 };
	struct destination destination = { 0 };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (destination_set_host(&destination, names[i], strlen(names[i])) &&
		    !hosts_cover(&policy->allowed_hosts, &destination, true))
			strv_add(&own, names[i]);
	return strv_join(&own, ",");
}

void proxy_add_variables(const struct sandbox_policy *policy, struct strv *settings)
{
	static const char *const names[] = { "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
					     "http_proxy", "https_proxy", "all_proxy" };
	AUTO_FREE char *own = own_hosts(policy);

	for (size_t i = 0; i < COUNT_OF(names); i++)
		strv_addf(settings, "%s=http://127.0.0.1:%d", names[i], PORT);
	strv_addf(settings, "NO_PROXY=%s", own);
	strv_addf(settings, "no_proxy=%s", own);
	strv_add(settings, "NODE_USE_ENV_PROXY=1"); /* or Node's fetch ignores the rest */
}

int proxy_listen(void)
{
	const struct sockaddr_in address = { AF_INET, htons(PORT), { htonl(INADDR_LOOPBACK) } };
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof address) < 0 || listen(fd, BACKLOG) < 0)
		return -1;
	return TAKE_FD(fd);
}

int proxy_attach(const struct proxy *proxy, int listener_fd, struct error *err)
{
	return message_send(proxy->channel_fd, "", 1, listener_fd) < 0 ? error_set(err, errno, "cannot reach the proxy")
								       : 0;
}

void proxy_report(const struct proxy *proxy, struct exec_result *result)
{
	if (proxy->log)
		connection_log_take(proxy->log, result);
}

void proxy_stop(struct proxy *proxy)
{
	if (proxy->pid > 0) {
		kill(proxy->pid, SIGKILL);
		process_reap(proxy->pid);
		close(proxy->channel_fd);
	}
	connection_log_unmap(proxy->log);
	*proxy = (struct proxy){ 0 };
}
