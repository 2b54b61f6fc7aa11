"""The part of a report that ranks more models than can be shown pair by pair."""

from rocwise._common.recorded import rows_of
from rocwise._common.text import number_text, p_value_text
from rocwise._report import methods
from rocwise._report.content import Cell, Page, Section, Sheet
from rocwise._report.phrases import some_of, with_limits
from rocwise._results.collections.leaderboard import LEADING_ROWS, MOST_ROWS, Leaderboard

TITLE = "Leaderboard"


def leader_of(board: Leaderboard) -> tuple[str, str]:
    """A headline and its reason."""
    best, *rivals = map(str, board.contenders)
    if not rivals:
        return best, board.finding
    text = f"{board.finding} The best could also be {some_of(rivals)}."
    if worse := len(board.ranked) - len(board.contenders):
        text += f" The other {f'{worse:,} are' if worse > 1 else 'one is'} clearly worse."
    return "Too close to call", text


def with_leaderboard(page: Page, board: Leaderboard, featured: int) -> Page:
    """It comes first, since the other sections show only the `featured` models that lead it."""
    sure, count = f"{100 * board.level:g}%", len(board.ranked)
    header = ["Model", "Rank", f"AUC ({sure} interval)", "Behind the leader", "Adjusted p"]
    sheets: dict[bool, list[list[Cell]]] = {True: [], False: []}
    for row in rows_of(board.table()):
        p_value = "" if row["model"] == str(board.best) else p_value_text(row["p_adjusted"])
        value = with_limits(row["value"], row["low"], row["high"])
        cells = [row["model"], str(row["rank"]), value, number_text(row["behind"]), p_value]
        sheets[row["contender"]].append(cells)
    captions = {
        True: f"At {sure} confidence, the truly best model is one of these. Each interval is the "
        "model's own, and flatters the leaders.",
        False: "Each is behind the leader by more than chance explains.",
    }
    blocks = []
    for kept, title in ((True, "Could be the best"), (False, "Ruled out")):
        rows, most = sheets[kept], MOST_ROWS if kept else LEADING_ROWS
        more = f" These are the first {most} of {len(rows):,}." * (len(rows) > most)
        blocks += [Sheet(title, header, rows[:most], captions[kept] + more)] * bool(rows)
    lead = f"The curves and the other tables show only {featured} of the {count:,} models."
    page.sections.insert(0, Section(TITLE, blocks, lead))
    page.terms[TITLE] = (
        "Of many models, one comes first partly by luck. So each is tested against the leader on "
        "the same rows, with p-values adjusted upwards for the number of rivals. One that cannot "
        "be told from the leader is not thereby shown to be as good."
    )
    tests = methods.described(board.method.split(", ")[1:], page.sampling)
    page.methods.append(
        f"Models that could be the best were found by multiple comparisons with the best "
        f"{methods.cite('Hsu 1984')}: each AUC was compared with the highest, one-sided, by "
        f"{tests}, with Bonferroni's adjustment for {count - 1:,} rivals."
    )
    return page
