# Written by `python -m tools.reference` from the task declarations.
# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Literal

from numpy import ndarray
from pyproj import CRS

from geohazard.io.source import Data, PathName
from geohazard.models.base import FactorModel
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Zoning
from geohazard.study.outputs import StudyResult
from geohazard.terms.progress import Progress

from geohazard.errors import GeohazardError as GeohazardError
from geohazard.errors import GeohazardWarning as GeohazardWarning
from geohazard.errors import InputError as InputError
from geohazard.errors import OpenQuestions as OpenQuestions
from geohazard.errors import Cancelled as Cancelled
from geohazard.results.result import Result as Result
from geohazard.spatial.grid import Grid as Grid
from geohazard.spatial.kriging.estimator import Kriging as Kriging
from geohazard.spatial.kriging.cokriging import Cokriging as Cokriging
from geohazard.spatial.faulting.traces import Faults as Faults
from geohazard.spatial.variogram.model import Variogram as Variogram
from geohazard.models.inrush.model import InrushModel as InrushModel
from geohazard.models.water_class import WaterClassModel as WaterClassModel
from geohazard.models.source.model import SourceModel as SourceModel
from geohazard.models.explanation import explain_model as explain_model
from geohazard.models.inrush.remedies import remedies as remedies
from geohazard.models.inrush.comparison import compare_methods as compare_methods
from geohazard.models.loading import load_model as load_model
from geohazard.io.points import read_boreholes as read_boreholes
from geohazard.io.table import read_table as read_table
from geohazard.terms.text import use_language as use_language

__version__: str

def factors(
    logs: Data | Sequence[Data],
    *,
    seam: Sequence[str] | None = None,
    aquifer: str | None = None,
    collars: Data | Result | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    roof_aquifer: str | None = None,
    siltstone: Literal["sandstone", "mudstone"] | None = 'sandstone',
    order: Literal["auto", "top-down", "bottom-up"] | None = 'auto',
    rocks: PathName | Result | None = None,
    log_columns: Mapping[str, str | float] | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Factors from borehole logs.

    Turns layer logs into one row for each borehole: the six water-bearing factors of the weathered bedrock
    and, for a named seam and aquifer, the seam's depth and thickness and the aquiclude between them. Gaps,
    overlaps and unknown rocks are listed by hole and depth.
    """

def inspect(
    input: Data | Result,
    *,
    boundary: Data | Result | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Inspect and open a table.

    Shows how every task will read a file: what each column is taken to mean, its unit, the coordinates, what
    was set aside, and what must be put right. It can write the table as it was read, as points where it has
    coordinates.
    """

def pumping_tests(
    input: Data | Result,
    *,
    diameter: float | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Unit inflow from pumping tests.

    Fits the curve of rate against drawdown to each hole's steps, and gives the unit inflow q for a 91 mm hole
    at 10 m of drawdown, as the rules prescribe. A q given outright is marked as unconverted.
    """

def sample_mine(
    output: PathName,
    *,
    holes: int | None = 80,
    seed: int | None = 0,
    progress: Progress = ...,
) -> Result:
    """Load the sample mine.

    Writes an invented mine to try GeoHazard on: boreholes with logs, a boundary, faults, working faces,
    inrush cases, water samples and a study file. Everything made from it is marked as synthetic.
    """

def water_types(
    input: Data | Result | None = None,
    *,
    units: Literal["auto", "mg/L", "meq/L", "mmol/L"] | None = 'auto',
    sample: Mapping[str, str | float] | str | None = None,
    colour_by: str | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    plots: PathName | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Water types and Piper diagram.

    Gives each sample its water type and ion balance, marks water that suggests old workings, and draws Piper
    and Schoeller diagrams. It needs no model and no known sources.
    """

def compare_inrush(
    input: Data | Result,
    *,
    target: str,
    features: Sequence[str] | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    no_scaling: bool | None = False,
    remove_outliers: bool | None = False,
    max_vif: float | None = None,
    augment: int | None = 5,
    reduction: Literal["isomap", "grey", "none"] | None = 'isomap',
    dimensions: int | None = None,
    neighbors: int | None = None,
    population: int | None = 20,
    iterations: int | None = 100,
    validation: Literal["kfold", "loo", "holdout", "none"] | None = 'kfold',
    folds: int | None = 5,
    group_by: str | None = None,
    methods: Sequence[str] | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Compare inrush methods.

    Scores the published method, its ablations, its rivals and the default on the same held-out cases of your
    table. Every search is repeated inside each fold, so this takes a few minutes.
    """

def compare_source(
    input: Data | Result,
    *,
    target: str,
    units: Literal["auto", "mg/L", "meq/L", "mmol/L"] | None = 'auto',
    features: Sequence[str] | None = None,
    repeats: int | None = 20,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    seed: int | None = 0,
    population: int | None = 60,
    iterations: int | None = 100,
    group_by: str | None = None,
    methods: Sequence[str] | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Compare water source methods.

    Scores XGBoost untuned and under six swarm searches, and the default method, on the same held-out samples
    of your table. Every search is run anew in each repeat, so this can take half an hour.
    """

def train_inrush(
    input: Data | Result,
    *,
    target: str,
    features: Sequence[str] | None = None,
    method: Literal["auto", "published"] | None = 'auto',
    base_rate: float | None = None,
    no_scaling: bool | None = False,
    remove_outliers: bool | None = False,
    max_vif: float | None = None,
    augment: int | None = 5,
    reduction: Literal["isomap", "grey", "none"] | None = 'isomap',
    dimensions: int | None = None,
    neighbors: int | None = None,
    population: int | None = 20,
    iterations: int | None = 100,
    validation: Literal["kfold", "loo", "holdout", "none"] | None = 'kfold',
    folds: int | None = 5,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    group_by: str | None = None,
    search: Literal["woa", "pso", "dbo", "ssa", "cssa", "lssa", "clssa", "random", "none"] | None = 'woa',
    output: PathName | None = None,
    plots: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Train an inrush probability model.

    Learns the probability of a floor water inrush from 15 or more past cases, and scores it on cases that it
    has not seen. Extreme rows are reported and kept.
    """

def train_source(
    input: Data | Result,
    *,
    target: str,
    units: Literal["auto", "mg/L", "meq/L", "mmol/L"] | None = 'auto',
    features: Sequence[str] | None = None,
    method: Literal["auto", "published"] | None = 'auto',
    seed: int | None = 0,
    population: int | None = 60,
    iterations: int | None = 100,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    group_by: str | None = None,
    search: Literal["clssa", "ssa", "cssa", "lssa", "pso", "woa", "dbo", "random", "none", "untuned"] | None = 'clssa',
    folds: int | None = 5,
    output: PathName | None = None,
    plots: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Train a water source model.

    Learns the chemistry of each aquifer or other source from water samples of known origin, and scores itself
    on samples that it has not seen. Train it before it is needed: identifying then takes a second.
    """

def train_water_class(
    input: Data | Result,
    *,
    target: str,
    scheme: Literal["auto", "regulation", "paper"] | None = 'auto',
    features: Sequence[str] | None = None,
    breaks: Sequence[float] | ndarray | float | str | None = None,
    method: Literal["auto", "published", "mixed", "gaussian"] | None = 'auto',
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    group_by: str | None = None,
    output: PathName | None = None,
    plots: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Train a water-bearing class model.

    Learns the water-bearing class from the factors of pump-tested holes with KDE-Bayes, and scores it on
    holes that it has not seen. The plots show each factor's density by class.
    """

def explain(
    model: PathName | Result | FactorModel,
    input: Data | Result,
    *,
    limit: float | None = 0.2,
    holes: Sequence[str] | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    waterfalls: int | None = 10,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Explain a model's predictions.

    Splits each prediction among the factors with SHAP, and attaches the contributions and each row's main
    driver. Draws importance, beeswarm, dependence, interaction and waterfall plots. For an inrush model it
    also gives the drawdown, or the thickening of the aquiclude, that each hole needs.
    """

def identify(
    model: PathName | Result | FactorModel,
    input: Data | Result | None = None,
    *,
    units: Literal["auto", "mg/L", "meq/L", "mmol/L"] | None = 'auto',
    sample: Mapping[str, str | float] | str | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    plots: PathName | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Identify a water source.

    Says which source a water sample came from, which others cannot be ruled out, and in what shares they may
    be mixed. A sample unlike every known source is called unknown.
    """

def predict(
    model: PathName | Result | FactorModel,
    input: Data | Result,
    *,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Predict with a model.

    Applies a trained model to boreholes or water samples. Every row and column is kept, and the prediction is
    added with its probabilities or interval. Rows outside the range that the model was trained on are
    flagged.
    """

def krige(
    input: Data | Result,
    *,
    field: str,
    boundary: Data | Result | None = None,
    cell_size: float | None = None,
    transform: Literal["auto", "none", "log", "logit"] | None = 'auto',
    thresholds: Sequence[float] | ndarray | float | str | None = None,
    faults: Data | Result | None = None,
    covariates: Sequence[str] | None = None,
    model: Literal["auto", "spherical", "exponential", "gaussian", "matern"] | None = 'auto',
    range: float | None = None,
    psill: float | None = None,
    nugget: float | None = None,
    azimuth: float | None = None,
    ratio: float | None = None,
    smoothness: float | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    throws: Literal["auto", "use", "ignore"] | None = 'auto',
    method: Literal["kriging", "indicator", "idw"] | None = 'kriging',
    trend: Literal["auto", "none", "linear"] | None = 'auto',
    neighbors: int | None = None,
    error: str | None = None,
    engine: Literal["native", "pykrige"] | None = 'native',
    bounds: Sequence[float] | ndarray | float | str | None = None,
    scheduler: str | None = None,
    output: PathName | None = None,
    residuals: PathName | None = None,
    plots: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Krige a surface.

    Interpolates one column of the boreholes onto a grid. Band 1 is the estimate and band 2 its standard
    deviation, both in the column's units. The variogram is fitted automatically, and the surface is validated
    on held-out boreholes beside the mean and inverse distance weighting.
    """

def krige_points(
    input: Data | Result,
    *,
    field: str,
    at: Data | Result,
    transform: Literal["auto", "none", "log", "logit"] | None = 'auto',
    thresholds: Sequence[float] | ndarray | float | str | None = None,
    faults: Data | Result | None = None,
    covariates: Sequence[str] | None = None,
    model: Literal["auto", "spherical", "exponential", "gaussian", "matern"] | None = 'auto',
    range: float | None = None,
    psill: float | None = None,
    nugget: float | None = None,
    azimuth: float | None = None,
    ratio: float | None = None,
    smoothness: float | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    throws: Literal["auto", "use", "ignore"] | None = 'auto',
    method: Literal["kriging", "indicator", "idw"] | None = 'kriging',
    trend: Literal["auto", "none", "linear"] | None = 'auto',
    neighbors: int | None = None,
    error: str | None = None,
    engine: Literal["native", "pykrige"] | None = 'native',
    output: PathName | None = None,
    residuals: PathName | None = None,
    plots: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Krige at points.

    Estimates one column of the boreholes at other positions, such as planned holes. Every row and column of
    those is kept, and the estimate is added with its standard deviation and 90 % interval.
    """

def simulate(
    input: Data | Result,
    *,
    field: str,
    boundary: Data | Result | None = None,
    cell_size: float | None = None,
    transform: Literal["auto", "none", "log", "logit"] | None = 'auto',
    thresholds: Sequence[float] | ndarray | float | str | None = None,
    faults: Data | Result | None = None,
    covariates: Sequence[str] | None = None,
    realisations: int | None = 100,
    seed: int | None = 0,
    model: Literal["auto", "spherical", "exponential", "gaussian", "matern"] | None = 'auto',
    range: float | None = None,
    psill: float | None = None,
    nugget: float | None = None,
    azimuth: float | None = None,
    ratio: float | None = None,
    smoothness: float | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    throws: Literal["auto", "use", "ignore"] | None = 'auto',
    trend: Literal["auto", "none", "linear"] | None = 'auto',
    neighbors: int | None = None,
    error: str | None = None,
    engine: Literal["native", "pykrige"] | None = 'native',
    bounds: Sequence[float] | ndarray | float | str | None = None,
    output: PathName | None = None,
    residuals: PathName | None = None,
    plots: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Simulate possible grounds.

    Draws surfaces that all honour the boreholes and are as rough as the ground, one to a band. Use them for
    what a kriged surface cannot say: how large an area is over a limit, or whether any is.
    """

def inrush_zoning(
    input: Data | Result,
    *,
    features: Sequence[str] | None = None,
    method: Literal["auto", "published"] | None = 'auto',
    base_rate: float | None = None,
    cases: Data | Result | None = None,
    target: str | None = None,
    model: PathName | Result | FactorModel | None = None,
    boundary: Data | Result | None = None,
    cell_size: float | None = None,
    risk: float | None = 0.2,
    no_scaling: bool | None = False,
    remove_outliers: bool | None = False,
    max_vif: float | None = None,
    augment: int | None = 5,
    reduction: Literal["isomap", "grey", "none"] | None = 'isomap',
    dimensions: int | None = None,
    neighbors: int | None = None,
    population: int | None = 20,
    iterations: int | None = 100,
    validation: Literal["kfold", "loo", "holdout", "none"] | None = 'kfold',
    folds: int | None = 5,
    group_by: str | None = None,
    search: Literal["woa", "pso", "dbo", "ssa", "cssa", "lssa", "clssa", "random", "none"] | None = 'woa',
    breaks: Sequence[float] | ndarray | float | str | None = None,
    levels: Sequence[float] | ndarray | float | str | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Inrush zoning in one step.

    From boreholes and a table of past cases, or a saved model, to a map of the probability of a floor water
    inrush. Writes the boreholes, the zoning, polygons, areas, a map and a report with the validation. Without
    cases, use the floor check.
    """

def map(
    input: PathName | Surface | Zoning | Result,
    *,
    answers: Mapping[str, str | float] | str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Draw a map.

    Draws a zoning or a kriged surface at a true scale, with its legend, boreholes, coordinate grid, title
    block and whatever limits the trust that it deserves. A DXF is in the mine's own coordinates.
    """

def water_bearing_zoning(
    input: Data | Result,
    *,
    scheme: Literal["auto", "regulation", "paper"] | None = 'auto',
    features: Sequence[str] | None = None,
    inflow: str | None = None,
    boundary: Data | Result | None = None,
    cell_size: float | None = None,
    risk: float | None = 0.2,
    breaks: Sequence[float] | ndarray | float | str | None = None,
    method: Literal["auto", "published", "mixed", "gaussian"] | None = 'auto',
    group_by: str | None = None,
    classes: str | None = None,
    model: PathName | Result | FactorModel | None = None,
    predicted_holes: Literal["skilful", "never", "always"] | None = 'skilful',
    krige: Literal["auto", "inflow", "classes", "codes"] | None = 'auto',
    compare: bool | None = False,
    levels: Sequence[float] | ndarray | float | str | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Water-bearing zoning in one step.

    From boreholes to a water-bearing map. Pump-tested holes count as measured. The others get a class from
    their factors by KDE-Bayes, and shape the map only if that model beats guessing. Writes the boreholes, the
    zoning, polygons, areas, a map and a report with the validation.
    """

def zone(
    input: PathName | Surface | Zoning | Result,
    *,
    risk: float | None = 0.2,
    breaks: Sequence[float] | ndarray | float | str | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    names: Sequence[str] | None = None,
    danger: Literal["auto", "high", "low"] | None = 'auto',
    output: PathName | None = None,
    polygons: PathName | None = None,
    areas: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Zone a kriged surface.

    Turns a kriged surface and its uncertainty into zones. Each cell shows the safest class whose chance of
    being exceeded is within the accepted risk. Rasters of the most likely class and of the probabilities are
    written beside the zoning.
    """

def assess(
    input: Data | Result,
    *,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    boundary: Data | Result | None = None,
    risk: float | None = 0.2,
    study: PathName | Result | None = None,
    cases: Data | Result | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    cell_size: float | None = None,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Assess a mine from its layers.

    A whole study, for batches and models. With a study file, the layers and settings given here take the
    place of those at its top. Without one, every hazard that the data allow is assessed with its usual
    settings.
    """

def face_inflow(
    input: Data | Result,
    *,
    faces: Data | Result,
    inflow_records: Data | Result | None = None,
    peak_ratio: float | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    roof_thickness: str | None = None,
    mining_height: str | None = None,
    seam_thickness: str | None = None,
    rock_strength: str | None = None,
    strength: Literal["hard", "medium", "weak", "very-weak"] | None = 'hard',
    height_ratio: float | None = None,
    measured_heights: Data | Result | None = None,
    height_error: float | None = 0.25,
    protective_ratio: float | None = 4.0,
    protective_layer: float | None = None,
    height_coefficients: Sequence[float] | ndarray | float | str | None = None,
    levels: Sequence[float] | ndarray | float | str | None = None,
    analogy_exponents: Sequence[float] | ndarray | float | str | None = (0.5, 1.0),
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faults: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    boundary: Data | Result | None = None,
    cell_size: float | None = None,
    risk: float | None = 0.2,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Inflow per working face.

    Forecasts each face's normal and greatest inflow from the aquifer above, by the big-well method and by
    analogy with the mine's own records, side by side and each with its range.
    """

def faces(
    input: PathName | Surface | Zoning | Result,
    *,
    faces: Data | Result,
    inrush_points: Data | Result | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    output: PathName | None = None,
    checks: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Verdict per working face.

    Gives each working face its area in each zone, its worst zone, the confidence that it is no worse, and the
    nearest borehole. Known inrush points and drainage flows are checked against the zones.
    """

def floor(
    input: Data | Result,
    *,
    aquiclude_thickness: str | None = None,
    water_pressure: str | None = None,
    water_level: str | None = None,
    seam_floor_elevation: str | None = None,
    limits: Sequence[float] | ndarray | float | str | None = (0.06, 0.1),
    fault_distance: float | None = 100.0,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    boundary: Data | Result | None = None,
    risk: float | None = 0.2,
    constants: Mapping[str, str | float] | str | None = None,
    mining_depth: str | None = None,
    floor_damage_depth: str | None = None,
    damaged_ground: Data | Result | None = None,
    grouted_ground: Data | Result | None = None,
    roadway_width: float | None = 5.0,
    aquiclude_strength: float | None = 0.5,
    aquiclude_weight: float | None = 0.025,
    water_from: Literal["auto", "pressure", "level"] | None = 'auto',
    water_gradient: float | None = 0.00981,
    damage_coefficients: Sequence[float] | ndarray | float | str | None = (0.0085, 0.1665, 0.1079, -4.3579),
    levels: Sequence[float] | ndarray | float | str | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    cell_size: float | None = None,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    floor_levels: Sequence[float] | ndarray | float | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Floor check: inrush coefficient.

    Maps the inrush coefficient from the aquiclude's thickness and the water pressure or level, with the
    stricter limit near faults. Gives the chance that the limit is exceeded, the floor damage depth and the
    drawdown needed. It needs no past inrushes.
    """

def index(
    input: Data | Result,
    *,
    kind: Literal["vulnerability", "abundance"] | None = 'vulnerability',
    factors: Sequence[str] | None = None,
    protective: Sequence[str] | None = None,
    weighting: Literal["auto", "judged", "entropy", "combined", "equal"] | None = 'auto',
    comparisons: str | None = None,
    frozen: PathName | Result | None = None,
    faults: Data | Result | None = None,
    boundary: Data | Result | None = None,
    fault_factors: Sequence[str] | None = None,
    harmful: Sequence[str] | None = None,
    comparison_table: Data | Result | None = None,
    weights: Mapping[str, str | float] | str | None = None,
    fault_radius: float | None = 500.0,
    zones: int | None = 5,
    breaks: Sequence[float] | ndarray | float | str | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faces: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    cell_size: float | None = None,
    risk: float | None = 0.2,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Vulnerability or water-abundance index.

    Adds up weighted factor surfaces, with fault density and distance, and zones the sum at natural breaks.
    The weights come from AHP, entropy or both. The index is relative: it ranks the ground of one mine, and
    does not say that any of it is safe.
    """

def known_water(
    input: Data | Result,
    *,
    coal_strength: float | None = 0.3,
    safety_factor: float | None = 5.0,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    boundary: Data | Result | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    scheme: Literal["auto", "regulation", "paper"] | None = 'auto',
    breaks: Sequence[float] | ndarray | float | str | None = None,
    method: Literal["auto", "published", "mixed", "gaussian"] | None = 'auto',
    features: Sequence[str] | None = None,
    group_by: str | None = None,
    inflow: str | None = None,
    classes: str | None = None,
    model: PathName | Result | FactorModel | None = None,
    predicted_holes: Literal["skilful", "never", "always"] | None = 'skilful',
    krige: Literal["auto", "inflow", "classes", "codes"] | None = 'auto',
    compare: bool | None = False,
    levels: Sequence[float] | ndarray | float | str | None = None,
    roof_thickness: str | None = None,
    mining_height: str | None = None,
    seam_thickness: str | None = None,
    rock_strength: str | None = None,
    strength: Literal["hard", "medium", "weak", "very-weak"] | None = 'hard',
    height_ratio: float | None = None,
    measured_heights: Data | Result | None = None,
    height_error: float | None = 0.25,
    protective_ratio: float | None = 4.0,
    protective_layer: float | None = None,
    height_coefficients: Sequence[float] | ndarray | float | str | None = None,
    aquiclude_thickness: str | None = None,
    water_pressure: str | None = None,
    water_level: str | None = None,
    seam_floor_elevation: str | None = None,
    mining_depth: str | None = None,
    floor_damage_depth: str | None = None,
    limits: Sequence[float] | ndarray | float | str | None = (0.06, 0.1),
    fault_distance: float | None = 100.0,
    damaged_ground: Data | Result | None = None,
    grouted_ground: Data | Result | None = None,
    roadway_width: float | None = 5.0,
    aquiclude_strength: float | None = 0.5,
    aquiclude_weight: float | None = 0.025,
    water_from: Literal["auto", "pressure", "level"] | None = 'auto',
    water_gradient: float | None = 0.00981,
    damage_coefficients: Sequence[float] | ndarray | float | str | None = (0.0085, 0.1665, 0.1079, -4.3579),
    critical_coefficient: float | None = 0.06,
    caving_angle: float | None = 65.0,
    small_throw: float | None = 5.0,
    probe_distance: float | None = 60.0,
    warning_distance: float | None = 50.0,
    hole_drift: float | None = 0.03,
    boundary_pillar: Literal["simple", "complex", "none"] | None = 'simple',
    coal_density: float | None = 1.4,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    cell_size: float | None = None,
    risk: float | None = 0.2,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    floor_levels: Sequence[float] | ndarray | float | str | None = None,
    roof_levels: Sequence[float] | ndarray | float | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Known water and barrier pillars.

    Draws the barrier pillars of faults, collapse columns, old workings, poorly sealed holes, surface water
    and recorded inrushes, with probe and warning lines. Names the structures that each face meets. The
    pressure comes from the floor check, as far as the boreholes allow one.
    """

def mine_type(
    *,
    unit_inflow: float | None = None,
    normal_inflow: float | None = None,
    greatest_inflow: float | None = None,
    inrush_flow: float | None = None,
    recharge: Literal["poor", "moderate", "good", "very-good"] | None = None,
    old_water: Literal["none", "known", "partly-known", "unknown"] | None = None,
    mining_effect: Literal["none", "rare", "at-times", "frequent"] | None = None,
    control_work: Literal["simple", "easy", "fairly-hard", "hard"] | None = None,
    input: Data | Result | None = None,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Hydrogeological type of the mine.

    Gives the mine's type by table 2-1 of the 2018 rules, and the row that governs, with the pumps and the
    sump that its inflow calls for. The rows that need judgement are yours to give.
    """

def roof(
    input: Data | Result,
    *,
    inflow: str | None = None,
    roof_thickness: str | None = None,
    mining_height: str | None = None,
    seam_thickness: str | None = None,
    strength: Literal["hard", "medium", "weak", "very-weak"] | None = 'hard',
    height_ratio: float | None = None,
    faces: Data | Result | None = None,
    boundary: Data | Result | None = None,
    risk: float | None = 0.2,
    constants: Mapping[str, str | float] | str | None = None,
    scheme: Literal["auto", "regulation", "paper"] | None = 'auto',
    breaks: Sequence[float] | ndarray | float | str | None = None,
    method: Literal["auto", "published", "mixed", "gaussian"] | None = 'auto',
    features: Sequence[str] | None = None,
    group_by: str | None = None,
    classes: str | None = None,
    model: PathName | Result | FactorModel | None = None,
    predicted_holes: Literal["skilful", "never", "always"] | None = 'skilful',
    krige: Literal["auto", "inflow", "classes", "codes"] | None = 'auto',
    compare: bool | None = False,
    levels: Sequence[float] | ndarray | float | str | None = None,
    rock_strength: str | None = None,
    measured_heights: Data | Result | None = None,
    height_error: float | None = 0.25,
    protective_ratio: float | None = 4.0,
    protective_layer: float | None = None,
    height_coefficients: Sequence[float] | ndarray | float | str | None = None,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faults: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    cell_size: float | None = None,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    roof_levels: Sequence[float] | ndarray | float | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Roof check: fractures and aquifer.

    Maps the height of the fractured zone and its clearance to the aquifer above, and crosses that with the
    water-bearing zones. Without pumping tests, ground where the fractures reach the aquifer takes the worst
    class.
    """

def run_study(
    input: PathName | Result,
    *,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Run a study.

    Runs every assessment that a study file asks for, on one grid, and writes the zonings, the combined
    hazard, maps, a verdict per working face and the report.
    """

def site(
    input: Data | Result,
    *,
    faces: Data | Result,
    count: int | None = 5,
    serve: Sequence[str] | None = None,
    boundary: Data | Result | None = None,
    risk: float | None = 0.2,
    scheme: Literal["auto", "regulation", "paper"] | None = 'auto',
    breaks: Sequence[float] | ndarray | float | str | None = None,
    method: Literal["auto", "published", "mixed", "gaussian"] | None = 'auto',
    features: Sequence[str] | None = None,
    group_by: str | None = None,
    inflow: str | None = None,
    classes: str | None = None,
    model: PathName | Result | FactorModel | None = None,
    predicted_holes: Literal["skilful", "never", "always"] | None = 'skilful',
    krige: Literal["auto", "inflow", "classes", "codes"] | None = 'auto',
    compare: bool | None = False,
    levels: Sequence[float] | ndarray | float | str | None = None,
    roof_thickness: str | None = None,
    mining_height: str | None = None,
    seam_thickness: str | None = None,
    rock_strength: str | None = None,
    strength: Literal["hard", "medium", "weak", "very-weak"] | None = 'hard',
    height_ratio: float | None = None,
    measured_heights: Data | Result | None = None,
    height_error: float | None = 0.25,
    protective_ratio: float | None = 4.0,
    protective_layer: float | None = None,
    height_coefficients: Sequence[float] | ndarray | float | str | None = None,
    aquiclude_thickness: str | None = None,
    water_pressure: str | None = None,
    water_level: str | None = None,
    seam_floor_elevation: str | None = None,
    mining_depth: str | None = None,
    floor_damage_depth: str | None = None,
    limits: Sequence[float] | ndarray | float | str | None = (0.06, 0.1),
    fault_distance: float | None = 100.0,
    damaged_ground: Data | Result | None = None,
    grouted_ground: Data | Result | None = None,
    roadway_width: float | None = 5.0,
    aquiclude_strength: float | None = 0.5,
    aquiclude_weight: float | None = 0.025,
    water_from: Literal["auto", "pressure", "level"] | None = 'auto',
    water_gradient: float | None = 0.00981,
    damage_coefficients: Sequence[float] | ndarray | float | str | None = (0.0085, 0.1665, 0.1079, -4.3579),
    no_drilling: Data | Result | None = None,
    spacing: float | None = 50.0,
    miss_cost: float | None = 2.0,
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faults: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    cell_size: float | None = None,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    floor_levels: Sequence[float] | ndarray | float | str | None = None,
    roof_levels: Sequence[float] | ndarray | float | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """Where to drill next.

    Proposes the boreholes that would most reduce the wrongly zoned area inside the planned faces, with the
    expected gain of each. It serves the water-bearing, roof and floor maps, as far as the table has their
    columns, and takes their settings.
    """

def three_zones(
    input: Data | Result,
    *,
    minable_coefficient: float | None = 0.06,
    forbidden_coefficient: float | None = 0.1,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    boundary: Data | Result | None = None,
    scheme: Literal["auto", "regulation", "paper"] | None = 'auto',
    breaks: Sequence[float] | ndarray | float | str | None = None,
    method: Literal["auto", "published", "mixed", "gaussian"] | None = 'auto',
    features: Sequence[str] | None = None,
    group_by: str | None = None,
    inflow: str | None = None,
    classes: str | None = None,
    model: PathName | Result | FactorModel | None = None,
    predicted_holes: Literal["skilful", "never", "always"] | None = 'skilful',
    krige: Literal["auto", "inflow", "classes", "codes"] | None = 'auto',
    compare: bool | None = False,
    levels: Sequence[float] | ndarray | float | str | None = None,
    roof_thickness: str | None = None,
    mining_height: str | None = None,
    seam_thickness: str | None = None,
    rock_strength: str | None = None,
    strength: Literal["hard", "medium", "weak", "very-weak"] | None = 'hard',
    height_ratio: float | None = None,
    measured_heights: Data | Result | None = None,
    height_error: float | None = 0.25,
    protective_ratio: float | None = 4.0,
    protective_layer: float | None = None,
    height_coefficients: Sequence[float] | ndarray | float | str | None = None,
    aquiclude_thickness: str | None = None,
    water_pressure: str | None = None,
    water_level: str | None = None,
    seam_floor_elevation: str | None = None,
    mining_depth: str | None = None,
    floor_damage_depth: str | None = None,
    limits: Sequence[float] | ndarray | float | str | None = (0.06, 0.1),
    fault_distance: float | None = 100.0,
    damaged_ground: Data | Result | None = None,
    grouted_ground: Data | Result | None = None,
    roadway_width: float | None = 5.0,
    aquiclude_strength: float | None = 0.5,
    aquiclude_weight: float | None = 0.025,
    water_from: Literal["auto", "pressure", "level"] | None = 'auto',
    water_gradient: float | None = 0.00981,
    damage_coefficients: Sequence[float] | ndarray | float | str | None = (0.0085, 0.1665, 0.1079, -4.3579),
    coal_strength: float | None = 0.3,
    safety_factor: float | None = 5.0,
    critical_coefficient: float | None = 0.06,
    caving_angle: float | None = 65.0,
    small_throw: float | None = 5.0,
    probe_distance: float | None = 60.0,
    warning_distance: float | None = 50.0,
    hole_drift: float | None = 0.03,
    boundary_pillar: Literal["simple", "complex", "none"] | None = 'simple',
    coal_density: float | None = 1.4,
    thick_aquiclude: float | None = 80.0,
    grouted_coefficient: float | None = 0.06,
    unknown_floor: Literal["forbidden", "deferred"] | None = 'forbidden',
    seed: int | None = 0,
    answers: Mapping[str, str | float] | str | None = None,
    layer: str | None = None,
    columns: Mapping[str, str | float] | str | None = None,
    vocabulary: PathName | Result | None = None,
    x: str | None = None,
    y: str | None = None,
    crs: str | int | CRS | None = None,
    drainage_holes: Data | Result | None = None,
    drainage_flow: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    cell_size: float | None = None,
    risk: float | None = 0.2,
    guard_radius: float | None = 50.0,
    reach: float | None = None,
    ledger: Data | Result | None = None,
    constants: Mapping[str, str | float] | str | None = None,
    only: Mapping[str, str | float] | str | None = None,
    maps: Sequence[str] | None = ('png',),
    report: bool | None = True,
    deliver: Sequence[str] | None = None,
    section_lines: Data | Result | None = None,
    contour_intervals: Mapping[str, str | float] | str | None = None,
    floor_levels: Sequence[float] | ndarray | float | str | None = None,
    roof_levels: Sequence[float] | ndarray | float | str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> StudyResult:
    """The three zones: minable, deferred, forbidden.

    Drafts a seam's minable, deferred and forbidden zones from the floor, the roof, old workings and the
    barrier pillars. Each polygon carries its reason, and what would move it to a better zone.
    """

def changes(
    input: PathName | Result,
    *,
    earlier: PathName | Result,
    results: str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Report what changed.

    Compares a study with an earlier one: new boreholes and water levels, the ground and the faces that got
    worse or better, and why. Hydrographs are drawn from the ledger.
    """

def borehole_columns(
    input: PathName | Result,
    *,
    hole: Sequence[str] | None = None,
    format: Literal["pdf", "png", "svg", "dxf"] | None = 'pdf',
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    results: str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Draw borehole columns.

    Draws each borehole's log at 1:500, with its water levels and its fractured and damaged zones.
    """

def contours(
    input: PathName | Surface | Zoning | Result,
    *,
    interval: float | None = None,
    limits: Sequence[float] | ndarray | float | str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    mine_name: str | None = None,
    seam_name: str | None = None,
    sheet_date: str | None = None,
    faults: Data | Result | None = None,
    faces: Data | Result | None = None,
    inrush_points: Data | Result | None = None,
    collapse_columns: Data | Result | None = None,
    old_workings: Data | Result | None = None,
    unsealed_holes: Data | Result | None = None,
    surface_water: Data | Result | None = None,
    map_title: str | None = None,
    plan: Data | Result | None = None,
    levels: Sequence[float] | ndarray | float | str | None = None,
    output: PathName | None = None,
    lines: PathName | None = None,
    grid: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Draw a contour plan.

    Draws a surface as labelled contours with each borehole's value, as a sheet or a CAD drawing. The lines
    break at faults, and are dashed where they cannot be trusted. They can also be written as a layer, and the
    surface as a Surfer grid.
    """

def face_report(
    input: PathName | Result,
    *,
    face: Sequence[str] | None = None,
    results: str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Write face reports.

    Writes a Word report on each working face: the verdict and why, a plan and a section, the structures met,
    P, M, T and H, the inflow, and the measures with their articles.
    """

def mine_report(
    input: PathName | Result,
    *,
    results: str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Write the mine's report.

    Writes a study's report in Word or HTML: conclusions and measures, the maps, and an appendix.
    """

def section(
    input: PathName | Result,
    *,
    line: Data | Result | None = None,
    face: str | None = None,
    paper: Literal["auto", "A4", "A3", "A2", "A1", "A0"] | None = 'auto',
    scale: float | None = None,
    results: str | None = None,
    through: Sequence[float] | ndarray | float | str | None = None,
    seam: str | None = None,
    output: PathName | None = None,
    progress: Progress = ...,
) -> Result:
    """Draw a section.

    Draws the strata, seam, aquifers, water levels, faults, and fractured and damaged zones along a line or a
    working face, with their uncertainty as bands.
    """
