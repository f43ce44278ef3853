"""The report as one HTML page that needs no network."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from reports.evaluation import tables
from reports.evaluation.plots import plots
from reports.evaluation.published import CITATION, published
from reports.evaluation.results import Results
from reports.figures import data_url


def render_page(
    results: Results, season: str, footage: str, problems: dict[str, str], stamp: str
) -> tuple[str, dict[str, bytes]]:
    """The page, and its plots. `problems` says why scenarios failed."""
    images, tested = plots(results), results.tested_scenarios()
    environment = Environment(
        loader=PackageLoader("reports.evaluation", "."), autoescape=True, undefined=StrictUndefined
    )
    html = environment.get_template("page.html").render(
        stamp=stamp,
        season=season,
        preset=results.preset,
        footage=footage,
        problems=problems,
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
    return html, images
