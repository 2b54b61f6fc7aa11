"""`rocwise sample-size`"""

from rocwise._command.requests import Plan
from rocwise._command.results import Results
from rocwise._evaluations.display import Summary
from rocwise._inference.power import sample_size


def run(request: Plan) -> None:
    plan = sample_size(**{name: value for name, value in vars(request).items() if name != "json"})
    record = {"n_rows": plan.n_rows, **vars(plan)}
    Results(summaries=[Summary("", notes=[f"{plan}."])], record=record).print(as_json=request.json)
