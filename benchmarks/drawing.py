"""The growth of each job as a small chart of its own, against its limit."""

_COLUMNS, _WIDTH, _HEIGHT, _PLOT = 5, 180, 140, (140, 80)
_STYLE = """
text { font: 12px system-ui, sans-serif; fill: #222 } .note { font-size: 10px; fill: #666 }
polyline { fill: none; stroke: #1a6b52; stroke-width: 2 } .missed { stroke: #b3261e }
.limit { stroke: #888; stroke-width: 1; stroke-dasharray: 3 }
.axis { stroke: #ccc; stroke-width: 1 }
"""


def draw(sizes, curves):
    """`curves` has a limit and the seconds at each size, by name. Both axes start at zero."""
    rows = -(-len(curves) // _COLUMNS)
    charts = (
        f'<g transform="translate({n % _COLUMNS * _WIDTH + 20} {n // _COLUMNS * _HEIGHT + 30})">'
        f"{_chart(name, sizes, *curves[name])}</g>\n"
        for n, name in enumerate(curves)
    )
    caption = f"Time from {sizes[0]:,} to {sizes[-1]:,} snapshots. The dashed line is the limit."
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_COLUMNS * _WIDTH} '
        f'{rows * _HEIGHT + 25}">\n<style>{_STYLE}</style>\n'
        f'<rect width="100%" height="100%" fill="white"/>\n{"".join(charts)}'
        f'<text class="note" x="20" y="{rows * _HEIGHT + 15}">{caption}</text>\n</svg>\n'
    )


def _chart(name, sizes, limit, times):
    (width, height), top = _PLOT, max(*times, limit * times[0])

    def line(kind, *points):
        placed = (f"{x / sizes[-1] * width:.1f},{height - y / top * height:.1f}" for x, y in points)
        return f'<polyline class="{kind}" points="{" ".join(placed)}"/>'

    growth = times[-1] / times[0]
    return (
        f'<text y="-10">{name}: {growth:.1f}×</text>'
        + line("axis", (0, top), (0, 0), (sizes[-1], 0))
        + line("limit", (sizes[0], times[0]), (sizes[-1], limit * times[0]))
        + line("missed" if growth > limit else "met", *zip(sizes, times, strict=True))
        + f'<text class="note" y="{height + 14}">{times[0]:.3g} s to {times[-1]:.3g} s</text>'
    )
