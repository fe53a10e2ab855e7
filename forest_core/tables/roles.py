"""The dictionary of column roles, each declared once.

Aliases come in order of trust. `name:unit` says that the name implies a unit. A single letter matches in
either case, unless the file has both.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, pi
from typing import Literal

from forest_core.tables.headers import FIRST_YEAR, LAST_YEAR

ACRES_PER_HA = 2.471053814671653
M3_PER_FT3 = 0.3048**3
DIAMETER = {"cm": 1, "mm": 0.1, "in": 2.54, "girth_cm": 1 / pi, "girth_mm": 0.1 / pi}
LENGTH = {"m": 1, "cm": 0.01, "dm": 0.1, "ft": 0.3048}
COUNT_PER_AREA = {"per_ha": 1, "per_acre": ACRES_PER_HA}
BASAL_AREA_PER_AREA = {"per_ha": 1, "per_acre": 0.3048**2 * ACRES_PER_HA}


@dataclass(frozen=True, eq=False)
class Role:
    name: str
    label: str
    aliases: str = ""
    kind: Literal["label", "number", "date", "any"] = "label"
    units: Mapping[str, float] = field(default_factory=dict)  # factors to the first, which is the unit inside
    suffix: str = ""  # how the inside unit is written in a column's name, if not as in `units`
    plausible: tuple[float, float] = (-inf, inf)  # a value outside is a slip
    usual: tuple[float, float] = (-inf, inf)  # a median below, or a 90th percentile above, puts the unit in doubt
    repeatable: bool = False  # several columns together give one label, or each is a variable of its own

    def __eq__(self, other: object) -> bool:
        """A role stays itself when an analysis gives it other limits."""
        return isinstance(other, Role) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def unit(self) -> str | None:
        return next(iter(self.units), None)

    @property
    def column(self) -> str:
        """Its name in checked rows, such as `dbh_cm`."""
        return "_".join(filter(None, [self.name, self.suffix or self.unit]))


def _measure(
    name: str,
    label: str,
    aliases: str,
    units: Mapping[str, float],
    plausible: tuple[float, float],
    usual: tuple[float, float] = (-inf, inf),
    suffix: str = "",
) -> Role:
    return Role(name, label, aliases, "number", units, suffix, plausible, usual)


SITE = Role(
    "site",
    "Site",
    "local sitio location localidade localidad trial ensaio ensayo experimento environment env ambiente loc",
)
STAND = Role("stand", "Stand", "talhao codtalhao rodal standid standno compartment lote quadra plantio")
PLOT = Role(
    "plot",
    "Plot",
    "parcela codparcela parce parc plotid plotno plotnumber quadrat sampleplot amostra unidadeamostral muestra "
    "plotindex idplot point ponto punto",
    repeatable=True,
)
TREE = Role(
    "tree",
    "Tree",
    "arvore arv arbol narb narv treeid treeno treenumber idarvore idarbol cova pit planta plant tag individuo "
    "idtree id",
    repeatable=True,
)
STEM = Role("stem", "Stem", "stemid stemno stemtag idstem fuste tronco haste tallo")
STRATUM = Role("stratum", "Stratum", "strata estrato", repeatable=True)
SPECIES = Role(
    "species",
    "Species",
    "especie especies sp spp spcd speciescode nomecientifico speciesname epithet epiteto",
    repeatable=True,
)
PLACE_NAMES = "project projeto proyecto fazenda"
GENETIC_NAMES = (
    "clone clon matgen materialgenetico gencode",
    f"species {SPECIES.aliases} genus genero",
)  # these can mix in a plot
STRATUM_PARTS = " ".join([PLACE_NAMES, *GENETIC_NAMES])
STATUS = Role(
    "status",
    "Status",
    "statuscd situacao estado condition condicao categoria dead morta muerto alive codealive lifestatus viva vivo",
    repeatable=True,
)
STATUS_START = Role("status_start", "Status at the start", "prevstatuscd status1 statusinicial estadoinicial")
FAMILY = Role("family", "Family", "familia progenie prog progeny fam mum mother mae madre dam genotype genotipo")
CLONE = Role("clone", "Clone", "clon clones")
FATHER = Role("father", "Father", "dad sire pai padre")
PROVENANCE = Role("provenance", "Provenance", "procedencia prov proc origin origem origen orig")
BLOCK = Role(
    "block", "Block", "bloco bloque bl blk rep rept replicate replication repeticao repeticion", repeatable=True
)
FOLD = Role("fold", "Fold")

DBH = _measure(
    "dbh",
    "DBH",
    "dap dbhob dapcc d13 d130 dn diameteratbreastheight diametroalturapeito diametronormal "
    "cap:girth_cm cbh:girth_cm gbh:girth_cm circ:girth_cm girth:girth_cm circumference:girth_cm "
    "circunferencia:girth_cm diameter diametro diam dob D",
    DIAMETER,
    plausible=(0.1, 400),
    usual=(1, 120),
)
DBH_END = _measure(
    "dbh_end",
    "DBH at the end",
    "dbh2 dap2 dapfinal dbhfinal d2 cap2:girth_cm cbh2:girth_cm gbh2:girth_cm",
    DIAMETER,
    plausible=DBH.plausible,
    usual=DBH.usual,
)
SECTION_DIAMETER = _measure(
    "section_diameter",
    "Section diameter",
    "di dicc diwb dlcc dx dob dcc diametrosecao diametroseccion middiameter diametromeio ci:girth_cm dib d",
    DIAMETER,
    plausible=(0, 500),
    usual=(1, 120),
)
MEAN_DIAMETER = _measure(
    "mean_diameter", "Quadratic mean diameter", "dg dq qmd quadraticmeandiameter q", DIAMETER, (0.1, 300), (1, 90)
)
BARK = _measure(
    "bark", "Bark thickness", "barkt barkthickness ecasca espcasca casca espessuracasca corteza", DIAMETER, (0, 20)
)
HEIGHT = _measure(
    "height",
    "Total height",
    "totalheight ht th tht htotal htot alturatotal atot toth treeheight altura alt H",
    LENGTH,
    plausible=(0.1, 120),
    usual=(0.5, 60),
)
SECTION_HEIGHT = _measure(
    "section_height", "Section height", "hi hl hx alturasecao alturaseccion secao seccion h", LENGTH, (0, 120), (0, 60)
)
LOG_LENGTH = _measure(
    "log_length",
    "Log length",
    "sectionlength comprimentotora comprimentosecao comprimento largotroza longitud length",
    LENGTH,
    plausible=(0.01, 50),
    usual=(0.2, 7),
)
MEASURING_HEIGHT = _measure(
    "measuring_height", "Measuring height", "hom pom alturamedicao alturamedicion", LENGTH, (0.01, 20), (0.5, 6)
)
DOMINANT_HEIGHT = _measure(
    "dominant_height",
    "Dominant height",
    "hd hdom dh h100 h0 ho topheight alturadominante",
    LENGTH,
    plausible=(0.3, 100),
    usual=(1, 52),
)
MEAN_HEIGHT = _measure("mean_height", "Mean height", "htmed hmed hm hmean alturamedia", LENGTH, (0.3, 100), (1, 52))
VOLUME = _measure(
    "volume",
    "Volume",
    "vol vcc vtcc vwb vob volumen volumetotal totalvolume stemvolume treevolume vtot vt vi V",
    {"m3": 1, "dm3": 0.001, "ft3": M3_PER_FT3},
    plausible=(1e-6, 300),
    usual=(0, 25),
)
STAND_VOLUME = _measure(
    "stand_volume",
    "Stand volume",
    "vtcc vcc volume vol volumen vha vwb V",
    {"per_ha": 1, "per_acre": M3_PER_FT3 * ACRES_PER_HA},
    plausible=(0.01, 5000),
    usual=(3, 1800),
    suffix="m3_ha",
)
BASAL_AREA = _measure(
    "basal_area",
    "Basal area",
    "ab gha ba areabasal G B",
    BASAL_AREA_PER_AREA,
    plausible=(0.01, 250),
    usual=(0.5, 100),
    suffix="m2_ha",
)
DENSITY = _measure(
    "density",
    "Stems",
    "nfustes nha stems stocking densidade densidad tph tpa:per_acre N",
    COUNT_PER_AREA,
    plausible=(1, 100_000),
    usual=(20, 30_000),
    suffix="trees_ha",
)
EXPANSION = _measure(
    "expansion",
    "Expansion factor",
    "expansionfactor fatorexpansao factorexpansion expf tph tpaunadj:per_acre tpa:per_acre",
    COUNT_PER_AREA,
    plausible=(0.001, 100_000),
    suffix="trees_ha",
)
COUNT = Role(
    "count",
    "Count of trees",
    "tally treecount ntrees numberoftrees frequency frequencia frecuencia freq quantidade cantidad contagem conteo",
    "number",
    plausible=(0, 100_000),
)
BASAL_AREA_FACTOR = _measure(
    "basal_area_factor",
    "Basal area factor",
    "baf fab prism prismfactor fatorareabasal factorareabasal",
    BASAL_AREA_PER_AREA,
    plausible=(0.1, 100),
    usual=(0.25, 4.6),  # 5 and 10 are in use in both systems
    suffix="m2_ha",
)
PLOT_AREA = _measure(
    "plot_area",
    "Plot area",
    "areaparcela areaparc superficieparcela supparce supparcela plotsize",
    {"m2": 1, "ha": 10_000, "acre": 10_000 / ACRES_PER_HA},
    plausible=(1, 1e6),
    usual=(10, 1e6),
)
AREA = _measure(
    "area",
    "Area",
    "strataarea stratumarea standarea areaestrato areatalhao arearodal areaplantio superficie",
    {"ha": 1, "m2": 1e-4, "acre": 1 / ACRES_PER_HA},
    plausible=(0.001, 1e8),
    usual=(0, 1e5),
)
AGE = _measure("age", "Age", "idade:months edad:years", {"months": 1, "years": 12}, (1, 12_000), (18, 6000))
INTERVAL = _measure(
    "interval",
    "Interval",
    "remper intervalo period periodo",
    {"years": 1, "months": 1 / 12},
    plausible=(0.05, 100),
    usual=(0, 22),
)

YEARS = (FIRST_YEAR, LAST_YEAR)
DATE = Role(
    "date",
    "Date",
    "measurementdate datamedicao fechamedicion data fecha exactdate censusdate date1 data1 fecha1 "
    "year ano measyear censusyear year1 ano1",
    "date",
    suffix="year",
    plausible=YEARS,
)
DATE_END = Role("date_end", "Date at the end", "date2 data2 fecha2 year2 ano2", "date", suffix="year", plausible=YEARS)
PLANTING_DATE = Role(
    "planting_date", "Planting date", "dataplantio plantio fechaplantacion planted", "date", {}, "year", YEARS
)
WOOD_DENSITY = _measure(
    "wood_density",
    "Wood density",
    "basicdensity densidadebasica densidadbasica densidademadeira densidadmadera woodspecificgravity wsg wd rho",
    {"g_cm3": 1, "kg_m3": 0.001},
    plausible=(0.05, 1.5),
    usual=(0.1, 1.4),
)
TRAIT = Role("trait", "Traits", kind="number", repeatable=True)
INPUT = Role("input", "Other inputs", kind="any", repeatable=True)
CARRY = Role("carry", "Columns to carry along", repeatable=True)

ROLES = {role.name: role for role in list(globals().values()) if isinstance(role, Role)}
LABELS = ["site", "stratum", "stand", "block", "plot", "family", "tree", "stem"]  # from the widest down
