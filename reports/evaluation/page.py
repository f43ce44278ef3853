"""The report as one HTML page that needs no network."""

from throughball.reports.evaluation import tables
from throughball.reports.evaluation.plots import plots
from throughball.reports.evaluation.published import CITATION, published
from throughball.reports.evaluation.results import Results
from throughball.reports.figures import data_url
from throughball.reports.pages import Page, render
from throughball.reports.summaries import Summary


def render_page(results: Results, problems: dict[str, str], matches: list[Summary], **heading: str) -> Page:
    """The season's report, from its stored results. `problems` says why scenarios failed."""
    images, tested = plots(results), results.tested_scenarios()
    html = render(
        "season.html",
        **heading,
        preset=results.preset,
        problems=problems,
        matches=matches,
        scenarios=results.scenarios,
        overview=[tables.f1_by_threshold(results), *tables.presets(results)] if tested else [],
        comparisons={
            name: [*tables.frame_comparisons(results, name), *tables.event_comparisons(results, name)]
            for name in tested
        },
        plots={caption: data_url(image) for caption, image in images.items()},
        training=[tables.hyper_parameters(results), *tables.search(results)],
        published=published(),
        citation=CITATION,
    )
    return Page(html, images, [])
