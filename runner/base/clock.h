/* Time: the monotonic clock for durations and deadlines, and the date for records. Nothing here fails. */
#pragma once

#include <sys/resource.h>
#include <time.h>

/* Milliseconds on the monotonic clock, so that no duration depends on the date being steady. */
static inline double clock_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The processor time of this process, and of the descendants that were waited for. Other load does not add to it. */
static inline double clock_processor_ms(void)
{
	struct timespec own;
	struct rusage children;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
	getrusage(RUSAGE_CHILDREN, &children);
	return (double)(own.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1e3 +
	       (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e3 + (double)own.tv_nsec / 1e6;
}

/* The timeout for poll(2) that ends at, and never before, `deadline_ms`. */
static inline int clock_timeout(double deadline_ms)
{
	double left = deadline_ms - clock_ms();

	if (left <= 0)
		return 0;
	return left > 1e9 ? 1000000000 : (int)left + 1;
}

#define CLOCK_STAMP_SIZE sizeof "2000-01-01T00:00:00Z"

/* The date and time now, in UTC. */
static inline void clock_stamp(char stamp[CLOCK_STAMP_SIZE])
{
	time_t now = time(NULL);
	struct tm parts;

	strftime(stamp, CLOCK_STAMP_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
}
