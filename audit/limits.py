"""The stated limits. Input past one of them is refused before the work grows."""

MAX_SUBGROUPS = 2_000
MAX_AXES = 50
MAX_CANDIDATES = 1_000
MAX_STRUCTURES = 10
MAX_MODELS = 20
MAX_SEARCHED_COLUMNS = 60
MAX_CHANCES = 20  # groups on one estimated axis
MAX_CONTROLS = 50
MAX_BANDS = 100
MAX_PERIODS = 120
MAX_PERIOD_ROWS = 12_000  # subgroups times periods
MAX_COST_RATIO = 10**9
MAX_MAGNITUDE = 1e300  # a larger number stands in for infinity, as from NumPy's nan_to_num
MAX_WORKBOOK_BYTES = 200_000_000
MAX_CASES = 10**15  # under 2**53, so a count is exact in a float too
MOST_VALUES = 20  # in a column that is taken as a group without being named
TOO_MANY = f"more than {MOST_VALUES} values"
FEWEST_SHOWN = 5  # people in a cell; fewer may reveal one person's outcome
