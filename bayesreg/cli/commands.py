"""The commands and their help. Each hands its work to a module that is imported only then."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from bayesreg import __version__
from bayesreg.cli import console
from bayesreg.cli.groups import ungrouped
from bayesreg.cli.options import (
    EXAMPLE,
    PRIORS,
    QUOTE_IT,
    STANDARD_STREAM,
    Df,
    Drawing,
    File,
    FileOrFit,
    Formula,
    FormulaUnlessSaved,
    Json,
    Modelling,
    NoNuts,
    Prob,
    Reading,
    Sampling,
    Save,
    Weights,
    argument,
    check_priors,
    option,
    switch,
)
from bayesreg.errors import BayesregError

type Command = Callable[..., None]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    with console.plain_messages():
        app(arguments, prog_name="bayesreg")


class _Subcommand(TyperCommand):
    """Words left over are nearly always the pieces of a formula that the shell has split."""

    allow_extra_args = True

    def invoke(self, ctx: Any) -> Any:
        if ctx.args:
            raise BayesregError(f"There are too many arguments. {QUOTE_IT}")
        return super().invoke(ctx)


def _examples(*lines: str) -> str:
    return "\n".join(["\b", "Examples:", *(f"  bayesreg {line}" for line in lines)])


def _command(*examples: str) -> Callable[[Command], Command]:
    def register(command: Command) -> Command:
        summary = (inspect.getdoc(command) or "").partition("\n")[0]
        add = app.command(cls=_Subcommand, epilog=_examples(*examples), short_help=summary)
        return add(ungrouped(command))

    return register


def _show_version(asked: bool) -> None:
    if asked:
        console.write(f"bayesreg {__version__}")
        raise typer.Exit


@app.callback(
    epilog=_examples(
        "validate",
        'fit allergy "time ~ dose"',
        'report data.xlsx "y ~ x + group" --output report.html',
        "predict --help",
    )
)
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Bayesian linear regression, by an exact engine, Gibbs and NUTS that check each other."""


@_command(
    'fit allergy "time ~ dose" --prior vague',
    'fit data.csv "log(y) ~ x + group" --save fit.nc',
    'fit data.csv "y ~ ." --errors t --seed 1 --json',
)
def fit(
    *,
    file: FileOrFit,
    formula: FormulaUnlessSaved = None,
    modelling: Modelling,
    sampling: Sampling,
    prob: Prob = 0.95,
    ols: Annotated[bool, switch("--ols", "Add the whole least squares summary.")] = False,
    save: Save = None,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Fit a model, and show its posterior beside least squares."""
    from bayesreg.cli import inputs, results

    inputs.protect(save, file, modelling.prior)
    with inputs.opened(file, reading) as source:
        fitted = source.fit(formula, modelling, sampling)
        result = results.of_fit(fitted, prob, classical=ols)
        if save:
            fitted.save(save)
    result.show(as_json)


@_command(
    "validate",
    'validate data.csv "y ~ x" --seed 1',
    'validate data.csv "y ~ x" --one-at-a-time --no-nuts',
)
def validate(
    *,
    file: FileOrFit = EXAMPLE,
    formula: FormulaUnlessSaved = None,
    modelling: Modelling,
    drawing: Drawing,
    one_at_a_time: Annotated[
        bool, switch("--one-at-a-time", "Gibbs draws each coefficient in turn, and mixes slowly.")
    ] = False,
    no_nuts: NoNuts = False,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Set Gibbs, NUTS, the exact posterior and least squares side by side.

    With no arguments, it does so for the allergy data as RLS (with an intercept) and as RPO
    (through the origin), under the vague prior and with seed 1. The exit status is 1 if the
    engines disagree.
    """
    from bayesreg.cli import inputs, results

    settings = drawing.given() | {"blocked": not one_at_a_time, "nuts": not no_nuts}
    with inputs.opened(file, reading) as source:
        if source.is_example and formula is None:
            models, settings = source.course_models(modelling), {"seed": 1} | settings
            found = {name: model.validate(**settings) for name, model in models.items()}
            result = results.of_validations(found, modelling.prior or "vague")
        else:
            result = results.of_validation(source.model(formula, modelling).validate(**settings))
    result.show(as_json)
    raise typer.Exit(0 if result.data["ok"] else 1)


@_command(
    'compare allergy "time ~ dose" "time ~ 0 + dose"',
    'compare allergy "time ~ dose" --prior default --prior vague',
    'compare data.csv "y ~ x" --errors normal --errors t',
    "compare first.nc second.nc",
)
def compare(
    *,
    file: File,
    formulas: Annotated[
        list[str], argument("FORMULA", "Or give two or more saved fits, and no table.")
    ],
    prior: Annotated[list[str] | None, option("NAME|PATH", f"{PRIORS} Repeatable.")] = None,
    weights: Weights = None,
    errors: Annotated[list[str] | None, option("normal|t", "The errors. Repeatable.")] = None,
    df: Df = None,
    sampling: Sampling,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Rank models by leave-one-out prediction and by evidence.

    Each formula is fitted under each prior and each kind of errors, on the rows that are
    complete for all the formulas.
    """
    check_priors(*prior or ())
    from bayesreg.cli import inputs, results

    variants = inputs.variants(prior or [], errors or [], weights, df)
    with inputs.opened(file, reading) as source:
        result = results.of_comparison(source.rivals(formulas, variants, sampling))
    result.show(as_json)


@_command(
    'predict allergy "time ~ dose" --at "dose=4;6.5"',
    "predict fit.nc --at x=1 --at x=2.5 --at group=control",
    "predict fit.nc --new patients.csv --output predictions.csv",
)
def predict(
    *,
    file: FileOrFit,
    formula: FormulaUnlessSaved = None,
    at: Annotated[
        list[str] | None,
        option("NAME=VALUE", 'One for each predictor. For a list, repeat it or write "x=1;2".'),
    ] = None,
    new: Annotated[str | None, option("PATH", "A table of new rows, or -.")] = None,
    new_weights: Annotated[
        str | None, option("COLUMN|W", "Their weights, if not in the model's weights column.")
    ] = None,
    original_scale: Annotated[
        bool, switch("--original-scale", "Undo a transform such as log(y).")
    ] = False,
    prob: Prob = 0.95,
    output: Annotated[
        str | None, option("PATH", "Write CSV; - for standard output.", "--output", "-o")
    ] = None,
    as_json: Json = False,
    modelling: Modelling,
    sampling: Sampling,
    reading: Reading,
) -> None:
    """Predict, with intervals for the line and for a new observation.

    With neither --at nor --new, it predicts the model's own rows.
    """
    from bayesreg.cli import inputs, predictions, results
    from bayesreg.storage.suffixes import refuse_other_format

    inputs.protect(None if output == STANDARD_STREAM else output, file, new, modelling.prior)
    if output:
        refuse_other_format(output, (".csv", ".txt"))
    wanted = predictions.Request(at or [], new, new_weights, prob, original_scale)
    with inputs.opened(file, reading) as source:
        table = wanted.answer(source.fit(formula, modelling, sampling), source)
    if output:
        predictions.write_csv(table, output)
    if not output or (as_json and output != STANDARD_STREAM):
        results.of_predictions(table, prob).show(as_json)


@_command('report allergy "time ~ dose"', "report fit.nc --no-nuts --output analysis.html")
def report(
    *,
    file: FileOrFit,
    formula: FormulaUnlessSaved = None,
    output: Annotated[str, option("PATH", "The file to write.", "--output", "-o")] = "report.html",
    no_nuts: NoNuts = False,
    modelling: Modelling,
    sampling: Sampling,
    reading: Reading,
) -> None:
    """Write the whole analysis as one HTML file."""
    from bayesreg.cli import inputs
    from bayesreg.report import check_name, write_report

    inputs.protect(output, file, modelling.prior)
    check_name(output)
    with inputs.opened(file, reading) as source:
        fitted = source.fit(formula, modelling, sampling)
        write_report(fitted, output, nuts=not no_nuts, source=source.origin)
    console.write(f"Wrote {output}")


@_command(
    'average data.csv "y ~ ."',
    'average data.csv "y ~ a + b + c" --prior zellner --always a --model-prior beta-binomial',
)
def average(
    *,
    file: File,
    formula: Formula,
    prior: Annotated[
        str, option("NAME|PATH", "default, zellner, zellner-siow, or a TOML file that sets g.")
    ] = "default",
    model_prior: Annotated[str, option("NAME", "uniform or beta-binomial.")] = "uniform",
    always: Annotated[list[str] | None, option("TERM", "In every model. Repeatable.")] = None,
    weights: Weights = None,
    drawing: Drawing,
    prob: Prob = 0.95,
    save: Save = None,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Average over every subset of the terms, to see which matter."""
    check_priors(prior)
    from bayesreg import averaging
    from bayesreg.cli import inputs, results

    inputs.protect(save, file, prior)
    with inputs.opened(file, reading) as source:
        averaged = averaging.average(
            formula,
            source.table(),
            prior=inputs.prior_named(prior),
            model_prior=model_prior,
            always=always or (),
            weights=weights,
            reading=source.options,
            **drawing.given(),
        )
        result = results.of_fit(averaged, prob)
        if save:
            averaged.save(save)
    result.show(as_json)
