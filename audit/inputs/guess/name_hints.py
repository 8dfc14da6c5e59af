"""What the names of columns and of their values suggest. They only break ties."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from audit.inputs.label_values import meaning


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """`predictedÉtat_2` is "predicted etat 2"."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", name)
    letters = (c for c in unicodedata.normalize("NFKD", parted) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).casefold()))


class Hint:
    """Matches whole words in a name. Spaces separate the patterns, and `_` joins a phrase."""

    def __init__(self, patterns: str) -> None:
        either = "|".join(patterns.split()).replace("_", " ?").replace("*", r"\w*")
        self._pattern = re.compile(rf"\b(?:{either})\b")

    def within(self, name: str) -> bool:
        return bool(self._pattern.search(words(name)))

    def is_all_of(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(words(name)))


TRUTH = Hint(
    """labels? label_value targets? outcomes? actuals? truth ground_truth observed obs y y_true
    y_test true_(label|class|value) ziel* tatsachlich* cible reel(le)? objetivo real reale
    werkelijk*"""
)
EVENT = Hint(
    """class default* fraud* recid* churn* claims? fail* bad delinquen* attrition
    *ausfall* betrug* defaut impago incumplimiento inadimpl* insolven* wanbetal*"""
)
EARLIER = Hint("prior previous prev past last old history historic* ever")
PREDICTED = Hint(
    """pred preds predict* scored y_hat y_pred classified forecast* *vorhersage* *prognos*
    predic* predit* predett* previs* voorspel*
    przewid* predyk* tahmin* прогноз* 予測* 预测*"""
)
ESTIMATE = Hint("estimat* est expected assessed appraised valuation avm fitted modell?ed *schatz*")
PROBABILITY = Hint(
    """prob probs proba probas probabili* propensity pd p_[01] phat logit log_odds decile
    (risk|model)_score *wahrscheinlichkeit* prawdopodob* sannolikhet kans"""
)
SCORE = Hint("*scores? scoring risk *risiko* risque riesgo rischio risco puntua* puntaje punt?e*")
CONFIDENCE = Hint("confidence conf konfidenz confiance confianza")
DECISION = Hint("decisions? *entscheid* decisione decisao beslissing besluit flagged alert(ed)?")
VERDICT = Hint("((final|application|hiring|loan)_)?(action(_taken)?|decision|disposition)(_code)?")
REFUSALS = """reject* declined? declines denied deny denials? refus* dismiss* laid_off layoffs?
    abgelehnt rechazad[oa]"""
REFUSAL = Hint(REFUSALS)
ACTION = Hint(
    f"""hire[ds]? selected approved? approvals? accept(ed)? admit(s|ted)? granted offer(s|ed)?
    shortlisted promoted eingestellt genehmigt bewilligt embauchee? acceptee? contratad[oa]
    aprobad[oa] aprovad[oa] {REFUSALS}"""
)
WEIGHT = Hint("weights? wt wgt wght *gewicht* poids pesos? waga vikt")
SAMPLING_WEIGHT = Hint(
    """(sample|sampling|survey|case|obs|row|instance|design|class|p|f)_(weights?|wt|wgt) ipw
    stichproben* gewichtung* hochrechnung* ponder* factor_de_expansion peso_(a?m[uo]e?stral)
    weging*"""
)
MEASURE = Hint("kg kgs lb lbs g grams? pounds body birth net gross korper* geburts* corporal")
COUNT = Hint(
    """n count freq frequency total anzahl
    ((n|num|total)_)?(cases|people|applicants|applications|applied|candidates)"""
)
ID = Hint("id uuid guid nbr mrn")
PEOPLE = "patient|person|client|customer|member|user|subject|applicant|candidate|employee|encounter"
# Alone, these may name a quantity, as `stay` does.
RECORDS = "student|borrower|participant|application|visit|admission|hadm|stay|episode"
NUMBER = "id|key|nbr|no|nr|num|number|ref"
PERSON_NUMBER = Hint(f"({PEOPLE}|{RECORDS})_({NUMBER}) mrn ssn")
PERSON = Hint(f"({PEOPLE}) ({PEOPLE}|{RECORDS})_({NUMBER}) mrn ssn")
TRAIT = Hint("geschlecht herkunft sex[eo] sesso genero geslacht ra[zc]a etni*")  # not in English
FOLD = Hint("(cv_|k_)?fold(_id)?")
AGE = Hint("age alter edad idade eta leeftijd")
POSITIVE = Hint("positive_(class|label)")
ADVERSE = Hint(
    """bad fraud* default* positive? pos fail* suspicious churn* schlecht *ausfall* betrug mauvais
    defaut malo impago"""
)
NEGATION = Hint("no not non never kein* nicht pas sin sans nao")
YES = Hint("1 ja j oui si sim tak evet wahr vrai verdadero да はい 是")
NO = Hint("0 nein nee nej non nao nie hayir falsch faux falso нет いいえ 否")


def yes_or_no(value: str) -> int | None:
    plain = meaning(value)
    if not plain.isalnum() and plain.isascii():  # -1 is not 1
        return None
    return 1 if YES.is_all_of(plain) else 0 if NO.is_all_of(plain) else None


def holds(name: str, part: str) -> bool:
    return f" {words(part)} " in f" {words(name)} "


def adverse(values: Iterable[str]) -> list[str]:
    """The values that name a bad outcome."""
    return [value for value in values if ADVERSE.within(value) and not NEGATION.within(value)]


def names_a_decision(name: str) -> bool:
    return (PREDICTED.within(name) or DECISION.within(name)) and not EARLIER.within(name)


def names_a_weight(name: str) -> bool:
    return SAMPLING_WEIGHT.within(name) or (WEIGHT.within(name) and not MEASURE.within(name))
