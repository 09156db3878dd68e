#include "report/sections/plot.h"

#include <math.h>

#include "base/units.h"

#define SMALLEST_MS 1e-3
#define MOST_DOTS 300
#define BUDGET_DECADES_BELOW 4 /* and one above */

/* Widths are percentages, so that a drawing stretches with its cell while dots and text keep their size. */
static void begin(struct buf *svg, const char *class, int height)
{
	buf_printf(svg, "<svg class=\"%s\" height=\"%d\" aria-hidden=\"true\">", class, height);
}

static char *finish(struct buf *svg)
{
	buf_puts(svg, "</svg>");
	return buf_take(svg);
}

static double percent(double fraction)
{
	return 100 * fmin(1, fmax(0, fraction));
}

static void vertical_line(struct buf *svg, const char *class, double x, int top, int bottom)
{
	buf_printf(svg, "<line class=\"%s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"%d\" y2=\"%d\"/>", class, x, x, top,
		   bottom);
}

char *plot_share(double part, double whole)
{
	struct buf svg = { 0 };

	begin(&svg, "share", 8);
	buf_printf(&svg, "<rect class=\"track\" width=\"100%%\" height=\"8\"/><rect width=\"%.1f%%\" height=\"8\"/>",
		   whole > 0 ? percent(part / whole) : 0);
	return finish(&svg);
}

static double budget_place(double decades)
{
	return percent((decades + BUDGET_DECADES_BELOW) / (BUDGET_DECADES_BELOW + 1));
}

char *plot_budget(double measured, double budget, bool within)
{
	double x = measured > 0 ? budget > 0 ? budget_place(log10(measured / budget)) : 100 : 0;
	struct buf svg = { 0 };

	begin(&svg, within ? "plot good" : "plot bad", 18);
	for (int decade = -BUDGET_DECADES_BELOW; decade <= 1; decade++)
		vertical_line(&svg, decade ? "grid" : "mark", budget_place(decade), decade ? 4 : 0, decade ? 14 : 18);
	buf_printf(&svg,
		   "<line class=\"stem\" x2=\"%.1f%%\" y1=\"9\" y2=\"9\"/><circle cx=\"%.1f%%\" cy=\"9\" r=\"4\"/>", x,
		   x);
	return finish(&svg);
}

static double sample_at(const json_t *samples_ms, size_t index)
{
	return fmin(1e12, fmax(SMALLEST_MS, json_number_value(json_array_get(samples_ms, index))));
}

void time_scale_widen(struct time_scale *scale, const json_t *samples_ms)
{
	for (size_t i = 0; i < json_array_size(samples_ms); i++) {
		double low = sample_at(samples_ms, i) / 1.5, high = sample_at(samples_ms, i) * 1.5;

		scale->least = scale->least > 0 ? fmin(scale->least, low) : low;
		scale->most = fmax(scale->most, high);
	}
}

static double time_place(const struct time_scale *scale, double ms)
{
	return percent(log(ms / scale->least) / log(scale->most / scale->least));
}

static void draw_ticks(struct buf *svg, const struct time_scale *scale)
{
	static const double steps[] = { 1, 2, 5 };
	size_t used = scale->most / scale->least > 100 ? 1 : COUNT_OF(steps);

	for (int decade = (int)floor(log10(scale->least)); pow(10, decade) <= scale->most; decade++) {
		for (size_t i = 0; i < used; i++) {
			double ms = steps[i] * pow(10, decade), x = time_place(scale, ms);

			if (ms < scale->least || ms > scale->most)
				continue;
			vertical_line(svg, "grid", x, 0, 24);
			buf_printf(svg, "<text x=\"%.1f%%\" y=\"35\">%s</text>", x, units_duration(ms / 1e3).text);
		}
	}
}

char *plot_samples(const json_t *samples_ms, double median_ms, const struct time_scale *scale)
{
	size_t count = json_array_size(samples_ms), stride = count / MOST_DOTS + 1;
	struct buf svg = { 0 };

	begin(&svg, "plot samples", 37);
	if (count == 0)
		return finish(&svg);
	draw_ticks(&svg, scale);
	/* Stepping the height by a number prime to its range keeps dots apart, with nothing random. */
	for (size_t i = 0; i * stride < count; i++)
		buf_printf(&svg, "<circle cx=\"%.1f%%\" cy=\"%zu\" r=\"2\"/>",
			   time_place(scale, sample_at(samples_ms, i * stride)), 4 + i * 7 % 17);
	vertical_line(&svg, "mark", time_place(scale, fmax(median_ms, SMALLEST_MS)), 0, 24);
	return finish(&svg);
}
